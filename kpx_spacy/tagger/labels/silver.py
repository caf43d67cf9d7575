"""A plain corpus as Docs with silver labels."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from kpx_spacy.errors import KpxError, check_range
from kpx_spacy.pipeline.batch import LABEL, DocBatch
from kpx_spacy.pipeline.language import load_language
from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.readers.any_corpus import CorpusSource, read_documents
from kpx_spacy.readers.phrase_lists import read_phrase_list
from kpx_spacy.readers.selection import Selection
from kpx_spacy.readers.source import ReadingOptions
from kpx_spacy.tagger.gold import negatives_key
from kpx_spacy.tagger.labels.silver_rules import MAX_WORDS, SilverRules
from kpx_spacy.text.documents import Document
from kpx_spacy.text.spans import Spans, all_spans

log = logging.getLogger(__name__)

# More than a head's short training reads.
MAX_CHARACTERS = 1_000_000
_TOKENS_PER_DOC = 100


def silver_docs(
    corpus: CorpusSource,
    phrases: Path | Sequence[str],
    *,
    top: int | None = None,
    lang: str | None = None,
    where: str | Iterable[str] | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
) -> list[Doc]:
    """Passages with `spans["chunks"]` and its negatives.

    `phrases` is a ranking, best first, whose `top` rows pass for phrases: by default a third.
    """
    ranking = read_phrase_list(phrases) if isinstance(phrases, Path) else phrases
    top = -(-len(ranking) // 3) if top is None else top
    check_range("top", top, 0)
    options = ReadingOptions(text_column, skip_bad, encoding)
    notes: list[str] = []
    documents = Selection.parse(where).select(read_documents(corpus, options, notes))
    nlp, documents = load_language(lang, None, documents)
    docs = list(_tokenised(documents, nlp, notes))
    for note in notes:
        log.info("%s", note)
    batch = DocBatch(docs or [nlp.make_doc("")])
    spans = Spans(batch.text, *all_spans(batch.text.starts_sentence, range(2, MAX_WORDS + 1)))
    if not len(spans):
        raise KpxError("The corpus has no sentence of two words or more.")
    listed = [read_words(doc).column("text").tolist() for doc in map(nlp.tokenizer, ranking)]
    groups = SilverRules(spans).label(listed, top)
    for key, chosen in zip(("chunks", negatives_key("chunks")), groups, strict=True):
        for doc, own in batch.by_doc(spans[chosen]):
            bounds = np.c_[batch.tokens(spans[chosen[own]])].tolist()
            doc.spans[key] = [Span(doc, start, end, LABEL) for start, end in bounds]
    return [
        passage
        for doc, words in zip(docs, batch.words, strict=True)
        for passage in _passages(doc, words.token[words.starts_sentence])
    ]


def _tokenised(documents: Iterable[Document], nlp: Language, notes: list[str]) -> Iterator[Doc]:
    room = MAX_CHARACTERS
    for document in documents:
        text = str(document.content)
        yield nlp.tokenizer(text[:room])
        if (room := room - len(text)) < 0:
            notes.append(f"Labelled only the first {MAX_CHARACTERS:,} characters: that is enough.")
            return


def _passages(doc: Doc, sentence_starts: np.ndarray) -> list[Doc]:
    """Short Docs mix better in training. `Span.as_doc` would drop the spans."""
    cuts = sentence_starts[np.unique(sentence_starts // _TOKENS_PER_DOC, return_index=True)[1]]
    passages = [
        Doc(doc.vocab, [t.text for t in doc[a:b]], [bool(t.whitespace_) for t in doc[a:b]])
        for a, b in pairwise([*cuts.tolist(), len(doc)])
    ]
    for key, group in doc.spans.items():
        for passage in passages:
            passage.spans[key] = []
        numbers = np.searchsorted(cuts, [span.start for span in group], "right") - 1
        for span, number, offset in zip(group, numbers, cuts[numbers].tolist(), strict=True):
            passage = passages[number]
            passage.spans[key].append(Span(passage, span.start - offset, span.end - offset, LABEL))
    return passages
