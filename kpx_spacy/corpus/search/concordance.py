"""Concordance lines: matches sampled, sorted, and set in their context."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from kpx_spacy.corpus.search.index import Index, text_offsets, word_tokens, words_before
from kpx_spacy.corpus.search.matches import Matches
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.errors import check_choice, check_range

SORTS = ("left", "right", "match")
COLUMNS = {"document": object, "left": object, "match": object, "right": object, "repeat": bool}
_SORTED_WORDS = 4
_MOST_WIDTH = 1_000_000
_CHARACTERS_AT_ONCE = 10_000_000
_LINE_CHARACTERS = 80  # without its context


def sampled(matches: Matches, size: int | None, seed: int) -> Matches:
    """Some matches at random, in the corpus's order. With no `size`, all."""
    if size is None:
        return matches
    check_range("sample", size, 1)
    check_range("seed", seed, 0)
    drawn = np.random.default_rng(seed).choice(matches.size, min(size, matches.size), replace=False)
    return matches.take(np.sort(drawn))


def in_order(index: Index, matches: Matches, sort: str | None, top: int | None = None) -> Matches:
    """The `top` matches or all, by the words of their `sort` side, and then as they stand."""
    if sort is None:
        return matches.take(slice(top))
    check_choice("sort", sort, SORTS)
    if top is not None and top < matches.size:
        # The nearest word decides which can be among the first.
        (nearest,) = _sort_keys(index, matches, sort, 1)
        matches = matches.take(np.flatnonzero(nearest <= np.partition(nearest, top)[top]))
    keys = _sort_keys(index, matches, sort, _SORTED_WORDS)
    return matches.take(np.lexsort(keys[::-1])[:top])


def _sort_keys(index: Index, matches: Matches, sort: str, n_words: int) -> np.ndarray:
    """A row for each word that decides: its place in the alphabet, or 0 if there is none."""
    alphabetical = index.vocabulary.alphabetical
    keys = np.zeros((n_words, matches.size), dtype=np.int32)
    for number, places, own in matches.by_shard():
        shard = index.shard(number)
        words = word_tokens(shard)
        first = words_before(shard).take(own.end if sort == "right" else own.start)
        for step, row in enumerate(keys if len(words) else []):
            place = first - 1 - step if sort == "left" else first + step
            tokens = words.take(place, mode="clip")
            exists = (place >= 0) & (place < len(words))
            if sort == "match":
                exists &= tokens < own.end
            else:
                exists &= shard.document.take(tokens) == shard.document.take(own.start)
            row[places] = exists * alphabetical.take(index.readings(shard).take(tokens))
    return keys


def lines_at_once(width: int) -> int:
    """How many lines may be turned into text in one go."""
    check_range("width", width, 0, _MOST_WIDTH)
    return _CHARACTERS_AT_ONCE // (2 * width + _LINE_CHARACTERS)


def lines_table(
    index: Index, matches: Matches, width: int, *, with_parts: bool = False
) -> pd.DataFrame:
    columns = {name: np.empty(matches.size, dtype=kind) for name, kind in COLUMNS.items()}
    if with_parts:
        columns["parts"] = np.empty(matches.size, dtype=object)
    for number, places, own in matches.by_shard():
        shard, start, end = index.shard(number), own.start, own.end
        left, right = context_bounds(shard, start, end, width)
        ids = index.corpus.catalogue(number)["id"]
        columns["document"][places] = ids[shard.document[start]].to_numpy()
        columns["left"][places] = shard.texts(left, start)
        columns["match"][places] = shard.texts(start, end)
        columns["right"][places] = shard.texts(end, right)
        columns["repeat"][places] = shard.is_repeat[start]
        if with_parts:
            columns["parts"][places] = np.fromiter(match_parts(shard, own), dtype=object)
    return pd.DataFrame(columns).astype(COLUMNS)


def line_records(index: Index, matches: Matches, width: int) -> list[dict[str, Any]]:
    """The same lines as plain data, with what it takes to show them as they are written."""
    lines = lines_table(index, matches, width, with_parts=True).to_dict("records")
    for number, places, own in matches.by_shard():
        shard = index.shard(number)
        metas = index.corpus.look_up(shard.document[own.start])["meta"]
        for place, start, end, meta in zip(places, own.start, own.end, metas, strict=True):
            line = lines[place]
            line["meta"] = meta
            line["space_before"] = bool(line["left"] and shard.space_after[start - 1])
            line["space_after"] = bool(line["right"] and shard.space_after[end - 1])
    return lines


def match_parts(shard: Shard, matches: Matches) -> list[list[str]]:
    """Each match's text, cut into members, a gap, members and so on. Gaps have the spaces."""
    offsets, texts, parts = text_offsets(shard), shard.texts(matches.start, matches.end), []
    for text, start, end, mask in zip(texts, *(c.tolist() for c in matches[1:]), strict=True):
        cuts = [
            offsets[start + n] - offsets[start] - (not is_member) * shard.space_after[start + n - 1]
            for n in range(1, end - start if mask else 0)
            if (is_member := mask >> n & 1) != mask >> n - 1 & 1
        ]
        parts.append([text[a:b] for a, b in pairwise([0, *cuts, len(text)])])
    return parts


def context_bounds(
    shard: Shard, start: np.ndarray, end: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each span widened by the whole tokens of its document that lie within `width` characters."""
    offsets, document = text_offsets(shard), shard.document[start]
    left = np.searchsorted(offsets, offsets[start] - width)
    right = np.searchsorted(offsets, offsets[end] + width, side="right") - 1
    return (
        np.maximum(left, np.searchsorted(shard.document, document)),
        np.minimum(right, np.searchsorted(shard.document, document, side="right")),
    )
