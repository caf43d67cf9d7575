"""The plain text that some heads learn from before they see labels."""

import logging
from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.tagger.heads.head import Head
from kpx_spacy.text.words import Words

log = logging.getLogger(__name__)

MAX_STUDIED_WORDS = 2_000_000


def study(head: Head, nlp: Language, corpus: str | None, examples: Iterable[Example]) -> None:
    if not head.studies:
        if corpus:
            raise KpxError("This head learns nothing from plain text. Leave out `corpus`.")
        return
    parts, n_words = [], 0
    for doc in _docs(corpus, nlp) if corpus else (example.predicted for example in examples):
        parts.append(read_words(doc, nlp.lang))
        if (n_words := n_words + len(parts[-1])) >= MAX_STUDIED_WORDS:
            log.warning("The head learns from only the first %d words of plain text.", n_words)
            break
    head.study(Words.concatenated(parts))


def _docs(corpus: str, nlp: Language) -> Iterator[Doc]:
    from kpx_spacy.readers import CorpusReader

    for document in CorpusReader(corpus):
        content = document.content
        yield nlp.tokenizer(content) if isinstance(content, str) else content
