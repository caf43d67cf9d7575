"""The words of a stretch of a stored corpus, with the keys by which it is counted."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kpx_spacy.arrays import concatenated_ranges, covered, running_total
from kpx_spacy.corpus.tokens.hashing import hash_short_spans, hash_spans, hash_strings, mix
from kpx_spacy.corpus.tokens.memo import Memo
from kpx_spacy.corpus.tokens.strings import as_arrays, coded, from_arrays, with_spaced
from kpx_spacy.store.shard_files import CODED_COLUMNS
from kpx_spacy.text.lexicon import Lexicon
from kpx_spacy.text.spelling import HYPHENS
from kpx_spacy.text.words import Words, fact

type TokenSource = pa.Table | Callable[[list[str] | None], pa.Table]
"""A table, or a function that reads some or all of its columns."""

# A mark inside a compound is another type than a dash that is spelt the same.
INNER_HYPHEN = " - "


class Shard(Words):
    """Positions count from its first token. `repeats` has the start and end of each repeat."""

    def __init__(
        self,
        number: int,
        tokens: TokenSource,
        first_document: int,
        lexicon: Lexicon,
        memo: Memo | None = None,
    ) -> None:
        # A method here would be a cycle, and keep every shard's arrays until a full collection.
        super().__init__(partial(_array, tokens, first_document), lexicon)
        self.number, self.memo = number, memo or Memo()
        self._tokens = tokens
        self.repeats = np.empty((0, 2), dtype=np.int32)

    @property
    def tokens(self) -> pa.Table:
        return self._tokens(None) if callable(self._tokens) else self._tokens

    def remember(self, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        return self.memo.get(name, compute)

    def column(self, name: str) -> np.ndarray:
        """Strings stay in their file, where they take less room."""
        return self._read(name) if name in CODED_COLUMNS else super().column(name)

    def coded(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        values, codes = coded(_column(self._tokens, name))
        return values.to_numpy(zero_copy_only=False), codes

    @cached_property
    def forms(self) -> np.ndarray:
        return self.form_column.to_numpy(zero_copy_only=False)

    @property
    def form_column(self) -> pa.Array:
        return self._written[: len(self._written) // 2]

    @property
    def _written(self) -> pa.Array:
        return self.memo.strings(
            "forms", lambda: with_spaced(coded(_column(self._tokens, "text"))[0])
        )

    def is_one_of(self, forms: Iterable[str]) -> np.ndarray:
        found = pc.is_in(self.form_column, pa.array(list(forms), pa.large_string()))
        return found.to_numpy(zero_copy_only=False).take(self.form)

    def texts(self, starts: np.ndarray, ends: np.ndarray) -> list[str]:
        """Each span as it is written."""
        return self.text_column(starts, ends).to_pylist()

    def text_column(self, starts: np.ndarray, ends: np.ndarray) -> pa.Array:
        return self.spelt(self._written, self.form, starts, ends)

    def spelt(
        self, words: pa.Array, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> pa.Array:
        """Each span in `words` (from `with_spaced`), in which token n is `codes[n]`."""
        positions, owners = concatenated_ranges(starts, ends)
        has_space = self.space_after[positions] & (positions + 1 < ends[owners])
        offsets, letters = as_arrays(words.take(codes[positions] + len(words) // 2 * has_space))
        return from_arrays(offsets[running_total(ends - starts)], letters)

    @property
    def is_repeat(self) -> np.ndarray:
        """The tokens of sentences that came before, and so are no new evidence."""
        # Repeats are sought in a shard that has none yet, and shares this memo.
        spans, name = self.repeats, f"is_repeat-{len(self.repeats)}"
        return self.memo.get(name, lambda: covered(spans[:, 0], spans[:, 1], len(self)))

    def keys(self, by_lemma: bool) -> np.ndarray:
        """Each token's word type or lemma, as a hash."""

        def compute() -> np.ndarray:
            words, codes = self.word_types()
            return hash_strings(list(map(self.lexicon.lemma, words)) if by_lemma else words)[codes]

        return self.memo.get("lemma_keys" if by_lemma else "word_keys", compute)

    def word_types(self) -> tuple[np.ndarray, np.ndarray]:
        """Word types as strings (some more than once), and each token's index among them."""
        flags = (
            self.is_initial
            + 2 * self.is_shouted.view(np.int8)
            + 4 * self.is_inner_hyphen.view(np.int8)
        )
        variants = self.form * 8 + flags
        occurs, forms = np.bincount(variants) > 0, self.forms.tolist()

        def word(variant: int) -> str:
            form, is_initial, is_shouted = forms[variant >> 3], bool(variant & 1), bool(variant & 2)
            if variant & 4:
                return INNER_HYPHEN if form in HYPHENS else f" {form} "
            return self.lexicon.word(form, is_initial=is_initial, is_shouted=is_shouted)

        words = np.array(list(map(word, np.flatnonzero(occurs).tolist())), dtype=object)
        return words, (np.cumsum(occurs) - 1)[variants]

    def spelling_keys(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """A hash of each phrase exactly as it is written."""
        return self._spellings(hash_short_spans, starts, ends)

    @fact
    def sentence_spellings(self) -> np.ndarray:
        return self._spellings(hash_spans, self.sentence_bounds[:-1], self.sentence_bounds[1:])

    def _spellings(
        self, hashing: Callable[..., np.ndarray], starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        forms, last = self._form_keys, ends - 1
        spaced = mix(forms[:, None], np.arange(2)).take(self.form * 2 + self.space_after)
        return hashing(spaced, starts, last) + forms.take(self.form[last])

    @fact
    def _form_keys(self) -> np.ndarray:
        return hash_strings(self.forms)


def _column(tokens: TokenSource, name: str) -> pa.ChunkedArray:
    return (tokens([name]) if callable(tokens) else tokens)[name]


def _array(tokens: TokenSource, first_document: int, name: str) -> np.ndarray:
    values = _column(tokens, name).to_numpy()
    return values + first_document if name == "document" else values
