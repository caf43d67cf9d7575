"""Made-up documents, in which terms stand between stop words and everyday words."""

import random

EVERYDAY = """people time year day way work life world house water money night week family story
home school room morning city door friend business game country road"""
LINKS = ["of the", "in a", "and the", "with some", "for every", "after the"]


def documents(terms, *, n_documents=8, n_sentences=12, seed=0):
    rng = random.Random(seed)

    def sentence():
        nouns = [*rng.sample(EVERYDAY.split(), 4), rng.choice(terms)]
        rng.shuffle(nouns)
        return "The " + " ".join(f"{noun} {rng.choice(LINKS)}" for noun in nouns) + " rest."

    return [" ".join(sentence() for _ in range(n_sentences)) for _ in range(n_documents)]
