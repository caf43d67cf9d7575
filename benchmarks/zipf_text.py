"""Made-up news with the statistics of real text, of any length.

Words follow Zipf's law with a steeper tail that never ends, so the vocabulary keeps growing. So
does the stock of recurring phrases. Some words are names, and some articles are printed twice.
"""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from kpx_spacy.arrays import concatenated_ranges
from kpx_spacy.corpus.tokens.hashing import mix

_COMMONEST = """the of and to a in that is for it was on with as be by at have are this not from
but they we his an which or you had has were their one will all there been would more when who
if so can its out about up into than them only other some could these two may then over""".split()  # noqa: SIM905
_SYLLABLES = [a + b for a, b in product("bdfgklmnprstvz", ["a", "e", "i", "o", "u", "an", "or"])]
_CORE_WORDS, _CORE_PHRASES = 8_000, 300_000
_PHRASE_SHARE = 0.45
_SENTENCE_WORDS, _ARTICLE_WORDS, _WORDS_AT_ONCE = 21, 500, 250_000
_COMMA_SHARE, _REPRINT_SHARE = 0.06, 0.01


def write_articles(path: Path, n_words: int, seed: int = 0) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(articles(n_words, seed)):
            file.write(json.dumps({"id": str(number), "text": text}) + "\n")


def articles(n_words: int, seed: int = 0) -> Iterator[str]:
    """Texts with `n_words` words in all. A longer corpus begins like a shorter one."""
    rng = np.random.default_rng(seed)
    while n_words > 0:
        words = _words(rng)[:n_words]
        n_words -= len(words)
        texts = [words[n : n + _ARTICLE_WORDS] for n in range(0, len(words), _ARTICLE_WORDS)]
        for number, text in enumerate(texts):
            if rng.random() < _REPRINT_SHARE:
                # With a new ending.
                cut = len(text) * 4 // 5
                text = texts[number // 2][:cut] + text[cut:]
            yield " ".join(text)


def _words(rng: np.random.Generator) -> list[str]:
    """Each with its capital letter and the punctuation after it."""
    is_phrase = rng.random(_WORDS_AT_ONCE) < _PHRASE_SHARE
    phrase = _ranks(rng.random(_WORDS_AT_ONCE), _CORE_PHRASES, tail=0.25, offset=100)
    # A phrase's length and words follow from its rank, so that no list of phrases is needed.
    lengths = np.where(is_phrase, 2 - np.log2(_uniform(phrase, 0)).astype(int).clip(-4), 1)
    place, unit = concatenated_ranges(np.zeros_like(lengths), lengths)
    draws = np.where(is_phrase[unit], _uniform(phrase[unit], place + 1), rng.random(len(unit)))
    ranks, word = np.unique(_ranks(draws, _CORE_WORDS, tail=0.07, offset=1), return_inverse=True)
    words = np.array([_spelling(rank) for rank in ranks.tolist()], dtype=object)[word]

    chance = np.where(place == lengths[unit] - 1, rng.random(len(unit)) / lengths[unit], 1)
    ends_sentence = chance < 1 / _SENTENCE_WORDS
    opens = np.roll(ends_sentence, 1)
    words[opens] = [word.capitalize() for word in words[opens]]
    words[ends_sentence] += "."
    words[~ends_sentence & (chance < 1 / _SENTENCE_WORDS + _COMMA_SHARE)] += ","
    return words[:_WORDS_AT_ONCE].tolist()


def _ranks(draws: np.ndarray, core: int, tail: float, offset: int) -> np.ndarray:
    """Zipf's exponent is 1 up to the rank `core`, and 1.7 in the `tail` share of the draws."""
    in_core = offset * (1 + core / offset) ** ((1 - draws) / (1 - tail)) - offset
    in_tail = core * (tail / draws.clip(min=1e-10)) ** (1 / 0.7)
    return np.where(draws > tail, in_core, in_tail).astype(np.int64)


def _uniform(keys: np.ndarray, salt: np.ndarray | int) -> np.ndarray:
    return (mix(keys, salt) + 1.0) / 2.0**64


def _spelling(rank: int) -> str:
    if rank < len(_COMMONEST):
        return _COMMONEST[rank]
    word, rest = "", rank
    while rest:
        rest, digit = divmod(rest, len(_SYLLABLES))
        word += _SYLLABLES[digit]
    word += "nd"
    return word.capitalize() if rank > 500 and rank % 5 == 0 else word
