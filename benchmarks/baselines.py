"""Scoring mask windows as people write it, with the interface of `Engine.log_probs`."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import torch
from transformers import AutoModelForMaskedLM

from kpx_spacy.mlm.alignment import Aligner, Alignment, Sentence
from kpx_spacy.mlm.devices import DTYPES
from kpx_spacy.mlm.evidence import Phraseness, layout_probes, read_evidence
from kpx_spacy.mlm.passes import CONTEXT_PIECES
from kpx_spacy.mlm.probes import KnownProbes, first_words, masked_words, target_words

MAX_WORDS = 6
_BATCH_SIZE = 32

Scorer = Callable[[Alignment, np.ndarray], np.ndarray]


class Baseline:
    """One sentence's masked copies at a time, in batches of 32.

    Plain, in fp32, takes logits at every position. A `careful` one runs in `precision`, with the
    output head on the positions that are read.
    """

    def __init__(
        self, model: str, device: torch.device, *, careful: bool = False, precision: str = "fp32"
    ) -> None:
        self.aligner = Aligner(model)
        self._model = AutoModelForMaskedLM.from_pretrained(model, dtype=DTYPES[precision])
        self._model.to(device).eval()
        self._careful = careful

    def log_probs(self, alignment: Alignment, probes: np.ndarray) -> np.ndarray:
        words, owners = masked_words(probes)
        masks = np.split(words, np.flatnonzero(np.diff(owners)) + 1)
        sentences: dict[int, dict[tuple[int, ...], list[int]]] = {}
        for index, start in enumerate(alignment.sentence_start[first_words(probes)].tolist()):
            sentences.setdefault(start, {}).setdefault(tuple(masks[index]), []).append(index)
        log_probs, targets = np.zeros(len(probes)), target_words(probes)
        for windows in sentences.values():
            items = list(windows.items())
            for first in range(0, len(items), _BATCH_SIZE):
                self._score_batch(alignment, items[first : first + _BATCH_SIZE], targets, log_probs)
        return np.where(alignment.is_known[targets], log_probs, np.nan)

    @torch.inference_mode()
    def _score_batch(
        self, alignment: Alignment, windows: list, targets: np.ndarray, log_probs: np.ndarray
    ) -> None:
        word = windows[0][0][0]
        start, end = alignment.sentence_start[word], alignment.sentence_end[word]
        ids = np.array([*self.aligner.prefix, *alignment.ids[start:end], *self.aligner.suffix])

        def places(word: int) -> np.ndarray:
            pieces = np.arange(alignment.word_start[word], alignment.word_end[word])
            return pieces - start + len(self.aligner.prefix)

        copies, reads = np.tile(ids, (len(windows), 1)), []
        for row, (masked, probes) in enumerate(windows):
            copies[row, np.concatenate([places(word) for word in masked])] = self.aligner.mask_id
            reads += [(probe, row, at) for probe in probes for at in places(targets[probe])]
        probes, rows, columns = np.array(reads).T
        inputs = torch.from_numpy(copies).to(self._model.device)
        if self._careful:
            hidden = self._model.base_model(input_ids=inputs).last_hidden_state[rows, columns]
            head = self._model.lm_head if hasattr(self._model, "lm_head") else self._model.cls
            logits = head(hidden)
        else:
            logits = self._model(input_ids=inputs).logits[rows, columns]
        chosen = logits.float().log_softmax(-1)[np.arange(len(reads)), ids[columns]]
        np.add.at(log_probs, probes, chosen.cpu().numpy() / np.log(2))


def every_window_npmi(
    aligner: Aligner, scorer: Scorer, sentences: Sequence[Sentence]
) -> np.ndarray:
    """npmi of all spans of 2 to 6 words: by length, then in the order of the text."""
    alignment, npmi = aligner.align(sentences), Phraseness()
    sentence = np.repeat(np.arange(len(sentences)), [len(s.words) for s in sentences])
    requests = [
        (npmi.layout(length), np.flatnonzero(sentence[: 1 - length] == sentence[length - 1 :]))
        for length in range(2, MAX_WORDS + 1)
    ]
    wanted = np.concatenate([layout_probes(*request).ravel() for request in requests])
    probes = np.unique(wanted, return_counts=True)[0]  # sorts, which beats hashing
    known = KnownProbes(probes, scorer(alignment, probes))
    tables = [read_evidence(*request, alignment, known.__getitem__) for request in requests]
    return npmi.score(lambda *_: np.concatenate(tables), 2)


def timed[Result](work: Callable[[], Result]) -> tuple[Result, float]:
    """What `work` returns, and the seconds that it took."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


class PlainSpeed:
    """The plain baseline over every window, timed on a sample: a corpus would take it days.

    Its time goes with the pieces that it runs through the model, and those can be counted.
    """

    def __init__(self, model: str, device: torch.device, sample: Sequence[Sentence]) -> None:
        plain = Baseline(model, device)
        self._aligner = plain.aligner
        every_window_npmi(plain.aligner, plain.log_probs, [Sentence(["a", "b"], [True, False])])
        _, seconds = timed(lambda: every_window_npmi(plain.aligner, plain.log_probs, sample))
        self._seconds_per_piece = seconds / self._n_pieces(sample)

    def seconds(self, sentences: Sequence[Sentence]) -> float:
        return self._n_pieces(sentences) * self._seconds_per_piece

    def _n_pieces(self, sentences: Sequence[Sentence]) -> int:
        aligner, n_words = self._aligner, np.array([len(s.words) for s in sentences])
        alignment = aligner.align(sentences)
        sizes = (alignment.sentence_end - alignment.sentence_start)[np.cumsum(n_words) - 1]
        # Our engine crops long sentences, and the baseline is given the same advantage.
        sizes = np.minimum(sizes, CONTEXT_PIECES) + len(aligner.prefix) + len(aligner.suffix)
        n_windows = np.maximum(n_words[:, None] - np.arange(MAX_WORDS), 0).sum(axis=1)
        return int(n_windows @ sizes)
