"""Two idioms that a head can learn from a random encoder, and a tagger trained on them."""

import random

import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from kpx_spacy.tagger.idioms.training_data import idiom_data

ENTRIES = ["take something for granted", "red tape"]
HEAD = {"@architectures": "kpx.IdiomHead.v1", "width": 32, "reach": 6, "adversarial": 0.0}
TEXT = "They took the boat for granted. We need red tape."
_OBJECTS = ["the boat", "people", "some time", "the people", "time"]


def toy_texts(n=40):
    rng = random.Random(0)
    frames = ["{} took {} for granted.", "{} need {} and red tape.", "{} need {} and came."]
    subjects = ["They", "We", "People", "Some people", "And we", "And they"]
    return [rng.choice(frames).format(rng.choice(subjects), rng.choice(_OBJECTS)) for _ in range(n)]


def write_dictionary(folder, entries=ENTRIES):
    path = folder / "idioms.txt"
    path.write_text("\n".join(entries), encoding="utf-8")
    return path


def trained(folder, model, steps=60, **config):
    data = idiom_data(toy_texts(), write_dictionary(folder), per_entry=12, lang="en")
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "idiom_tagger", config={"model": model, "head": HEAD, "precision": "fp32"} | config
    )
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in data.docs]
    fix_random_seed(0)
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.02)
    for step in range(steps):
        nlp.update(examples[step % 3 :: 3], sgd=optimizer, drop=0.05)
    return nlp


def idioms(doc):
    return [
        (" ".join(token.text for token in span._.members), span._.citation)
        for span in doc.spans["idioms"]
    ]
