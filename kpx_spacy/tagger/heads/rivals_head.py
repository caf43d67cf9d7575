"""A span head that then judges each distinct phrase of a document beside its rivals."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kpx_spacy.arrays import concatenated_ranges, numbered
from kpx_spacy.tagger.heads.context import bounds_of, take
from kpx_spacy.tagger.heads.head import Lesson, binary_loss
from kpx_spacy.tagger.heads.span_head import SpanHead
from kpx_spacy.tagger.rows import Rows, phrase_numbers
from kpx_spacy.text.variants import common_form
from kpx_spacy.text.words import Words, remembered

_LEAST_LOGIT = -3.5
_MOST_RIVALS = 512
_N_FACTS, _HIDDEN = 12, 32
# A few numbers have to be heard beside thousands of the encoder's.
_LOUDNESS = 5


class RivalsHead(SpanHead):
    """Key phrases are scored as a set: one counts once, and "data" seldom beside "data access"."""

    def __init__(self, n_inputs: int, n_labels: int, *, width: int, **more: Any) -> None:
        super().__init__(n_inputs, n_labels, width=width, ranking="none", **more)
        self.project_uses = nn.Linear(3, width, bias=False)
        nn.init.zeros_(self.project_uses.weight)
        self.correct = nn.Sequential(nn.Linear(_N_FACTS, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, 1))

    def in_context(self, words: Tensor, rows: Rows, dropout: float) -> Tensor:
        uses = self.project_uses(words.new_tensor(word_uses(rows.text)[rows.word]))
        return super().in_context(words + _LOUDNESS * uses, rows, dropout)

    def probabilities(self, words: Tensor, rows: Rows) -> Tensor:
        logits = self.logits(words, rows)
        phrase, best, judged = self._judge(logits, rows)
        by_phrase = logits.new_full((len(logits),), -torch.inf)
        by_phrase[phrase[best]] = judged
        scores = take(by_phrase, phrase)
        return torch.where(scores.isfinite(), scores, logits).sigmoid()

    def loss(self, words: Tensor, rows: Rows, lesson: Lesson) -> Tensor:
        logits = self.logits(words, rows)
        _, best, judged = self._judge(logits, rows)
        return binary_loss(logits, lesson.targets) + binary_loss(judged, lesson.targets[best])

    def _judge(self, logits: Tensor, rows: Rows) -> tuple[np.ndarray, np.ndarray, Tensor]:
        """Each span's phrase, each likely phrase's best occurrence, and its corrected logit."""
        scores = logits.detach().cpu().numpy()
        section = np.cumsum(rows.starts_section)[rows.first]
        spelled = phrase_numbers(rows.spans, _variants(rows.text))
        phrase = np.unique(section * len(scores) + spelled, return_inverse=True)[1]
        likely = np.flatnonzero(scores > _LEAST_LOGIT)
        likely = likely[np.argsort(-scores[likely], kind="stable")]
        best = likely[np.sort(np.unique(phrase[likely], return_index=True)[1])]
        best = best[np.argsort(section[best], kind="stable")]
        bounds = bounds_of(np.diff(section[best], prepend=0) > 0)
        parts = [best[start:end][:_MOST_RIVALS] for start, end in pairwise(bounds)]
        count = np.bincount(phrase, rows.is_own)[phrase]
        facts = [phrase_facts(rows, own, scores[own], count[own]) for own in parts]
        best = np.concatenate([best[:0], *parts])
        table = logits.new_tensor(np.concatenate([np.zeros((0, _N_FACTS)), *facts]))
        return phrase, best, take(logits, best) + self.correct(table)[:, 0]


def phrase_facts(rows: Rows, spans: np.ndarray, logit: np.ndarray, count: np.ndarray) -> np.ndarray:
    """For some spans of one section: how each stands in its document, and beside the others."""
    first, length = rows.word[rows.first[spans]], rows.length[spans]
    words, owner = concatenated_ranges(first, first + length)
    variants = _variants(rows.text)
    distinct, column = np.unique(variants[words], return_inverse=True)
    has_word = np.zeros((len(spans), len(distinct)), dtype=np.float32)
    has_word[owner, column] = 1
    shared, size = has_word @ has_word.T, has_word.sum(1)
    last = variants[first + length - 1]
    probability = 1 / (1 + np.exp(-logit))
    others = probability * (1 - np.eye(len(spans)))
    relations = [shared == size[:, None], shared == size, last[:, None] == last, shared > 0]
    uses = np.stack([np.bincount(owner, use) / length for use in word_uses(rows.text)[words].T])
    facts = [
        *((others * relation).max(1) for relation in relations),
        *uses,
        *(logit / 2, np.log(np.maximum(count, 1)), length == 1, np.log(length)),
        np.full(len(spans), np.log(probability.sum()) / 2),
    ]
    return np.stack(facts, axis=1)


@remembered
def word_uses(text: Words) -> np.ndarray:
    """A word's log count in its document, whether it is new, and whether the title has it."""
    _, first, word, count = np.unique(
        text.document * len(text.forms) + _variants(text),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    opening = np.searchsorted(text.document, text.document)
    in_title = text.sentence[first[word]] == text.sentence[opening]
    uses = [np.log(count[word]) / 2, first[word] == np.arange(len(text)), in_title]
    return np.stack(uses, axis=1) * ~(text.is_stop | text.is_punct)[:, None]


@remembered
def _variants(text: Words) -> np.ndarray:
    """A number that a word shares with its other cases and numbers."""
    return numbered(map(common_form(text.lang), text.forms))[1][text.form]
