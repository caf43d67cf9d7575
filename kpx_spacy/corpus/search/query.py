"""Finding any phrase in a shard: by form or lemma, with slots, and with words in between.

A query is never tokenised. It is matched letter by letter against the corpus's own tokens, so it
is found however the corpus was tokenised.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kpx_spacy.corpus.tokens.hashing import hash_strings
from kpx_spacy.corpus.tokens.shard import HYPHENS, INNER_HYPHEN, Shard
from kpx_spacy.text.spelling import normalised

SLOT = "_"
# Chinese has no spaces around a slot, but the underscore of snake_case is no slot.
_LONE_UNDERSCORE = re.compile(r"(?<![A-Za-z0-9_])_(?![A-Za-z0-9_])")
_LONGEST_TOKEN = 100

Matches = np.ndarray
"""Three rows: where each match began, where it has got to, and where its last fixed word ends."""


@dataclass(frozen=True)
class Query:
    """`_` in `phrase` is any one word. Up to `gap` other words may stand at each of its spaces."""

    phrase: str
    by_lemma: bool = False
    gap: int = 0

    @cached_property
    def items(self) -> list[str]:
        text = normalised(self.phrase)
        items = _LONE_UNDERSCORE.sub(f" {SLOT} ", text).split()
        return text.split() if set(items) == {SLOT} else items

    def find(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the matches, each from its first fixed word to its last."""
        scan = _Scan(shard, self.by_lemma)
        first = next((n for n, item in enumerate(self.items) if item != SLOT), 0)
        matches = scan.text(np.tile(scan.after_words(first), (3, 1)), self.items[first])
        for item in self.items[first + 1 :]:
            matches = scan.within_gap(matches, self.gap)
            matches = scan.word(matches) if item == SLOT else scan.text(matches, item)
        start, _, end = np.unique(matches, axis=1)
        # Of the matches that share a start or an end, the shortest is the one meant.
        order = np.lexsort([end, start])
        order = order[np.diff(start[order], prepend=-1) != 0]
        order = order[np.lexsort([-start[order], end[order]])]
        order = order[np.diff(end[order], prepend=-1) != 0]
        order = order[np.argsort(start[order])]
        return start[order], end[order]


class _Scan:
    """Steps that move matches forward through one shard, never past their sentence's end."""

    def __init__(self, shard: Shard, by_lemma: bool) -> None:
        self._shard, self._by_lemma = shard, by_lemma
        self._keys = shard.keys(by_lemma)
        self._spellings = hash_strings(list(map(normalised, shard.forms)))[shard.form]

    def after_words(self, n_words: int) -> np.ndarray:
        """The positions that have `n_words` just before them in their sentence."""
        matches = np.tile(np.arange(len(self._shard)), (3, 1))
        for _ in range(n_words):
            matches = self._open(self.word(matches))
        return matches[1]

    def word(self, matches: Matches) -> Matches:
        """Past any one word, with all its hyphenated parts."""
        matches = self._open(matches)
        matches = matches[
            :, ~self._shard.is_punct[matches[1]] & ~self._shard.continues_word[matches[1]]
        ]
        return np.stack([matches[0], self._word_ends[matches[1]], matches[2]])

    def within_gap(self, matches: Matches, gap: int) -> Matches:
        """Past up to `gap` words, and any punctuation around them."""
        if not gap:
            return matches
        reached = [self._over_punctuation(matches)]
        while len(reached) <= gap and reached[-1].size:
            reached.append(self._over_punctuation(self.word(reached[-1])))
        return np.unique(np.concatenate(reached, axis=1), axis=1)

    def text(self, matches: Matches, text: str) -> Matches:
        """Past tokens that touch each other and together spell `text`."""
        at_offset = defaultdict(list, {0: [matches]})
        for offset in range(len(text)):
            if offset not in at_offset:
                continue
            here = self._open(np.concatenate(at_offset.pop(offset), axis=1))
            if offset:
                here = here[:, self._shard.touches_previous[here[1]]]
            keys, spellings = self._keys[here[1]], self._spellings[here[1]]
            for end in range(offset + 1, min(len(text), offset + _LONGEST_TOKEN) + 1):
                key, spelling = self._hashes(text[offset:end], 0 < offset < end < len(text))
                start, position, _ = here[:, (keys == key) | (spellings == spelling)]
                if len(start):
                    at_offset[end].append(np.stack([start, position + 1, position + 1]))
        return np.concatenate([matches[:, :0], *at_offset[len(text)]], axis=1)

    def _hashes(self, piece: str, is_inside: bool) -> np.ndarray:
        """Of its type, and of its spelling: a German sentence's first word has another type."""
        lexicon = self._shard.lexicon
        word = INNER_HYPHEN if is_inside and piece in HYPHENS else lexicon.word(piece)
        return hash_strings([lexicon.lemma(word) if self._by_lemma else word, piece])

    def _over_punctuation(self, matches: Matches) -> Matches:
        reached = [self._open(matches)]
        while (blocked := reached[-1][:, self._shard.is_break[reached[-1][1]]]).size:
            blocked[1] += 1
            reached.append(self._open(blocked))
        return np.concatenate(reached, axis=1)

    def _open(self, matches: Matches) -> Matches:
        shard = self._shard
        return matches[:, matches[1] < shard.sentence_bounds[shard.sentence[matches[0]] + 1]]

    @cached_property
    def _word_ends(self) -> np.ndarray:
        starts = np.append(np.flatnonzero(~self._shard.continues_word), len(self._shard))
        return starts[np.cumsum(~self._shard.continues_word)]
