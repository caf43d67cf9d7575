"""Word classes without a tagger: a ridge regression on an early layer of the encoder.

It is fitted when first needed, on the sentences in `examples.txt`. So it suits any encoder, and a
multilingual one carries it over to languages that have no examples.
"""

import re
from collections.abc import Iterator, Sequence
from importlib import resources
from weakref import WeakKeyDictionary

import numpy as np

from kpx_spacy.mlm.engine import Engine
from kpx_spacy.mlm.states import piece_states, word_means
from kpx_spacy.text.languages import language_data
from kpx_spacy.text.spelling import has_letter
from kpx_spacy.text.word_classes import MODIFIER, NOUN, OTHER, corrected
from kpx_spacy.text.words import Sentence, Words

# Word classes are clearest this far up; later layers turn to meaning.
_DEPTH = 1 / 3
_FREQUENT = 5
_SENTENCES_AT_ONCE = 1000
_MARKS = {"*": NOUN, "+": MODIFIER, "": OTHER}
# A doubtful word had better end a phrase than be lost from its end.
_LEANING_TO_NOUNS = 0.1
# Below this share of right answers on unseen words, stop words alone bound the candidates.
_MIN_ACCURACY = 0.7


class ClassProbe:
    def __init__(self, engine: Engine, lang: str) -> None:
        sentences, classes = zip(*_examples(lang), strict=True)
        words = np.array([word for sentence in sentences for word in sentence.words])
        _, first, form, counts = np.unique_all(words)
        # A frequent word counts once, so that "the" does not outweigh those that are hard to tell.
        kept = np.union1d(first, np.flatnonzero(counts[form] <= _FREQUENT))
        kept = kept[[has_letter(word) for word in words[kept]]]
        states = _states(engine, sentences)[0][kept].astype(np.float64)
        targets = np.array(list("".join(classes)))[kept, None] == list(_MARKS.values())

        mean, spread = states.mean(axis=0), states.std(axis=0) + 1e-9
        inputs, prior = (states - mean) / spread, targets.mean(axis=0)
        width = inputs.shape[1]
        solved = np.linalg.solve(inputs.T @ inputs + width * np.eye(width), inputs.T)
        self._weights = solved @ (targets - prior) / spread[:, None]
        self._bias = prior - mean @ self._weights

        leverage = np.einsum("ij,ji->i", inputs, solved)[:, None]
        left_out = targets - (targets - states @ self._weights - self._bias) / (1 - leverage)
        self.accuracy = float(np.mean(left_out.argmax(axis=1) == targets.argmax(axis=1)))

    @property
    def is_useful(self) -> bool:
        return self.accuracy >= _MIN_ACCURACY

    def judge(self, sentences: Sequence[Sentence], engine: Engine) -> tuple[np.ndarray, np.ndarray]:
        """For each word, a score for each class, and whether it shares a piece with a neighbour."""
        judged, shared = [np.empty((0, len(_MARKS)))], [np.empty(0, dtype=bool)]
        for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
            states, shares = _states(engine, sentences[start : start + _SENTENCES_AT_ONCE])
            judged.append(states @ self._weights + self._bias)
            shared.append(shares)
        return np.concatenate(judged), np.concatenate(shared)

    def classes(self, texts: Sequence[Words], engine: Engine) -> Iterator[str]:
        if not self.is_useful:
            yield from (corrected(text, [NOUN] * len(text)) for text in texts)
            return
        sentences = [sentence for text in texts for sentence in text.sentences()]
        scores, shares_piece = self.judge(sentences, engine)
        classes, start = likeliest_classes(scores), 0
        for text in texts:
            own = slice(start, start := start + len(text))
            # A character that is a stop word alone is none within a longer word.
            is_stop = text.is_stop & (text.language.has_spaces | ~shares_piece[own])
            yield corrected(text, classes[own], is_stop)


_probes: WeakKeyDictionary[Engine, dict[str, ClassProbe]] = WeakKeyDictionary()


def probe_for(engine: Engine, lang: str) -> ClassProbe:
    probes = _probes.setdefault(engine, {})
    if lang not in probes:
        probes[lang] = ClassProbe(engine, lang)
    return probes[lang]


def likeliest_classes(scores: np.ndarray) -> np.ndarray:
    """From rows that `ClassProbe.judge` gave, or means of them."""
    noun, modifier, other = scores.T
    return np.select([other > 0.5, noun + _LEANING_TO_NOUNS > modifier], [OTHER, NOUN], MODIFIER)


def _states(engine: Engine, sentences: Sequence[Sentence]) -> tuple[np.ndarray, np.ndarray]:
    """Each word's state, and whether it has a piece in common with a neighbour."""
    alignment = engine.aligner.align(sentences)
    states = piece_states(engine, alignment, [round(_DEPTH * engine.n_layers)])
    shares = np.pad(alignment.word_end[:-1] > alignment.word_start[1:], 1)
    return word_means(states[:, 0], alignment), shares[:-1] | shares[1:]


def _examples(lang: str) -> Iterator[tuple[Sentence, str]]:
    """English learns from English alone, which is all that its encoders know."""
    lines = (resources.files(str(__package__)) / "examples.txt").read_text("utf-8").splitlines()
    section = ""
    for line in lines:
        if line.startswith("["):
            section = line.strip("[]")
        elif section and (lang != "en" or section == "en"):
            marks, words, gaps = zip(*re.findall(r"([*+]?)(\w+|\S)( ?)", line), strict=True)
            spaces = [bool(gap) and language_data(section).has_spaces for gap in gaps]
            yield Sentence(words, spaces), "".join(_MARKS[mark] for mark in marks)
