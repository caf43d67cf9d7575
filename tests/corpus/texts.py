"""Small corpora for tests of the corpus job."""

import random

FILLER = [
    "rain",
    "boat",
    "word",
    "state",
    "people",
    "time",
    "steam",
    "sail",
    "stop",
    "need",
    "came",
    "got",
    "off",
    "some",
    "more",
    "now",
]


def varied(*phrases, times=6, seed=0):
    """Sentences that hold each phrase `times` times, between words drawn at random."""
    rng = random.Random(seed)
    return [
        " ".join([*rng.sample(FILLER, 3), phrase, *rng.sample(FILLER, 3)]) + "."
        for phrase in phrases
        for _ in range(times)
    ]
