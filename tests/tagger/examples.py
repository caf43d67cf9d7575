"""A toy task that any head can learn from a random encoder, and taggers trained on it."""

import random

import spacy
from spacy.tokens import Span
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

PHRASES = {"red tape": "NOUN", "cold feet": "NOUN", "blow off": "VERB", "on behalf of": "ADP"}
_OTHER_WORDS = ["we", "they", "the", "boat", "came", "need", "some", "people", "time", "and"]

SPAN, BIO, ATTENTION = (f"kpx.{name}Head.v1" for name in ("Span", "Bio", "Attention"))
CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    **{"width": 16, "depth": 1, "embed_size": 200, "window_size": 1, "maxout_pieces": 2},
    **{"subword_features": False, "pretrained_vectors": None},
}


def toy_texts(n, seed=0):
    rng = random.Random(seed)
    words = ([*rng.choices(_OTHER_WORDS, k=4), *rng.sample(list(PHRASES), 2)] for _ in range(n))
    return [f"They {' '.join(rng.sample(row, len(row)))}." for row in words]


def labelled(nlp, text, key="chunks"):
    doc = nlp.make_doc(text)
    doc.spans[key] = [
        Span(doc, start, start + n, PHRASES[doc[start : start + n].text])
        for n in (2, 3)
        for start in range(len(doc) - n + 1)
        if doc[start : start + n].text in PHRASES
    ]
    return Example(nlp.make_doc(text), doc)


def small(architecture=BIO, **settings):
    """The config of a head that is quick to train."""
    size = {"channels": 8} if architecture == ATTENTION else {"width": 32}
    return {"@architectures": architecture, "max_words": 3, **size, **settings}


def trained(steps=40, nlp=None, **config):
    nlp = nlp or spacy.blank("en")
    nlp.add_pipe("phrase_tagger", config={"head": small(), "precision": "fp32"} | config)
    examples = [labelled(nlp, text) for text in toy_texts(32)]
    fix_random_seed(0)
    nlp.initialize(lambda: examples)
    earlier = [name for name in nlp.pipe_names if name.endswith("parser")]
    optimizer = Adam(0.02)
    for step in range(steps):
        nlp.update(examples[step % 4 :: 4], sgd=optimizer, drop=0.05, annotates=earlier)
    return nlp


def f_score(nlp):
    return nlp.evaluate([labelled(nlp, text) for text in toy_texts(20, seed=1)])["spans_chunks_f"]
