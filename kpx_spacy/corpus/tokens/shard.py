"""A stretch of a corpus, as arrays with one entry for each token."""

from collections.abc import Callable

import numpy as np

from kpx_spacy.arrays import covered
from kpx_spacy.corpus.tokens.columns import Tokens, TokenSource
from kpx_spacy.corpus.tokens.hashing import hash_short_spans, hash_spans, hash_strings, mix
from kpx_spacy.corpus.tokens.initial_words import initial_words
from kpx_spacy.corpus.tokens.lexicon import Lexicon
from kpx_spacy.corpus.tokens.memo import Memo, remembered

HYPHENS = ("-", "\u2010", "\u2011")
# A hyphen inside a word is another type than a dash that is spelt the same.
INNER_HYPHEN = " - "


class Shard(Tokens):
    """Tokens, and the words that they make. `repeats` has the start and end of each repeat."""

    def __init__(
        self,
        number: int,
        tokens: TokenSource,
        first_document: int,
        lexicon: Lexicon,
        memo: Memo | None = None,
    ) -> None:
        super().__init__(tokens, first_document, memo or Memo())
        self.number, self.lexicon = number, lexicon
        self.repeats = np.empty((0, 2), dtype=np.int32)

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
        variants = self.form * 2 + self.is_initial
        occurs = np.bincount(variants) > 0
        forms, word = self.forms.tolist(), self.lexicon.word
        words = [
            word(forms[variant >> 1], is_initial=bool(variant & 1))
            for variant in np.flatnonzero(occurs).tolist()
        ]
        codes = (np.cumsum(occurs) - 1)[variants]
        codes[self.is_inner_hyphen] = len(words)
        return np.array([*words, INNER_HYPHEN], dtype=object), codes

    @property
    @remembered
    def is_stop(self) -> np.ndarray:
        return self.where_lower(self.lexicon.stop_words.__contains__)

    @property
    @remembered
    def is_initial(self) -> np.ndarray:
        return initial_words(self)

    @property
    def touches_previous(self) -> np.ndarray:
        """No whitespace lies between the token and the one before it in its sentence."""
        return ~np.roll(self.space_after, 1) & ~self.starts_sentence

    @property
    @remembered
    def is_inner_hyphen(self) -> np.ndarray:
        after_word = self.touches_previous & ~np.roll(self.is_punct, 1)
        before_word = np.roll(self.touches_previous & ~self.is_punct, -1)
        return self.is_one_of(HYPHENS) & after_word & before_word

    @property
    def is_break(self) -> np.ndarray:
        """Punctuation, other than a hyphen inside a word."""
        return self.is_punct & ~self.is_inner_hyphen

    @property
    def continues_word(self) -> np.ndarray:
        """Part of one written word with the token before it: "n't", or "known" in "well-known"."""
        touches = self.touches_previous & ~self.is_break & ~np.roll(self.is_break, 1)
        return touches & self.lexicon.has_spaces

    @property
    def ends_clause(self) -> np.ndarray:
        """Punctuation or the end of the sentence comes next."""
        return np.roll(self.is_break | self.starts_sentence, -1)

    def spelling_keys(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """A hash of each phrase exactly as it is written."""
        return self._spellings(hash_short_spans, starts, ends)

    @property
    @remembered
    def sentence_spellings(self) -> np.ndarray:
        return self._spellings(hash_spans, self.sentence_bounds[:-1], self.sentence_bounds[1:])

    def _spellings(
        self, hashing: Callable[..., np.ndarray], starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        forms, last = self._form_keys, ends - 1
        spaced = mix(forms[:, None], np.arange(2)).take(self.form * 2 + self.space_after)
        return hashing(spaced, starts, last) + forms.take(self.form[last])

    @property
    @remembered
    def _form_keys(self) -> np.ndarray:
        return hash_strings(self.forms)
