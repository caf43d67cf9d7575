"""A corpus as stretches of running text, in which no sentence is repeated."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from spacy.language import Language

from kpx_spacy.corpus.tokens.writing import write_shards
from kpx_spacy.mlm.alignment import Sentence
from kpx_spacy.text.documents import Document
from kpx_spacy.text.spelling import folded

_PASSAGE_WORDS = 200
_NUMBER = re.compile(r"\d+")


class Passages:
    """Joins the sentences of each document into passages of about 200 words, counting them.

    Sentences that differ only in case, spacing or numbers are repeats ("Page 3 of 9"). The first
    is kept, so a repeated document is gone altogether.
    """

    def __init__(
        self, documents: Iterable[Document], nlp: Language, *, remove_repeats: bool = True
    ) -> None:
        self._documents, self._nlp, self._remove_repeats = documents, nlp, remove_repeats
        self.n_sentences = self.n_repeats = 0

    def __iter__(self) -> Iterator[Sentence]:
        for _, sentences in groupby(self._new_sentences(), key=lambda pair: pair[0]):
            words: list[str] = []
            spaces: list[bool] = []
            for _, sentence in sentences:
                words += sentence.words
                spaces += sentence.spaces
                if len(words) >= _PASSAGE_WORDS:
                    yield Sentence(words, spaces)
                    words, spaces = [], []
            if words:
                yield Sentence(words, spaces)

    def _new_sentences(self) -> Iterator[tuple[int, Sentence]]:
        self.n_sentences = self.n_repeats = 0
        seen: set[int] = set()
        for document, sentence in self._sentences():
            self.n_sentences += 1
            if self._remove_repeats:
                key = hash(_NUMBER.sub("0", folded("".join(sentence.words))))
                if key in seen:
                    self.n_repeats += 1
                    continue
                seen.add(key)
            yield document, sentence

    def _sentences(self) -> Iterator[tuple[int, Sentence]]:
        """Each sentence with its document's number, in the words that scoring will see."""
        with tempfile.TemporaryDirectory() as store:
            for shard in write_shards(self._documents, self._nlp, Path(store)):
                tokens = pq.read_table(shard.tokens(Path(store)))
                words, spaces = tokens["text"].to_pylist(), tokens["space_after"].to_pylist()
                documents = tokens["document"].to_numpy() + shard.first_document
                starts = np.flatnonzero(tokens["starts_sentence"].to_numpy()).tolist()
                for start, end in pairwise([*starts, len(words)]):
                    yield documents[start], Sentence(words[start:end], spaces[start:end])
