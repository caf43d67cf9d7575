"""The words that stand near some matches, and how strongly they are drawn to them."""

import numpy as np
import pandas as pd

from kpx_spacy.corpus.search.index import Index, word_tokens, words_before
from kpx_spacy.corpus.search.matches import Matches
from kpx_spacy.errors import KpxError, check_choice, check_range
from kpx_spacy.measures import association, keyness

SIDES = ("both", "left", "right")
# The name of each measure for --measure, and of its column.
MEASURES = {
    "log-dice": "log_dice",
    "pmi": "pmi",
    "t-score": "t_score",
    "llr": "G2",
    "log-ratio": "log_ratio",
    "frequency": "frequency",
}
_WIDEST_WINDOW = 100
_USUAL_MIN_COUNT = 5
# With fewer matches than this for each step of the minimum count, that is lowered.
_MATCHES_PER_COUNT = 20
_MOST_PAIRS_PER_WORD = 5
_FEW_PAIRS = 50_000_000


def collocates(
    index: Index,
    matches: Matches,
    documents: np.ndarray | None,
    *,
    window: int,
    side: str,
    min_count: int | None,
    measure: str,
    lemmas: bool,
) -> pd.DataFrame:
    """Best first. `documents` are those that were searched, or None for all."""
    check_range("window", window, 1, _WIDEST_WINDOW)
    check_choice("side", side, SIDES)
    check_choice("measure", measure, MEASURES)
    if min_count is None:
        min_count = default_min_count(matches.size)
    check_range("min_count", min_count, 1)
    if lemmas:
        index.require("lemma")
    vocabulary, everywhere = index.vocabulary, index.word_counts(documents)
    if matches.size * window > max(_FEW_PAIRS, _MOST_PAIRS_PER_WORD * everywhere.sum()):
        raise KpxError(
            f"The {matches.size:,} matches have too many neighbours to count. Give a rarer word "
            "or a smaller window."
        )
    types = vocabulary.lemma if lemmas else vocabulary.word
    left, right, inside, total = (
        np.bincount(types, counts).astype(np.int64)
        for counts in (*_count_neighbours(index, matches, window, side), everywhere)
    )
    kept = np.flatnonzero(left + right >= min_count)
    frequency, n_words, n_inside = (left + right)[kept], int(total.sum()), inside.sum()
    # Each of the windows' places is a chance to meet the collocate.
    chances = np.c_[np.full(len(kept), left.sum() + right.sum()), total[kept]]
    counts = inside[kept], n_inside, total[kept] - inside[kept], n_words - n_inside
    with np.errstate(divide="ignore", invalid="ignore"):
        columns = {
            "collocate": vocabulary.strings.take(kept).to_pandas(),
            "frequency": frequency,
            "left": left[kept],
            "right": right[kept],
            "corpus_frequency": total[kept],
            "expected": chances.prod(axis=1, dtype=float) / n_words,
            "log_dice": association.log_dice(
                frequency, np.c_[np.full(len(kept), matches.size), total[kept]]
            ),
            "pmi": association.pmi(frequency, chances, n_words),
            "t_score": association.t_score(frequency, chances, n_words),
            "G2": keyness.log_likelihood(*counts),
            "log_ratio": keyness.log_ratio(*counts),
            **dict(zip(("f1", "N1", "f2", "N2"), counts, strict=True)),
        }
    order = list(dict.fromkeys([MEASURES[measure], "frequency"]))
    table = pd.DataFrame(columns).sort_values("collocate")
    table = table.sort_values(order, ascending=False, kind="stable", ignore_index=True)
    table.attrs = {"matches": matches.size, "min_count": min_count}
    return table


def default_min_count(n_matches: int) -> int:
    return min(_USUAL_MIN_COUNT, 1 + n_matches // _MATCHES_PER_COUNT)


def _count_neighbours(index: Index, matches: Matches, window: int, side: str) -> np.ndarray:
    """Three rows, by reading: times to the left of a match, to its right, and tokens near any."""
    counts = np.zeros((3, len(index.vocabulary)), dtype=np.int64)
    for number, _, own in matches.by_shard():
        shard = index.shard(number)
        # Places among the words, since punctuation takes no room in a window.
        readings = index.readings(shard).take(word_tokens(shard))
        start, end = words_before(shard).take(own.start), words_before(shard).take(own.end)
        sentence = np.searchsorted(shard.sentence_bounds, own.start, side="right")
        first, past = words_before(shard).take(shard.sentence_bounds.take([sentence - 1, sentence]))
        is_near = np.zeros(len(readings), dtype=bool)
        sides = {"left": (start - 1, start - first, -1), "right": (end, past - end, 1)}
        for row, (name, (nearest, room, step)) in zip(counts, sides.items(), strict=False):
            # With the roomiest first, those that reach a distance are a slice.
            room = np.minimum(room, window if side in (name, "both") else 0).astype(np.int8)
            nearest = nearest[np.argsort(-room, kind="stable")].astype(np.int64)
            for distance in range(room.max()):
                places = nearest[: np.count_nonzero(room > distance)] + step * distance
                is_near[places] = True
                np.add.at(row, readings.take(places), 1)
        np.add.at(counts[2], readings.take(np.flatnonzero(is_near)), 1)
    return counts
