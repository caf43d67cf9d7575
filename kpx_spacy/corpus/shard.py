"""A stretch of a corpus in memory, as arrays with one entry for each token."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from kpx_spacy.arrays import running_total
from kpx_spacy.corpus.hashing import hash_spans, hash_strings, mix
from kpx_spacy.corpus.initial_words import initial_words
from kpx_spacy.corpus.lexicon import Lexicon
from kpx_spacy.mlm.alignment import Sentence

HYPHENS = ("-", "\u2010", "\u2011")
# A hyphen inside a word is another type than a dash that is spelt the same.
INNER_HYPHEN = " - "
STRING_COLUMNS = ("text", "lemma", "pos", "entity")


class Shard:
    """Whole sentences, without whitespace tokens. Positions count from the shard's start.

    `is_repeat` marks the tokens of sentences that came before, and so are no new evidence.
    """

    def __init__(self, number: int, tokens: pa.Table, first_document: int, lexicon: Lexicon):
        self.number, self.tokens, self.lexicon = number, tokens, lexicon
        self.forms, self.form = self._coded("text")
        self.space_after = tokens["space_after"].to_numpy()
        self.is_punct = tokens["is_punct"].to_numpy()
        self.starts_sentence = tokens["starts_sentence"].to_numpy()
        self.document = tokens["document"].to_numpy() + first_document
        self.sentence = np.cumsum(self.starts_sentence) - 1
        self.sentence_bounds = np.append(np.flatnonzero(self.starts_sentence), len(self))
        self.is_repeat = np.zeros(len(self), dtype=bool)

    def __len__(self) -> int:
        return self.tokens.num_rows

    def where_form(self, test: Callable[[str], bool]) -> np.ndarray:
        """Whether each token's spelling passes a test, which runs once for each spelling."""
        return np.fromiter(map(test, self.forms), dtype=bool, count=len(self.forms))[self.form]

    def where_annotation(self, name: str, test: Callable[[str], bool]) -> np.ndarray:
        """Whether each token's `lemma`, `pos` or `entity` passes a test."""
        values, codes = self._coded(name)
        return np.fromiter(map(test, values), dtype=bool, count=len(values))[codes]

    def keys(self, by_lemma: bool) -> np.ndarray:
        """Each token's word type or lemma, as a hash."""
        return self._lemma_keys if by_lemma else self._word_keys

    @cached_property
    def word_types(self) -> tuple[np.ndarray, np.ndarray]:
        """Word types as strings (some more than once), and each token's index among them."""
        codes, variants = pd.factorize(self.form * 2 + self.is_initial, sort=True)
        words = [
            self.lexicon.word(self.forms[variant >> 1], is_initial=bool(variant & 1))
            for variant in variants.tolist()
        ]
        codes[self.is_inner_hyphen] = len(words)
        return np.array([*words, INNER_HYPHEN], dtype=object), codes

    @cached_property
    def _word_keys(self) -> np.ndarray:
        words, codes = self.word_types
        return hash_strings(words)[codes]

    @cached_property
    def _lemma_keys(self) -> np.ndarray:
        words, codes = self.word_types
        return hash_strings([self.lexicon.lemma(word) for word in words])[codes]

    @cached_property
    def is_stop(self) -> np.ndarray:
        return self.where_form(lambda form: form.lower() in self.lexicon.stop_words)

    @cached_property
    def is_initial(self) -> np.ndarray:
        return initial_words(self.tokens)

    @cached_property
    def touches_previous(self) -> np.ndarray:
        """No whitespace lies between the token and the one before it in its sentence."""
        return ~np.roll(self.space_after, 1) & ~self.starts_sentence

    @cached_property
    def is_inner_hyphen(self) -> np.ndarray:
        after_word = self.touches_previous & ~np.roll(self.is_punct, 1)
        before_word = np.roll(self.touches_previous & ~self.is_punct, -1)
        return self.where_form(HYPHENS.__contains__) & after_word & before_word

    @cached_property
    def is_break(self) -> np.ndarray:
        """Punctuation, other than a hyphen inside a word."""
        return self.is_punct & ~self.is_inner_hyphen

    @cached_property
    def continues_word(self) -> np.ndarray:
        """Part of one written word with the token before it: "n't", or "known" in "well-known"."""
        touches = self.touches_previous & ~self.is_break & ~np.roll(self.is_break, 1)
        return touches & self.lexicon.has_spaces

    @cached_property
    def ends_clause(self) -> np.ndarray:
        """Punctuation or the end of the sentence comes next."""
        return np.roll(self.is_break | self.starts_sentence, -1)

    def spelling_keys(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """A hash of each span exactly as it is written."""
        spaced = mix(self._form_keys, self.space_after)
        return hash_spans(spaced, starts, ends - 1) + self._form_keys[ends - 1]

    @cached_property
    def sentence_spellings(self) -> np.ndarray:
        return self.spelling_keys(self.sentence_bounds[:-1], self.sentence_bounds[1:])

    def texts(self, starts: np.ndarray, ends: np.ndarray) -> list[str]:
        """Each span as it is written."""
        text, offsets = self._text
        bounds = zip(offsets[starts].tolist(), offsets[ends].tolist(), strict=True)
        return [text[start:end].removesuffix(" ") for start, end in bounds]

    def sentences(self, numbers: np.ndarray) -> list[Sentence]:
        parts = map(slice, self.sentence_bounds[numbers], self.sentence_bounds[numbers + 1])
        return [
            Sentence(self.forms[self.form[part]].tolist(), self.space_after[part].tolist())
            for part in parts
        ]

    @cached_property
    def _form_keys(self) -> np.ndarray:
        return hash_strings(self.forms)[self.form]

    @cached_property
    def _text(self) -> tuple[str, np.ndarray]:
        written = np.concatenate([self.forms, self.forms + " "])
        codes = self.form + len(self.forms) * self.space_after
        sizes = np.fromiter(map(len, written), dtype=np.int64, count=len(written))
        return "".join(written[codes]), running_total(sizes[codes])

    def _coded(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """The values that occur, and each token's index among them."""
        coded = self.tokens[column].combine_chunks().dictionary_encode()
        codes, used = pd.factorize(coded.indices.to_numpy())
        return coded.dictionary.take(used).to_numpy(zero_copy_only=False), codes
