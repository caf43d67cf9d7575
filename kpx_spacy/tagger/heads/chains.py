"""From a `LinkHead`'s scores to expressions."""

import math
from bisect import bisect
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from kpx_spacy.tagger.heads.link_head import LEAST_MEMBERSHIP, LinkScores
from kpx_spacy.text.spans import MAX_GAPPED_WORDS

_LEAST_STEP = math.log(0.02)
MAX_MEMBERS = 16
_BEAM = 3
_LEAST_DOUBT = 1e-4


class Chain(NamedTuple):
    members: tuple[int, ...]
    confidence: float


def best_chains(
    scores: LinkScores, threshold: float, is_possible: Callable[[tuple[int, ...]], bool] = bool
) -> list[Chain]:
    """Chains of two or more words that neither share a word nor cross, in text order.

    Rivals are chosen by the odds of their exact members. The confidence is another
    matter, the mean membership: an idiom is no less there because its edge is uncertain.
    """
    owners: dict[int, tuple[int, ...]] = {}
    chosen = []
    for _, members in sorted(_candidates(scores), reverse=True):
        if members[-1] - members[0] >= MAX_GAPPED_WORDS or not is_possible(members):
            continue
        inner = {owners[word] for word in range(members[0], members[-1]) if word in owners}
        if owners.keys().isdisjoint(members) and all(_is_in_gap(m, members) for m in inner):
            owners |= dict.fromkeys(members, members)
            chosen.append(Chain(members, float(scores.membership[list(members)].mean())))
    return sorted(chain for chain in chosen if chain.confidence >= threshold)


def _is_in_gap(inner: tuple[int, ...], outer: tuple[int, ...]) -> bool:
    return bisect(outer, inner[0]) == bisect(outer, inner[-1])


def _candidates(scores: LinkScores) -> Iterator[tuple[float, tuple[int, ...]]]:
    """The likeliest few chains from each word, with their log-odds.

    The odds are against all members being plain words, so a chain gains by each likely member.
    """
    tails: dict[int, list[tuple[float, tuple[int, ...]]]] = {}
    for word in np.flatnonzero(scores.membership >= LEAST_MEMBERSHIP)[::-1].tolist():
        membership, steps = float(scores.membership[word]), scores.steps[word].tolist()
        gain = -math.log(max(1 - membership, _LEAST_DOUBT))
        longer = [
            (gain + log_probability + rest, (word, *members))
            for step, log_probability in enumerate(steps[1:], 1)
            if log_probability >= _LEAST_STEP
            for rest, members in tails.get(word + step, ())
            if len(members) < MAX_MEMBERS
        ]
        tails[word] = sorted([*longer, (gain + steps[0], (word,))], reverse=True)[:_BEAM]
        opening = math.log(membership) + float(scores.opening[word])
        yield from ((opening + rest, members) for rest, members in sorted(longer)[-_BEAM:])
