"""Small corpora for tests of the corpus job."""

import random
import re

from kpx_spacy import Document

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


def _speech(number):
    """Sentences of random words, with a comma here and there."""
    rng = random.Random(number)
    sentences = (
        " ".join(word + "," * (rng.random() < 0.1) for word in rng.choices(FILLER, k=n_words))
        for n_words in rng.choices(range(1, 14), k=200 if number == 5 else 12)
    )
    text = " ".join(f"{sentence.rstrip(',').capitalize()}." for sentence in sentences)
    date = f"{rng.randint(1998, 2003)}-{rng.randint(1, 12):02}-15"
    return Document(f"s{number}", text, {"party": rng.choice(["Green", "Red"]), "date": date})


SPEECHES = list(map(_speech, range(20)))


def sentences_of(document):
    """A speech's words, found without the package."""
    return [re.findall(r"\w+", sentence) for sentence in document.content.lower().split(".")]
