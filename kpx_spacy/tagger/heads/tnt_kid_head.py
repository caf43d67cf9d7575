"""TNT-KID (Martinc et al. 2021): a transformer that first learns a corpus as a language model."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.arrays import concatenated_ranges, running_total
from kpx_spacy.tagger.heads.bio_head import BioHead
from kpx_spacy.tagger.heads.context import along_rows, drop, take
from kpx_spacy.tagger.heads.head import Lesson
from kpx_spacy.tagger.heads.vocabulary import Vocabulary
from kpx_spacy.tagger.rows import MAX_ROW_WORDS, Rows
from kpx_spacy.text.words import Words

_N_WORDS, _WIDTH, _N_LAYERS, _N_HEADS = 8000, 64, 2, 4
_ROWS_PER_STEP, _LEARN_RATE = 4, 0.003


class TntKidHead(BioHead):
    """The transformer's output is added to the BiLSTM's.

    It stays as it was pretrained: trained on, it learns the training set's phrases by heart.
    """

    studies = True

    def __init__(
        self, n_inputs: int, n_labels: int, *, width: int, pretraining_steps: int, **more: Any
    ) -> None:
        super().__init__(n_inputs, n_labels, width=width, **more)
        self.pretraining_steps = pretraining_steps
        self.vocabulary, self.language_model = Vocabulary(_N_WORDS), LanguageModel()
        self.project_model = nn.Linear(_WIDTH, width, bias=False)
        nn.init.zeros_(self.project_model.weight)

    def study(self, text: Words) -> None:
        self.vocabulary.learn(text)
        numbers = self.vocabulary(text)
        optimizer = torch.optim.AdamW(self.language_model.parameters(), _LEARN_RATE)
        for _ in range(self.pretraining_steps):
            start = torch.randint(len(text), (_ROWS_PER_STEP,)).numpy()
            end = np.minimum(start + MAX_ROW_WORDS, len(text))
            words, _ = concatenated_ranges(start, end)
            self.language_model.loss(numbers[words], running_total(end - start)).backward()
            optimizer.step()
            optimizer.zero_grad()

    def encode(self, features: Tensor, rows: Rows, lesson: Lesson | None) -> Tensor:
        with torch.no_grad():
            states = self.language_model(self.vocabulary(rows.text, rows.word), rows.bounds)
        learnt = self.project_model(drop(states, lesson.dropout if lesson else 0.0))
        return super().encode(features, rows, lesson) + learnt


class LanguageModel(nn.Module):
    """Reads from left to right. Its input and output share their word vectors."""

    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.randn(_N_WORDS, _WIDTH) * 0.05)
        self.places = nn.Parameter(torch.randn(MAX_ROW_WORDS, 1, _WIDTH) * 0.05)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(_WIDTH, _N_HEADS, 4 * _WIDTH, 0.0, "gelu", norm_first=True)
            for _ in range(_N_LAYERS)
        )
        self.norm = nn.LayerNorm(_WIDTH)

    def forward(self, numbers: np.ndarray, bounds: np.ndarray) -> Tensor:
        return along_rows(self._read, take(self.words, numbers), bounds, 1)

    def loss(self, numbers: np.ndarray, bounds: np.ndarray) -> Tensor:
        """The mean cross-entropy of the words that follow another in their row."""
        later = np.setdiff1d(np.arange(len(numbers)), bounds)
        logits = take(self(numbers, bounds), later - 1) @ self.words.T
        wanted = torch.as_tensor(numbers[later], device=logits.device)
        return F.cross_entropy(logits, wanted, reduction="sum") / max(len(later), 1)

    def _read(self, rows: Tensor) -> Tensor:
        mask = nn.Transformer.generate_square_subsequent_mask(len(rows), rows.device)
        rows = rows + self.places[: len(rows)]
        for layer in self.layers:
            rows = layer(rows, mask, is_causal=True)
        return self.norm(rows)
