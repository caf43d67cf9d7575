"""The words of some text, as arrays with one entry for each. Each is made when first asked for."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, wraps
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np

from kpx_spacy.arrays import numbered
from kpx_spacy.text.lexicon import Lexicon
from kpx_spacy.text.spelling import JOINERS, folded, has_letter, is_address, lowered

_OPENERS, _LEAD_INS = "\"'„“‚‘«»‹›(", ":–—"
_WORDS_OF_A_SHOUT = 3


class Sentence(NamedTuple):
    """Words, and for each whether whitespace follows it."""

    words: Sequence[str]
    spaces: Sequence[bool]


def remembered[W: Words](compute: Callable[[W], np.ndarray]) -> Callable[[W], np.ndarray]:
    """Work out a function of some words only once."""
    name = f"{compute.__module__}.{compute.__qualname__}"

    @wraps(compute)
    def look_up(words: W) -> np.ndarray:
        return words.remember(name, lambda: compute(words))

    return look_up


def fact[W: Words](compute: Callable[[W], np.ndarray]) -> Any:
    """A property that is `remembered`."""
    return property(remembered(compute))


def _stored(name: str) -> Any:
    return property(lambda words: words.column(name))


class Words:
    """Whole sentences, without whitespace tokens: a Doc's, a batch's, or a shard's on disk.

    `read` gives a column by its name: `text`, one of those below, or `lemma`, `pos` and `entity`,
    which are empty strings where there is none.
    """

    space_after = _stored("space_after")
    is_punct = _stored("is_punct")
    starts_sentence = _stored("starts_sentence")
    document = _stored("document")
    # Only words from a Doc have these: their places in `string`, and their tokens.
    start_char, end_char = _stored("start_char"), _stored("end_char")
    token, end_token = _stored("token"), _stored("end_token")

    def __init__(
        self, read: Callable[[str], np.ndarray], lexicon: Lexicon, string: Callable[[], str] = str
    ) -> None:
        self._read, self._string = read, string
        self.lexicon, self.lang, self.language = lexicon, lexicon.lang, lexicon.language
        self._arrays: dict[str, np.ndarray] = {}

    @staticmethod
    def concatenated(parts: Sequence[Words]) -> Words:
        """One or more end to end, each a `document`."""

        def read(name: str) -> np.ndarray:
            if name == "document":
                return np.repeat(np.arange(len(parts)), list(map(len, parts)))
            return np.concatenate([part.column(name) for part in parts])

        return Words(read, parts[0].lexicon)

    def __len__(self) -> int:
        return len(self.starts_sentence)

    def remember(self, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        if name not in self._arrays:
            self._arrays[name] = compute()
        return self._arrays[name]

    def column(self, name: str) -> np.ndarray:
        return self.remember(name, lambda: self._read(name))

    def coded(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The strings that occur in a column, and each word's index among them."""
        return numbered(self.column(name).tolist())

    def has(self, annotation: str) -> bool:
        """Whether they carry a `lemma`, `pos` or `entity`. A corpus answers for all its words."""
        in_corpus = self.lexicon.has(annotation)
        return bool(self.column(annotation).any()) if in_corpus is None else in_corpus

    @cached_property
    def string(self) -> str:
        """The Doc's text."""
        return self._string()

    @cached_property
    def words(self) -> list[str]:
        return self.forms[self.form].tolist()

    @cached_property
    def forms(self) -> np.ndarray:
        """The spellings that occur."""
        return self._coded_text[0]

    @fact
    def form(self) -> np.ndarray:
        """Each word's index in `forms`."""
        return self._coded_text[1]

    @cached_property
    def _coded_text(self) -> tuple[np.ndarray, np.ndarray]:
        return self.coded("text")

    @cached_property
    def folded_forms(self) -> list[str]:
        return [folded(form, self.lang) for form in self.forms]

    def where_form(self, test: Callable[[str], bool]) -> np.ndarray:
        """Whether each word's spelling passes a test, which runs once for each spelling."""
        return np.fromiter(map(test, self.forms), dtype=bool).take(self.form)

    def where_odd_form(self, test: Callable[[str], bool]) -> np.ndarray:
        """The same, and quicker, for a test that no word of small letters alone can pass."""
        passes = np.zeros(len(self.forms), dtype=bool)
        passes[self._odd_forms] = list(map(test, self.forms[self._odd_forms]))
        return passes.take(self.form)

    @fact
    def _odd_forms(self) -> np.ndarray:
        tests = (np.fromiter(map(test, self.forms), bool) for test in (str.isalpha, str.islower))
        return np.flatnonzero(~np.logical_and(*tests))

    def where_lower(self, test: Callable[[str], bool]) -> np.ndarray:
        """Like `where_form`, for its spelling normalised and in lower case."""
        return np.fromiter(map(test, self._lowered_forms), dtype=bool).take(self.form)

    @cached_property
    def _lowered_forms(self) -> list[str]:
        return [lowered(form, self.lang) for form in self.forms]

    def is_one_of(self, forms: Iterable[str]) -> np.ndarray:
        return self.where_form(set(forms).__contains__)

    def where_annotation(self, name: str, test: Callable[[str], bool]) -> np.ndarray:
        """Whether each word's `lemma`, `pos` or `entity` passes a test."""
        values, codes = self.coded(name)
        return np.fromiter(map(test, values), dtype=bool).take(codes)

    @fact
    def sentence_bounds(self) -> np.ndarray:
        return np.append(np.flatnonzero(self.starts_sentence), len(self))

    @cached_property
    def sentence(self) -> np.ndarray:
        lengths = np.diff(self.sentence_bounds)
        return np.repeat(np.arange(len(lengths)), lengths)

    def sentence_slices(self) -> list[slice]:
        return [slice(*bounds) for bounds in pairwise(self.sentence_bounds.tolist())]

    def sentences(self, numbers: np.ndarray | slice = slice(None)) -> list[Sentence]:
        forms, form, spaces, bounds = self.forms, self.form, self.space_after, self.sentence_bounds
        parts = map(slice, bounds[:-1][numbers], bounds[1:][numbers], strict=True)
        return [Sentence(forms[form[part]].tolist(), spaces[part].tolist()) for part in parts]

    def in_sentence(self, flags: np.ndarray) -> np.ndarray:
        """For each word, how many words of its sentence have the flag."""
        return np.bincount(self.sentence, flags)[self.sentence]

    def stretch(self, start: int, end: int) -> str:
        """Some words as they are written, on one line."""
        spaced = zip(self.words[start:end], self.space_after[start:end].tolist(), strict=True)
        return " ".join("".join(word + " " * has_space for word, has_space in spaced).split())

    @fact
    def has_letter(self) -> np.ndarray:
        return ~self.where_odd_form(lambda form: not has_letter(form))

    @fact
    def has_capital(self) -> np.ndarray:
        return self.where_odd_form(lambda form: form != form.lower())

    @fact
    def is_all_capitals(self) -> np.ndarray:
        return self.where_odd_form(lambda form: len(form) > 1 and form.isupper())

    @fact
    def is_stop(self) -> np.ndarray:
        return self.where_lower(self.lexicon.stop_words.__contains__)

    @fact
    def is_shouted(self) -> np.ndarray:
        """In capitals as its sentence is, or the words beside it. Others are likely acronyms."""
        is_upper = self.is_all_capitals
        if not is_upper.any():
            return is_upper
        has_lower = self.where_form(lambda form: form != form.upper())
        in_whole = (self.in_sentence(has_lower) == 0) & (self.in_sentence(is_upper) > 1)
        run = np.cumsum(has_lower | self.is_break | self.starts_sentence)
        n_words = np.bincount(run, is_upper & ~self.continues_word)[run]
        return (in_whole | (n_words >= _WORDS_OF_A_SHOUT)) & self.has_capital & ~has_lower

    @fact
    def is_initial(self) -> np.ndarray:
        """The first word of each sentence, also of one that is quoted or follows a colon."""
        opens_quote = self.is_one_of(_OPENERS) & ~self.space_after
        openings = np.flatnonzero(self.starts_sentence | opens_quote | self.is_one_of(_LEAD_INS))
        words = np.append(np.flatnonzero(~self.is_punct), len(self))
        is_initial = np.zeros(len(self) + 1, dtype=bool)
        is_initial[words[np.searchsorted(words, openings)]] = True
        return is_initial[:-1]

    @fact
    def is_address(self) -> np.ndarray:
        """A web address, a handle, or the RT before one."""
        found = self.where_odd_form(is_address)
        return found | np.roll(found & ~self.starts_sentence, -1) & self.is_one_of(["RT", "MT"])

    @property
    def touches_previous(self) -> np.ndarray:
        """No whitespace lies between the word and the one before it in its sentence."""
        return ~np.roll(self.space_after, 1) & ~self.starts_sentence

    @fact
    def is_inner_hyphen(self) -> np.ndarray:
        """One of the `JOINERS`, between two words."""
        after_word = self.touches_previous & ~np.roll(self.is_punct, 1)
        before_word = np.roll(self.touches_previous & ~self.is_punct, -1)
        return self.is_one_of(JOINERS) & after_word & before_word

    @property
    def in_compound(self) -> np.ndarray:
        joiner = self.is_inner_hyphen
        return joiner | np.roll(joiner, 1) | np.roll(joiner, -1)

    @property
    def continues_compound(self) -> np.ndarray:
        return self.is_inner_hyphen | np.roll(self.is_inner_hyphen, 1)

    @property
    def is_break(self) -> np.ndarray:
        """What no phrase holds: an address, or punctuation that does not join a compound."""
        return self.is_punct & ~self.is_inner_hyphen | self.is_address

    @property
    def continues_word(self) -> np.ndarray:
        """Part of one written word with the one before it: "n't", or "known" in "well-known"."""
        touches = self.touches_previous & ~self.is_break & ~np.roll(self.is_break, 1)
        return touches & self.language.has_spaces

    @property
    def ends_clause(self) -> np.ndarray:
        """Punctuation or the end of the sentence comes next."""
        return np.roll(self.is_break | self.starts_sentence, -1)

    def with_whole_compounds(self) -> Words:
        """With "real-time" or "TCP/IP" as one word, which has the tag of its last part."""
        return _WholeCompounds(self)


class _WholeCompounds(Words):
    def __init__(self, parts: Words) -> None:
        first = np.flatnonzero(~parts.continues_compound)
        end = np.append(first, len(parts))[1:]

        def read(name: str) -> np.ndarray:
            is_of_start = name in ("starts_sentence", "start_char", "token")
            return parts.column(name)[first if is_of_start else end - 1]

        super().__init__(read, parts.lexicon, parts._string)
        self._parts, self._first, self._end = parts, first, end

    def column(self, name: str) -> np.ndarray:
        return self.forms[self.form] if name == "text" else super().column(name)

    @cached_property
    def _coded_text(self) -> tuple[np.ndarray, np.ndarray]:
        """From the parts' codes, since looking up a shard's million strings is slow."""
        parts, first, end = self._parts, self._first, self._end
        is_compound = end - first > 1
        compounds = map(parts.stretch, first[is_compound], end[is_compound], strict=True)
        spellings, codes = [*parts.forms, *compounds], parts.form[first]
        codes[is_compound] = np.arange(len(parts.forms), len(spellings))
        occurs = np.bincount(codes, minlength=len(spellings)) > 0
        forms, merged = numbered(list(compress(spellings, occurs.tolist())))
        return forms, merged[np.cumsum(occurs) - 1][codes]
