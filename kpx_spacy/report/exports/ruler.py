"""Token patterns with which spaCy's `span_ruler` finds the listed phrases in new text."""

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import spacy
from spacy.language import Language
from spacy.tokens import Span, Token

from kpx_spacy.corpus.results import Results
from kpx_spacy.corpus.search.concordance import context_bounds, match_parts
from kpx_spacy.corpus.search.matches import Matches
from kpx_spacy.corpus.search.query import SLOT
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.report.exports.chosen import Chosen
from kpx_spacy.settings import LISTS
from kpx_spacy.text.spelling import HYPHENS

Pattern = list[dict[str, Any]]

# spaCy makes a token of a line break or a second space. A blank line ends a sentence.
_OPTIONAL_SPACE = {"TEXT": {"REGEX": r"^[^\S\n]*\n?[^\S\n]*\Z"}, "OP": "?"}
_NO_BREAK = r"""^(?![.!?;:()\[\]{}"'“”‘’„«»…–—/%&*。！？；：]+\Z|--|\s*\n\s*\n)"""
# The tokenizer decides by what surrounds a phrase: "U.S." or "U.S" and ".".
_CONTEXT_CHARACTERS = 20
# Where the corpus has a gap, new text may have one of this many tokens.
_GAP_TOKENS = 4


def ruler_patterns(
    results: Results,
    lists: Sequence[str] | None = None,
    top: int | None = None,
    *,
    accepted: bool = False,
) -> list[dict[str, Any]]:
    """A pattern for each form in which the corpus has a row, with the row's phrase as `id`."""
    return _patterns(Chosen(results, lists, top, accepted))


def _patterns(chosen: Chosen) -> list[dict[str, Any]]:
    results = chosen.results
    nlp, corpus = spacy.blank(results.run["lang"]), results.corpus
    attribute = "LOWER" if corpus.lexicon.case == "lower" else "ORTH"
    patterns = []
    for name, table in chosen.tables.items():
        rows = table.set_index("rank").to_dict("index")
        found: dict[str, tuple[int, Pattern]] = {}
        for shard in corpus if rows else ():
            occurrences = results.occurrences(name, shard.number)
            own = occurrences[occurrences["rank"].isin(rows)]
            for rank, parts in _spellings(shard, own, nlp):
                variants = (
                    _frame(parts[0], rows[rank], attribute, nlp)
                    if "slot_width" in table
                    else [_with_gaps(parts, attribute)]
                )
                found |= {json.dumps([rank, pattern]): (rank, pattern) for pattern in variants}
        patterns += [
            {"label": LISTS[name].label, "id": rows[rank]["phrase"], "pattern": pattern}
            for rank, pattern in sorted(found.values(), key=lambda pair: pair[0])
        ]
    for verdict in chosen.unlisted:
        pattern = _as_written(nlp.make_doc(verdict.phrase)[:], attribute)
        label = LISTS[verdict.list or "phrases"].label
        patterns.append({"label": label, "id": verdict.phrase, "pattern": pattern})
    return patterns


def write_ruler_patterns(chosen: Chosen, path: Path) -> None:
    lines = (json.dumps(pattern) + "\n" for pattern in _patterns(chosen))
    path.write_bytes("".join(lines).encode())


def _spellings(
    shard: Shard, found: pd.DataFrame, nlp: Language
) -> Iterator[tuple[int, list[Span]]]:
    """Each spelling of each row once, in the tokens of `nlp`, which need not be the corpus's.

    It comes in parts: members, a gap, members and so on.
    """
    spelling = shard.spelling_keys(*found[["start", "end"]].to_numpy(np.int64).T)
    found = found[~found.assign(start=0, end=0, spelling=spelling).duplicated()]
    rank, start, end = found[["rank", "start", "end"]].to_numpy(np.int64).T
    members = found["members"].to_numpy() if "members" in found else None
    matches = match_parts(shard, Matches.in_shard(shard.number, start, end, members))
    left, right = context_bounds(shard, start, end, _CONTEXT_CHARACTERS)
    texts = shard.texts(left, right), shard.texts(left, end)
    for number, parts, context, up_to_end in zip(rank.tolist(), matches, *texts, strict=True):
        doc, offset = nlp.make_doc(context), len(up_to_end) - sum(map(len, parts))
        bounds = pairwise(accumulate(map(len, parts), initial=offset))
        spans = [doc.char_span(a, b) or nlp.make_doc(context[a:b].strip())[:] for a, b in bounds]
        yield number, spans


def _with_gaps(parts: list[Span], attribute: str) -> Pattern:
    pattern = _fixed(parts[0], attribute)
    for gap, members in zip(parts[1::2], parts[2::2], strict=True):
        tokens = {"TEXT": {"REGEX": _NO_BREAK}, "OP": f"{{1,{max(len(gap), _GAP_TOKENS)}}}"}
        pattern += [tokens, *_fixed(members, attribute)]
    return pattern


def _fixed(span: Span, attribute: str) -> Pattern:
    pattern: Pattern = []
    for token in span:
        pattern.append({attribute: _text(token, attribute)})
        if token.i + 1 == span.end:
            break
        if token.whitespace_:
            pattern.append(_OPTIONAL_SPACE)
        if token.text in HYPHENS or token.nbor().text in HYPHENS:
            # "well-known" is another phrase than "well - known".
            pattern[-2 if token.whitespace_ else -1]["SPACY"] = bool(token.whitespace_)
    return pattern


def _as_written(span: Span, attribute: str) -> Pattern:
    """For a phrase without stored occurrences. A slot is any one word."""
    word = {"IS_PUNCT": False, "IS_SPACE": False}
    return [word if token == {attribute: SLOT} else token for token in _fixed(span, attribute)]


def _frame(span: Span, row: dict[str, Any], attribute: str, nlp: Language) -> Iterator[Pattern]:
    """The fixed parts around a filler, which holds neither of the words beside it.

    The filler ends in a word, or in a word and a comma.
    """
    parts = [part.strip() for part in row["phrase"].split(SLOT)]
    n_left, n_right = (len(nlp.make_doc(part)) for part in parts[:2])
    left, right = span[:n_left], span[len(span) - n_right :]
    other = {attribute: {"NOT_IN": [_text(left[-1], attribute), _text(right[0], attribute)]}}
    word = other | {"IS_PUNCT": False, "IS_SPACE": False}
    endings: list[Pattern] = [[word], [word, {"ORTH": ","}]]
    for ending in endings[: row["slot_width"]]:
        room = row["slot_width"] - len(ending)
        more = [other | {"TEXT": {"REGEX": _NO_BREAK}, "OP": f"{{0,{room}}}"}] if room else []
        filler = [_OPTIONAL_SPACE, *more, *ending, _OPTIONAL_SPACE]
        yield [*_fixed(left, attribute), *filler, *_fixed(right, attribute)]


def _text(token: Token, attribute: str) -> str:
    return token.lower_ if attribute == "LOWER" else token.text
