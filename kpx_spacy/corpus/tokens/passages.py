"""A corpus as stretches of running text, in which no sentence is repeated."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from spacy.language import Language

from kpx_spacy.corpus.tokens.repeats.keys import opening_keys
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.writing import write_shards
from kpx_spacy.store.shard_files import read_tokens
from kpx_spacy.text.documents import Document
from kpx_spacy.text.lexicon import Lexicon
from kpx_spacy.text.words import Sentence

_PASSAGE_WORDS = 200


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
        """Each with its document's number, in the words that scoring will see."""
        self.n_sentences = self.n_repeats = 0
        seen: set[int] = set()
        with tempfile.TemporaryDirectory() as folder:
            store, lexicon = Path(folder), Lexicon(str(self._nlp.lang))
            for file in write_shards(self._documents, self._nlp, store):
                shard = Shard(0, read_tokens(file.tokens(store)), file.first_document, lexicon)
                last = shard.sentence_bounds[1:] - 1
                keys = opening_keys(shard, ignore_numbers=True)[last].tolist()
                self.n_sentences += len(keys)
                for key, document, words in zip(
                    keys, shard.document[last], shard.sentences(), strict=True
                ):
                    if self._remove_repeats and key in seen:
                        self.n_repeats += 1
                    else:
                        seen.add(key)
                        yield document, words
