"""The named features of the chunker's three stages. Their weights are in `weights.json`.

Columns are yielded one at a time, so that a long text never needs a whole matrix.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from kpx_spacy.chunker.candidates import MAX_WORDS, RAREST_ZIPF, ChunkSpans, is_symbol, word_kinds
from kpx_spacy.measures.phraseness import npmi, pmi
from kpx_spacy.text.names import may_be_name

Features = Iterator[tuple[str, np.ndarray]]


def surface_features(spans: ChunkSpans) -> Features:
    """Length, stop words, capitals, punctuation and word frequencies, in and around a span."""
    words = spans.text
    traits = _word_traits(spans)
    is_long = spans.length > 2
    for length in range(3, MAX_WORDS + 1):
        yield f"{length} words or more", spans.length >= length
    yield "starts its sentence", words.starts_sentence[spans.start]
    yield "ends its sentence", spans.after(np.ones(len(words))) == 0
    for trait, values in traits.items():
        yield f"inner {trait}", spans.inner_mean(values)
        yield f"{trait} before", spans.before(values)
        yield f"{trait} after", spans.after(values)
    for shape, has_shape in _shapes(spans):
        yield shape, has_shape
        yield f"{shape}: long", has_shape & is_long
        yield f"{shape}: stop word before", has_shape * spans.before(spans.is_stop)
        yield f"{shape}: stop word after", has_shape * spans.after(spans.is_stop)
        yield f"{shape}: symbol after", has_shape * spans.after(is_symbol(words))
        for end, word in _ends(spans):
            yield f"{shape}: {end} frequency", has_shape * (spans.zipf[word] - 5)
    for end, word in _ends(spans):
        for trait in ("digit", "capital", "common content word", "very common word"):
            yield f"{end} {trait}", traits[trait][word]
        yield f"{end} capital stop word", (traits["capital"] * spans.is_stop)[word]
        yield f"{end} split word", spans.alignment.n_pieces[word] > 1
    yield from _name_features(spans, traits["capital"])
    yield from _spacing_features(spans)


def kinds_by_place(spans: ChunkSpans) -> Features:
    """The kind of word at each end of a span and beside it, counted from 1; 0 for no word."""
    kind = word_kinds(spans.text)[1] + 1
    yield "before", spans.before(kind)
    yield "first", kind[spans.start]
    yield "last", kind[spans.last]
    yield "after", spans.after(kind)


def masked_word_features(spans: ChunkSpans, alone: np.ndarray) -> Features:
    """How predictable each word is, from its log-probability with the rest of the span visible."""
    is_long = spans.length > 2
    surprise, rarity = np.log1p(-alone), _rarity(spans)
    # A rare word that the model is sure of is the mark of an idiom.
    sure_though_rare = np.exp2(alone) * rarity
    for end, word in _ends(spans):
        yield f"{end} surprise", surprise[word]
        yield f"{end} doubt", _doubt(alone[word])
        yield f"{end} rarity", rarity[word]
        yield f"{end} pieces", np.log(spans.alignment.n_pieces[word])
        yield f"{end} sure though rare", sure_though_rare[word]
        yield f"long: {end} sure though rare", is_long * sure_though_rare[word]
    ends = np.c_[alone[spans.start], alone[spans.last]]
    yield "long", is_long
    yield "doubt of the surer end", _doubt(ends.max(axis=1))
    yield "doubt of the less sure end", _doubt(ends.min(axis=1))
    yield "long: doubt of the less sure end", is_long * _doubt(ends.min(axis=1))
    yield "inner surprise", spans.inner_mean(np.nan_to_num(surprise))


def masked_span_features(
    spans: ChunkSpans, alone: np.ndarray, whole: np.ndarray, earlier: np.ndarray
) -> Features:
    """How much each end depends on the rest, here and in the spans that overlap this one.

    `whole` has both ends' log-probabilities with the span masked, `earlier` the log-odds so far.
    """
    is_long = spans.length > 2
    ends = np.c_[alone[spans.start], alone[spans.last]]
    bits, shares = pmi(ends, whole).mean(axis=1), npmi(ends, whole, floor=1.0)
    yield "long", is_long
    for column, (end, word) in enumerate(_ends(spans)):
        yield f"{end} rarity", _rarity(spans)[word]
        yield f"{end} pieces", np.log(spans.alignment.n_pieces[word])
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


def _ends(spans: ChunkSpans) -> list[tuple[str, np.ndarray]]:
    return [("first", spans.start), ("last", spans.last)]


def _word_traits(spans: ChunkSpans) -> dict[str, np.ndarray]:
    words = spans.text
    is_content = ~spans.is_stop & ~is_symbol(words)
    return {
        "stop word": spans.is_stop,
        "symbol": is_symbol(words),
        "digit": words.where_form(lambda form: any(map(str.isdigit, form))),
        "capital": may_be_name(words) & ~words.starts_sentence,
        "frequency": np.where(is_symbol(words), 0, spans.zipf - 5),
        "common content word": is_content * np.maximum(spans.zipf - 5, 0),
        "very common word": np.maximum(spans.zipf - 6.5, 0),
    }


def _shapes(spans: ChunkSpans) -> Features:
    kinds = {"content": ~spans.is_stop, "stop": spans.is_stop}
    for first, is_first in kinds.items():
        for last, is_last in kinds.items():
            yield f"{first} to {last}", is_first[spans.start] & is_last[spans.last]


def _name_features(spans: ChunkSpans, is_capital_inside: np.ndarray) -> Features:
    words = spans.text
    is_capital = may_be_name(words) & ~spans.is_stop
    both = is_capital[spans.start] & is_capital[spans.last]
    capital_share = words.in_sentence(is_capital_inside) / words.in_sentence(np.ones(len(words)))
    yield "capital ends", both
    yield "capital ends: long", both & (spans.length > 2)
    yield "capital ends: inner capital", both * spans.inner_mean(may_be_name(words))
    yield "capital ends: starts its sentence", both & words.starts_sentence[spans.start]
    yield "capital ends: frequency", both * (spans.zipf[spans.start] + spans.zipf[spans.last] - 8)
    yield "capital ends: capitals in the sentence", both * capital_share[spans.start]
    yield "cuts capitals before", is_capital[spans.start] * spans.before(is_capital)
    yield "cuts capitals after", is_capital[spans.last] * spans.after(is_capital)


def _spacing_features(spans: ChunkSpans) -> Features:
    words = spans.text
    is_glued = ~words.space_after
    follows_glued = words.touches_previous
    is_hyphen = is_symbol(words) & is_glued & follows_glued
    yield "cuts a word before", spans.before(is_glued & ~is_symbol(words))
    yield "cuts a word after", spans.after(follows_glued & ~is_symbol(words))
    yield "cuts at a hyphen before", spans.before(is_hyphen)
    yield "cuts at a hyphen after", spans.after(is_hyphen)
    yield "inner hyphen", spans.inner_mean(is_hyphen)
    yield "no space before the last word", follows_glued[spans.last]


def _rarity(spans: ChunkSpans) -> np.ndarray:
    """From 1 for the rarest words to about 0 for the commonest."""
    return 1 - (spans.zipf - RAREST_ZIPF) / 4


def _doubt(log_probs: np.ndarray) -> np.ndarray:
    """Surprisal on a scale that tells 90% from 99%."""
    return np.log(0.05 - log_probs)
