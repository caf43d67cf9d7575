"""Running a `LinkHead` on a text, and teaching it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from spacy.tokens import Span
from spacy.training import Example
from thinc.api import Model

from kpx_spacy.pipeline.batch import LABEL, DocBatch
from kpx_spacy.tagger.encoders import Vectors
from kpx_spacy.tagger.gaps import member_tokens, set_gaps
from kpx_spacy.tagger.gold import label_number, negatives_key
from kpx_spacy.tagger.heads.head import NO_PHRASE, UNKNOWN
from kpx_spacy.tagger.heads.link_head import LinkScores, LinkTargets
from kpx_spacy.tagger.rows import Rows, plan_rows
from kpx_spacy.text.spans import Spans
from kpx_spacy.text.words import Words

EACH_WORD = range(1, 2)

TokenRoles = Callable[[Span], dict[int, int]]
"""For a span of a reference, the role of each member, by its index in the Doc."""


def link_scores(head: Model, text: Words, vectors: Vectors) -> LinkScores:
    parts = [
        head.predict((vectors(rows), rows, None))[rows.is_own]
        for rows in plan_rows(text, EACH_WORD, context_words=0)
    ]
    return LinkScores.of(np.concatenate(parts)) if parts else LinkScores.empty()


def member_bits(members: Iterable[Sequence[int]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `start`, `end` and `members` of `Spans` with these words."""
    rows = [(own[0], own[-1] + 1, sum(1 << (word - own[0]) for word in own)) for own in members]
    start, end, bits = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    return start, end, bits


def store_gaps(batch: DocBatch, spans_key: str, spans: Spans) -> None:
    """Call it once `store_chunks` has stored these spans."""
    words, owners = spans.member_words()
    tokens: list[list[int]] = [[] for _ in range(len(spans))]
    columns = owners, batch.text.token[words], batch.text.end_token[words]
    for owner, first, end in np.stack(columns, axis=1).tolist():
        tokens[owner] += range(first, end)
    for doc, own in batch.by_doc(spans):
        set_gaps(doc, spans_key, [tokens[index] for index in own])


class LinkGold:
    """The members of a batch's expressions. Of two that share a word, the longer one teaches.

    Without `labels`, all expressions are of one kind.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        batch: DocBatch,
        spans_key: str,
        labels: Sequence[str] | None,
        reach: int,
        roles: TokenRoles | None = None,
    ) -> None:
        self.documents = np.flatnonzero([spans_key in eg.reference.spans for eg in examples])
        self._targets = np.full((len(LinkTargets._fields), len(batch.text)), UNKNOWN)
        bounds = zip(examples, batch.words, batch.doc_bounds, strict=False)
        for example, words, offset in bounds:
            own = LinkTargets(*self._targets[:, offset : offset + len(words)])
            groups = example.reference.spans
            if negatives_key(spans_key) not in groups:
                own.label[:] = NO_PHRASE
            for _, members, _ in _expressions(example, words, negatives_key(spans_key)):
                own.label[members] = NO_PHRASE
            for span, members, tokens in _expressions(example, words, spans_key):
                steps = np.diff(members, append=members[-1])
                is_free = own.label[members] < 0
                is_split = words.sentence[members[0]] != words.sentence[members[-1]]
                if not is_free.all() or steps.max() > reach or is_split or len(members) < 2:
                    own.label[members[is_free]] = UNKNOWN
                    continue
                own.label[members] = label_number(span.label_ or LABEL, labels) if labels else 0
                own.is_first[members], own.step[members] = members == members[0], steps
                if roles:
                    own.role[members] = list(map(roles(span).__getitem__, tokens))

    def targets(self, rows: Rows) -> np.ndarray:
        targets = self._targets[:, rows.word]
        wanted = LinkTargets(*targets)
        # A long sentence's rows cut some links.
        room = np.repeat(rows.bounds[1:], np.diff(rows.bounds)) - np.arange(len(rows.word))
        wanted.step[wanted.step >= room] = UNKNOWN
        return targets


def _expressions(
    example: Example, words: Words, key: str
) -> Iterator[tuple[Span, np.ndarray, list[int]]]:
    """Each span, longest first, with its words, and for each word its token in the reference."""
    if not (spans := example.reference.spans.get(key)):
        return
    is_same = [token.orth for token in example.x] == [token.orth for token in example.y]
    for span, tokens in sorted(((s, member_tokens(s)) for s in spans), key=lambda p: -len(p[1])):
        origins = {
            int(place): token.i
            for token in reversed(tokens)
            for place in ([token.i] if is_same else example.alignment.y2x[token.i])
        }
        first, end = np.searchsorted(
            words.token, [min(origins, default=0), max(origins, default=-1) + 1]
        )
        members = first + np.flatnonzero(np.isin(words.token[first:end], list(origins)))
        if len(members):
            yield span, members, [origins[place] for place in words.token[members].tolist()]
