"""The scores computed naively, one pass a mask, sharing no code with the package."""

import functools
import math
from statistics import fmean

import torch
import transformers


@functools.cache
def load(model):
    return (
        transformers.AutoTokenizer.from_pretrained(model),
        transformers.AutoModelForMaskedLM.from_pretrained(model, dtype=torch.float32).eval(),
    )


class Oracle:
    """One sentence, given as a spaCy Doc without whitespace tokens."""

    def __init__(self, model, doc, adapter=None):
        self.tokenizer, self.model = load(model)
        if adapter:
            self.model.set_default_language(adapter)
        text = doc.text
        encoded = self.tokenizer(text, return_offsets_mapping=True, return_special_tokens_mask=True)
        self.ids = encoded["input_ids"]
        self.pieces = [[] for _ in doc]
        for place, (start, end) in enumerate(encoded["offset_mapping"]):
            if encoded["special_tokens_mask"][place]:
                continue
            covered = [t.i for t in doc if start < t.idx + len(t) and t.idx < end]
            for word in covered or [next(t.i for t in doc if t.idx >= start)]:
                self.pieces[word].append(place)
        self.passes = {}

    def places(self, words):
        return tuple(sorted({place for word in words for place in self.pieces[word]}))

    def p(self, word, masked):
        places = self.places(masked)
        if places not in self.passes:
            ids = torch.tensor([self.ids])
            ids[0, list(places)] = self.tokenizer.mask_token_id
            with torch.no_grad():
                probabilities = self.model(input_ids=ids).logits[0].double().softmax(-1)
            self.passes[places] = {at: probabilities[at, self.ids[at]].item() for at in places}
        return math.prod(self.passes[places][place] for place in self.pieces[word])

    def measurable(self, start, end):
        words = range(start, end)
        return self.places(words) not in (self.places(words[1:]), self.places(words[:-1]))


def pkl(p, q):
    return p * math.log2(p / q)


FORMULAS = {
    "pmi": lambda cond, prior: math.log2(cond / prior),
    "pkl": pkl,
    "npmi": lambda cond, prior: math.log2(cond / prior) / -math.log2(min(cond, prior)),
}


def mean_p(occurrences, word, masked):
    """`occurrences` are (oracle, first word); `word` and `masked` count from that word."""
    return fmean(o.p(at + word, [at + m for m in masked]) for o, at in occurrences)


def dependent_and_independent(find, phrase, measure):
    n = len(phrase)
    if measure == "ideal":
        dependent = math.prod(mean_p(find(phrase), i, [i]) for i in range(n))
        return dependent, math.prod(mean_p(find(phrase), i, range(n)) for i in range(n))
    dependent = independent = 1
    for i in range(n):
        pairs = [(find(phrase[at : at + 2]), i - at) for at in (i - 1, i) if 0 <= at < n - 1]
        dependent *= fmean(mean_p(pair, word, [word]) for pair, word in pairs)
        independent *= fmean(mean_p(pair, word, [0, 1]) for pair, word in pairs)
    return dependent, independent


def phraseness(find, phrase, measure="npmi", direction="both", subphrases="none"):
    """`find` gives the occurrences of `phrase`, or of any slice of it."""
    n = len(phrase)
    if measure in FORMULAS:
        found, formula = find(phrase), FORMULAS[measure]
        left = formula(mean_p(found, 0, range(n - 1)), mean_p(found, 0, range(n)))
        right = formula(mean_p(found, n - 1, range(1, n)), mean_p(found, n - 1, range(n)))
        score = {"left_to_right": left, "right_to_left": right, "both": (left + right) / 2}[
            direction
        ]
    else:
        score = pkl(*dependent_and_independent(find, phrase, measure))
    inner = [phrase[i : i + size] for size in range(2, n) for i in range(n - size + 1)]
    if subphrases != "none" and inner:
        mean = fmean(phraseness(find, sub, measure, direction, subphrases) for sub in inner)
        score += mean if subphrases == "bonus" else -mean
    return score


def span_phraseness(oracle, start, end, **settings):
    return phraseness(lambda words: [(oracle, words[0])], range(start, end), **settings)
