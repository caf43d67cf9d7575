"""The spans that could be chunks."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from kpx_spacy.arrays import numbered
from kpx_spacy.mlm.alignment import Alignment
from kpx_spacy.text.general_language import listed_frequencies
from kpx_spacy.text.spans import Spans, all_spans
from kpx_spacy.text.words import Words, remembered

MAX_WORDS = 5
# Every language of wordfreq has the small list, which ends at once in a million words.
_WORD_LIST, RAREST_ZIPF = "small", 3.0
# Typical values, for languages that lack a frequency list or stop words.
_STOP_WORD_ZIPF, _ONE_PIECE_ZIPF = 6.0, 4.7


@dataclass(frozen=True)
class ChunkSpans(Spans):
    """Spans of some words, and what the chunker knows of those words without running the model."""

    _: KW_ONLY
    alignment: Alignment

    @property
    def zipf(self) -> np.ndarray:
        """Each word's log10 of its frequency in a billion words."""
        if listed_frequencies(self.text.lang, _WORD_LIST):
            return _listed_zipf(self.text)
        known = [self.text.is_stop, self.alignment.n_pieces == 1]
        return np.select(known, [_STOP_WORD_ZIPF, _ONE_PIECE_ZIPF], RAREST_ZIPF)

    @property
    def is_stop(self) -> np.ndarray:
        text = self.text
        is_stop = text.is_stop if text.lexicon.stop_words else self.zipf >= _STOP_WORD_ZIPF
        return is_stop & ~is_symbol(text)

    def inner_mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of a word's value between the first and the last word; 0 for two words."""
        # Not by running totals, whose rounding would depend on the other texts of a batch.
        inner = (
            np.where(place < self.length - 1, values.take(self.start + place, mode="clip"), 0)
            for place in range(1, MAX_WORDS - 1)
        )
        return sum(inner) / np.maximum(self.length - 2, 1)

    def best_rivals(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """For each span, the highest value of the others around, inside and across it, or 0."""
        table = np.zeros((len(self.text) + 2 * MAX_WORDS, MAX_WORDS + 1))
        table[self.start + MAX_WORDS, self.length] = values
        best = {relation: np.zeros(len(self)) for relation in ("around", "inside", "across")}
        for length in range(2, MAX_WORDS + 1):
            for start in range(1 - length, MAX_WORDS):
                rival = table[self.start + MAX_WORDS + start, length]
                around = (start <= 0) & (start + length >= self.length)
                inside = (start >= 0) & (start + length <= self.length)
                relations = {
                    "around": around & ~inside,
                    "inside": inside & ~around,
                    "across": (start < self.length) & ~around & ~inside,
                }
                for relation, holds in relations.items():
                    np.fmax(best[relation], rival, out=best[relation], where=holds)
        return best


def find_candidates(text: Words, alignment: Alignment) -> ChunkSpans:
    """Spans of 2 to `MAX_WORDS` words in one sentence, with no punctuation mark at either end."""
    bounds = all_spans(text.starts_sentence, range(2, MAX_WORDS + 1))
    spans = ChunkSpans(text, *bounds, alignment=alignment)
    has_symbol_at_end = is_symbol(text)[spans.start] | is_symbol(text)[spans.last]
    return spans[~has_symbol_at_end & ~spans.any(text.is_address)]


@remembered
def is_symbol(text: Words) -> np.ndarray:
    return text.where_form(lambda form: not any(map(str.isalnum, form)))


def word_kinds(text: Words) -> tuple[np.ndarray, np.ndarray]:
    """Kinds, and each word's index among them: a stop word itself, or an ending such as "-ly"."""
    stop_words = text.lexicon.stop_words
    kinds, codes = numbered(
        form if form in stop_words else f"-{form[-2:]}" if len(form) > 3 and form.isalpha() else ""
        for form in text.folded_forms
    )
    return kinds, codes[text.form]


@remembered
def _listed_zipf(text: Words) -> np.ndarray:
    listed = listed_frequencies(text.lang, _WORD_LIST)
    per_billion = np.array([listed.get(form, 0) * 1e9 for form in text.folded_forms])
    return np.log10(np.maximum(per_billion, 10**RAREST_ZIPF))[text.form]
