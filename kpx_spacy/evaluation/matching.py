"""When a predicted phrase counts as a gold phrase."""

import functools
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.text.languages import described_languages, language_data
from kpx_spacy.text.spelling import lowered

MATCHES = ("exact", "stemmed", "partial")

Key = tuple[str, ...]


class Hits(NamedTuple):
    """For each distinct prediction, best first, whether it finds one more gold phrase."""

    is_hit: np.ndarray
    n_gold: int


class Matcher:
    """Compares phrases word by word, in lower case.

    `exact` needs the same words, `stemmed` the same stems, and `partial` that the stems of one
    phrase are a stretch of the other's. `lang` picks the stemmer.
    """

    def __init__(self, match: str = "exact", lang: str | None = None) -> None:
        check_choice("kind of match", match, MATCHES)
        self._is_partial = match == "partial"
        self._stem = str if match == "exact" else functools.cache(_stemmer(lang))

    def keys(self, phrases: Iterable[str]) -> list[Key]:
        """The phrases as they are compared, in order, without repeats and blanks."""
        words = (lowered(phrase).split() for phrase in phrases)
        return list(dict.fromkeys(tuple(map(self._stem, row)) for row in words if row))

    def hits(self, ranking: Iterable[str], gold: Iterable[str]) -> Hits:
        """No gold phrase is found twice, and no prediction finds two."""
        predictions, gold_keys = self.keys(ranking), self.keys(gold)
        wanted = set(gold_keys)
        if self._is_partial:
            is_hit = list(_grows_matching(_partial_matches(predictions, gold_keys)))
        else:
            is_hit = [key in wanted for key in predictions]
        return Hits(np.array(is_hit, dtype=bool), len(wanted))


def _stemmer(lang: str | None) -> Callable[[str], str]:
    from nltk import stem

    if lang == "en":
        return stem.PorterStemmer().stem  # The one that published keyphrase scores use.
    if not (stemmer := language_data(lang).stemmer):
        others = [code for code in described_languages() if language_data(code).stemmer]
        raise KpxError(
            f"There is no stemmer for the language {lang!r}. Match exactly, or name one of: "
            f"{', '.join(sorted(['en', *others]))}."
        )
    return stem.SnowballStemmer(stemmer).stem


def _stretches(key: Key, longest: int) -> Iterator[Key]:
    for length in range(1, min(len(key), longest) + 1):
        yield from (key[start : start + length] for start in range(len(key) - length + 1))


def _partial_matches(predictions: list[Key], gold: list[Key]) -> list[list[Key]]:
    """For each prediction, the gold phrases that hold it or lie inside it."""
    longest = min(max(map(len, keys), default=0) for keys in (predictions, gold))
    wanted, holders = set(gold), defaultdict(list)
    for key in gold:
        for stretch in _stretches(key, longest):
            holders[stretch].append(key)
    return [
        [*holders.get(key, ()), *(part for part in _stretches(key, longest) if part in wanted)]
        for key in predictions
    ]


def _grows_matching(options: list[list[Key]]) -> Iterator[bool]:
    """Whether each prediction enlarges the best one-to-one pairing with gold phrases.

    Earlier predictions may change partners. Otherwise "wind" could use up "wind farm", and the
    score would depend on the order of the gold list.
    """
    owners: dict[Key, int] = {}
    partners: dict[int, Key] = {}
    dead_ends: set[Key] = set()
    for prediction in range(len(options)):
        reached_from: dict[Key, int] = {}
        queue = deque([prediction])
        free = None
        while queue and free is None:
            current = queue.popleft()
            for key in options[current]:
                if key not in reached_from and key not in dead_ends:
                    reached_from[key] = current
                    if key not in owners:
                        free = key
                        break
                    queue.append(owners[key])
        yield free is not None
        if free is None:
            dead_ends.update(reached_from)
        while free is not None:
            owner = owners[free] = reached_from[free]
            partners[owner], free = free, partners.get(owner)
