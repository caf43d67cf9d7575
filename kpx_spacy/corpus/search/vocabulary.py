"""The different tokens of a corpus. A search tests each of them once, however often it occurs."""

import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kpx_spacy.corpus.search.query import ANY_LETTERS, JOINERS, TAGS
from kpx_spacy.corpus.tokens.lexicon import CorpusLexicon
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.strings import coded
from kpx_spacy.text.spelling import folded, normalised

_N_TAGS = len(TAGS) + 1

Reading = tuple[str, str, int]
"""A token's word type, its spelling, and its tag's place in `TAGS` (past their end for none)."""


def readings_of(shard: Shard) -> tuple[list[Reading], np.ndarray]:
    """The readings that occur in a shard, and each token's index among them."""
    words, codes = shard.word_types()
    kinds = codes * _N_TAGS + _tags(shard)
    examples = np.full(len(words) * _N_TAGS, -1, dtype=np.int32)
    examples[kinds] = np.arange(len(shard), dtype=np.int32)
    used = np.flatnonzero(examples >= 0)
    spellings = map(normalised, shard.forms[shard.form[examples[used]]])
    readings = zip(words[used // _N_TAGS], spellings, (used % _N_TAGS).tolist(), strict=True)
    return list(readings), (np.cumsum(examples >= 0, dtype=np.int32) - 1)[kinds]


def _tags(shard: Shard) -> np.ndarray | int:
    if not shard.lexicon.has("pos"):
        return len(TAGS)
    values, codes = coded(shard.tokens["pos"])
    return pc.index_in(values, pa.array(TAGS)).fill_null(len(TAGS)).to_numpy()[codes]


class Vocabulary:
    """`word`, `spelling` and `lemma` give each reading's index in `strings`."""

    def __init__(self, readings: Iterable[Reading], lexicon: CorpusLexicon) -> None:
        self.lexicon = lexicon
        self._numbers: dict[str, int] = {}
        words, spellings, tags = zip(*readings, strict=True)
        self.word, self.spelling = self._numbered(words), self._numbered(spellings)
        self._lock = threading.Lock()
        self._is_wordlike = np.empty(0, dtype=bool)
        self.tag = np.array(tags, dtype=np.int8)
        self.strings = pa.array(list(self._numbers), pa.string())

    def __len__(self) -> int:
        return len(self.word)

    @cached_property
    def lemma(self) -> np.ndarray:
        """Looking up every word takes a moment, which a search by form is spared."""
        with self._lock:
            words = self.strings.take(self.word).to_pylist()
            lemmas = self._numbered(map(self.lexicon.lemma, words))
            self.strings = pa.array(list(self._numbers), pa.string())
        return lemmas

    def matching(self, pattern: str, *columns: np.ndarray) -> np.ndarray:
        """Whether each reading fits a pattern, which may hold wildcards, in one of the columns."""
        if ANY_LETTERS not in pattern:
            number = self._numbers.get(pattern, -1)
            return np.logical_or.reduce([column == number for column in columns])
        fits = self._strings_that_fit(pattern.split(ANY_LETTERS))
        return np.logical_or.reduce([fits.take(column) for column in columns])

    def _strings_that_fit(self, parts: list[str]) -> np.ndarray:
        """Whether each string is these parts, with any letters between them."""
        strings = self.strings  # Lemmas add to them.
        if not any(parts):
            return self._has_letter_or_digit(strings)
        expression = ".*".join(map(re.escape, parts))
        if not parts[0] and parts[1].startswith(JOINERS):
            expression = rf"\S{expression}"
        if not parts[-1] and parts[-2].endswith(JOINERS):
            expression = rf"{expression}\S"
        # The ends rule most strings out, far more quickly than a regular expression.
        ends_fit = pc.and_(pc.starts_with(strings, parts[0]), pc.ends_with(strings, parts[-1]))
        fits = ends_fit.to_numpy(zero_copy_only=False)
        # Arrow's regular expressions take linear time, whatever the pattern.
        fits[fits] = pc.match_substring_regex(strings.filter(ends_fit), f"^{expression}$")
        return fits

    def _has_letter_or_digit(self, strings: pa.Array) -> np.ndarray:
        known = self._is_wordlike
        if len(known) != len(strings):
            known = self._is_wordlike = np.asarray(pc.match_substring_regex(strings, r"[\pL\pN]"))
        return known

    @cached_property
    def alphabetical(self) -> np.ndarray:
        """Each reading's place from 1, whatever its case. An accent only breaks a tie."""
        texts = self.strings.to_pylist()
        keys = pa.array(unicodedata.normalize("NFD", folded(text)) for text in texts)
        bare = pc.replace_substring_regex(keys, r"[\x{300}-\x{36f}]", "")
        places = pc.rank(pc.binary_join_element_wise(bare, keys, " "), tiebreaker="dense")
        return places.to_numpy().astype(np.int32)[self.spelling]

    def _numbered(self, strings: Iterable[str]) -> np.ndarray:
        numbers = self._numbers
        return np.fromiter((numbers.setdefault(text, len(numbers)) for text in strings), np.int32)
