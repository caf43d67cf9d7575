"""A corpus's word classes, and with them its well-formed candidates.

Without tags, the encoder judges a sample of the sentences, and a word has one class everywhere:
its usual one there. A word that the sample lacks takes after those with the same ending.
"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kpx_spacy.compute.budget import in_threads
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.text.names import looks_like_name
from kpx_spacy.text.spelling import lowered, normalised
from kpx_spacy.text.term_candidates import is_well_formed, reach, well_formed_lengths
from kpx_spacy.text.term_shape import Roles, shape_bits
from kpx_spacy.text.word_classes import (
    MAX_CHARACTERS,
    NOUN,
    by_token,
    classes_from_tags,
    corrected,
    is_tagged,
)
from kpx_spacy.text.words import Sentence, Words

if TYPE_CHECKING:
    from kpx_spacy.mlm.engine import Engine

JUDGED_WORDS, _WORDS_OF_A_SENTENCE = 60_000, 500
_LETTERS_OF_AN_ENDING = 3


class TermCandidates:
    """With neither tags nor an `engine` that tells classes apart, stop words bound candidates."""

    def __init__(self, corpus: StoredCorpus, max_words: int, engine: Engine | None) -> None:
        self._corpus, self._max_words = corpus, max_words
        # How a background writes a word does not make it a name here.
        self._own_lexicon = corpus.own_lexicon
        self._usual: dict[str, str] = {}
        self._by_ending: dict[str, str] = {}
        if engine is not None and not all(map(is_tagged, corpus)):
            self._learn(engine)

    def classes(self, shard: Shard) -> np.ndarray:
        def compute() -> np.ndarray:
            return by_token(shard, self._of_words(shard.with_whole_compounds()))

        return shard.remember("term_classes", compute)

    def roles(self, shard: Shard) -> Roles:
        def find_names() -> np.ndarray:
            if self._own_lexicon is shard.lexicon:
                return looks_like_name(shard)
            return looks_like_name(Words(shard.column, self._own_lexicon))

        return Roles(self.classes(shard), shard.remember("term_names", find_names))

    def is_well_formed(self, found: Occurrences) -> np.ndarray:
        return is_well_formed(found, self._lengths(found.shard))

    def shape_odds(self, ngrams: Ngrams, ids: np.ndarray) -> np.ndarray:
        """By the shape of each one's well-formed occurrences, times the root of their share."""

        def judge(found: Occurrences) -> np.ndarray:
            is_formed, bits = self.is_well_formed(found), np.zeros(len(found))
            bits[is_formed] = shape_bits(found[is_formed], self.roles(found.shard))
            return np.c_[is_formed, bits]

        share, bits = ngrams.mean(judge, ids).T
        return np.sqrt(share) * 2 ** (bits / np.where(share > 0, share, 1))

    def reach(self, shard: Shard) -> np.ndarray:
        return reach(self._lengths(shard))

    def count(self) -> int:
        """The occurrences of all candidates, in distinct sentences."""

        def in_shard(shard: Shard) -> int:
            return int(np.bitwise_count(self._lengths(shard)[~shard.is_repeat]).sum())

        return sum(in_threads(in_shard, self._corpus))

    def _lengths(self, shard: Shard) -> np.ndarray:
        return shard.remember(
            "term_lengths", lambda: well_formed_lengths(shard, self.classes(shard), self._max_words)
        )

    def _of_words(self, text: Words) -> str:
        if is_tagged(text):
            return classes_from_tags(text)
        usual = [
            self._usual.get(word) or self._by_ending.get(_ending(word), NOUN)
            for word in map(self._word, text.forms)
        ]
        return corrected(text, np.array(usual, dtype="U1")[text.form])

    def _word(self, form: str) -> str:
        lexicon = self._corpus.lexicon
        return (
            normalised(form) if lexicon.language.capitalises_nouns else lowered(form, lexicon.lang)
        )

    def _learn(self, engine: Engine) -> None:
        from kpx_spacy.keyphrases.class_probe import likeliest_classes, probe_for

        probe = probe_for(engine, self._corpus.lexicon.lang)
        if not probe.is_useful:
            return
        sentences = [sentence for shard in self._corpus for sentence in self._sample(shard)]
        words = [self._word(form) for sentence in sentences for form in sentence.words]
        by_word = pd.DataFrame(probe.judge(sentences, engine)[0], words).groupby(level=0).mean()
        by_ending = by_word.groupby(_ending).mean()
        self._usual, self._by_ending = (
            dict(zip(table.index, likeliest_classes(table.to_numpy()).tolist(), strict=True))
            for table in (by_word, by_ending)
        )

    def _sample(self, shard: Shard) -> list[Sentence]:
        """Chosen by their own hashes, so that the corpus's order does not matter."""
        share = JUDGED_WORDS / max(self._corpus.n_distinct_words, 1)
        is_new = ~shard.is_repeat[shard.sentence_bounds[:-1]]
        chosen = np.flatnonzero(is_new & (shard.sentence_spellings / 2.0**64 < share))
        opening = slice(_WORDS_OF_A_SENTENCE)
        return [
            Sentence([word[:MAX_CHARACTERS] for word in words[opening]], spaces[opening])
            for words, spaces in shard.sentences(chosen)
        ]


def _ending(word: str) -> str:
    """With a mark for a capital."""
    return "^" * word[:1].isupper() + word[-_LETTERS_OF_AN_ENDING:]
