"""The named features of the chunker's three stages. Their weights are in `weights.json`.

Columns are yielded one at a time, so that a long text never needs a whole matrix.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from kpx_spacy.chunker.candidates import MAX_WORDS, Candidates
from kpx_spacy.chunker.words import RAREST_ZIPF, WordFacts
from kpx_spacy.measures.phraseness import npmi, pmi

Features = Iterator[tuple[str, np.ndarray]]


def surface_features(spans: Candidates) -> Features:
    """Length, stop words, capitals, punctuation and word frequencies, in and around a span."""
    words = spans.words
    traits = _word_traits(words)
    is_long = spans.length > 2
    for length in range(3, MAX_WORDS + 1):
        yield f"{length} words or more", spans.length >= length
    yield "starts its sentence", words.starts_sentence[spans.first]
    yield "ends its sentence", spans.after(np.ones(len(words))) == 0
    for trait, values in traits.items():
        yield f"inner {trait}", spans.inner_mean(values)
        yield f"{trait} before", spans.before(values)
        yield f"{trait} after", spans.after(values)
    for shape, has_shape in _shapes(spans):
        yield shape, has_shape
        yield f"{shape}: long", has_shape & is_long
        yield f"{shape}: stop word before", has_shape * spans.before(words.is_stop)
        yield f"{shape}: stop word after", has_shape * spans.after(words.is_stop)
        yield f"{shape}: symbol after", has_shape * spans.after(words.is_symbol)
        for end, word in _ends(spans):
            yield f"{shape}: {end} frequency", has_shape * (words.zipf[word] - 5)
    for end, word in _ends(spans):
        for trait in ("digit", "capital", "common content word", "very common word"):
            yield f"{end} {trait}", traits[trait][word]
        yield f"{end} capital stop word", (traits["capital"] * words.is_stop)[word]
        yield f"{end} split word", words.alignment.n_pieces[word] > 1
    yield from _name_features(spans, traits["capital"])
    yield from _spacing_features(spans)


def kinds_by_place(spans: Candidates) -> Features:
    """The kind of word at each end of a span and beside it, counted from 1; 0 for no word."""
    kind = spans.words.kind + 1
    yield "before", spans.before(kind)
    yield "first", kind[spans.first]
    yield "last", kind[spans.last]
    yield "after", spans.after(kind)


def masked_word_features(spans: Candidates, alone: np.ndarray) -> Features:
    """How predictable each word is, from its log-probability with the rest of the span visible."""
    words, is_long = spans.words, spans.length > 2
    surprise, rarity = np.log1p(-alone), _rarity(words)
    # A rare word that the model is sure of is the mark of an idiom.
    sure_though_rare = np.exp2(alone) * rarity
    for end, word in _ends(spans):
        yield f"{end} surprise", surprise[word]
        yield f"{end} doubt", _doubt(alone[word])
        yield f"{end} rarity", rarity[word]
        yield f"{end} pieces", np.log(words.alignment.n_pieces[word])
        yield f"{end} sure though rare", sure_though_rare[word]
        yield f"long: {end} sure though rare", is_long * sure_though_rare[word]
    ends = np.c_[alone[spans.first], alone[spans.last]]
    yield "long", is_long
    yield "doubt of the surer end", _doubt(ends.max(axis=1))
    yield "doubt of the less sure end", _doubt(ends.min(axis=1))
    yield "long: doubt of the less sure end", is_long * _doubt(ends.min(axis=1))
    yield "inner surprise", spans.inner_mean(np.nan_to_num(surprise))


def masked_span_features(
    spans: Candidates, alone: np.ndarray, whole: np.ndarray, earlier: np.ndarray
) -> Features:
    """How much each end depends on the rest, here and in the spans that overlap this one.

    `whole` has both ends' log-probabilities with the span masked, `earlier` the log-odds so far.
    """
    words, is_long = spans.words, spans.length > 2
    ends = np.c_[alone[spans.first], alone[spans.last]]
    bits, shares = pmi(ends, whole).mean(axis=1), npmi(ends, whole, floor=1.0)
    yield "long", is_long
    for column, (end, word) in enumerate(_ends(spans)):
        yield f"{end} rarity", _rarity(words)[word]
        yield f"{end} pieces", np.log(words.alignment.n_pieces[word])
        yield f"{end} surprise", np.log1p(-ends[:, column])
        yield f"{end} surprise in a masked span", np.log1p(-whole[:, column])
    yield "surprise of both ends in a masked span", np.log1p(-whole.sum(axis=1))
    yield "mean pmi", np.sign(bits) * np.log1p(np.abs(bits))
    yield "mean npmi", shares.mean(axis=1)
    yield "higher npmi", shares.max(axis=1)
    yield "long: mean npmi", is_long * shares.mean(axis=1)
    for name, values in (("npmi", shares.mean(axis=1)), ("probability", expit(earlier))):
        for relation, best in spans.best_rivals(values).items():
            yield f"best {name} of a span {relation}", best


def _ends(spans: Candidates) -> list[tuple[str, np.ndarray]]:
    return [("first", spans.first), ("last", spans.last)]


def _word_traits(words: WordFacts) -> dict[str, np.ndarray]:
    is_content = ~words.is_stop & ~words.is_symbol
    return {
        "stop word": words.is_stop,
        "symbol": words.is_symbol,
        "digit": words.has_digit,
        "capital": words.is_capitalised & ~words.starts_sentence,
        "frequency": np.where(words.is_symbol, 0, words.zipf - 5),
        "common content word": is_content * np.maximum(words.zipf - 5, 0),
        "very common word": np.maximum(words.zipf - 6.5, 0),
    }


def _shapes(spans: Candidates) -> Features:
    kinds = {"content": ~spans.words.is_stop, "stop": spans.words.is_stop}
    for first, is_first in kinds.items():
        for last, is_last in kinds.items():
            yield f"{first} to {last}", is_first[spans.first] & is_last[spans.last]


def _name_features(spans: Candidates, is_capital_inside: np.ndarray) -> Features:
    words = spans.words
    is_capital = words.is_capitalised & ~words.is_stop
    both = is_capital[spans.first] & is_capital[spans.last]
    sentence = np.cumsum(words.starts_sentence)
    capital_share = np.bincount(sentence, is_capital_inside) / np.bincount(sentence).clip(1)
    yield "capital ends", both
    yield "capital ends: long", both & (spans.length > 2)
    yield "capital ends: inner capital", both * spans.inner_mean(words.is_capitalised)
    yield "capital ends: starts its sentence", both & words.starts_sentence[spans.first]
    yield "capital ends: frequency", both * (words.zipf[spans.first] + words.zipf[spans.last] - 8)
    yield "capital ends: capitals in the sentence", both * capital_share[sentence[spans.first]]
    yield "cuts capitals before", is_capital[spans.first] * spans.before(is_capital)
    yield "cuts capitals after", is_capital[spans.last] * spans.after(is_capital)


def _spacing_features(spans: Candidates) -> Features:
    words = spans.words
    is_glued = ~words.space_after
    follows_glued = np.roll(is_glued, 1) & ~words.starts_sentence
    is_hyphen = words.is_symbol & is_glued & follows_glued
    yield "cuts a word before", spans.before(is_glued & ~words.is_symbol)
    yield "cuts a word after", spans.after(follows_glued & ~words.is_symbol)
    yield "cuts at a hyphen before", spans.before(is_hyphen)
    yield "cuts at a hyphen after", spans.after(is_hyphen)
    yield "inner hyphen", spans.inner_mean(is_hyphen)
    yield "no space before the last word", follows_glued[spans.last]


def _rarity(words: WordFacts) -> np.ndarray:
    """From 1 for the rarest words to about 0 for the commonest."""
    return 1 - (words.zipf - RAREST_ZIPF) / 4


def _doubt(log_probs: np.ndarray) -> np.ndarray:
    """Surprisal on a scale that tells 90% from 99%."""
    return np.log(0.05 - log_probs)
