"""Where a head's word vectors come from: the shared frozen model, or a layer that learns."""

from collections.abc import Callable
from statistics import correlation

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model, to_numpy

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.engine import Engine
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.tagger.features import Reading
from kpx_spacy.tagger.rows import Rows
from kpx_spacy.text.words import Sentence

_PROBE = Sentence(["By", "and", "large", "they", "gave", "up"], [True] * 6)
_FINGERPRINT_SIZE = 64
# Rounding to bf16 stays far above this, and another model far below.
_SAME_MODEL = 0.99


def probe_encoder(engine: Engine, reading: Reading) -> tuple[int, list[float]]:
    """The width of a frozen encoder's vectors, and some values that tell it from other models."""
    vectors = reading(engine, engine.aligner.align([_PROBE]))
    return vectors.shape[1], vectors[:, -_FINGERPRINT_SIZE:].astype(float).round(3).ravel().tolist()


def is_same_encoder(fingerprint: list[float], other: list[float]) -> bool:
    return len(fingerprint) == len(other) and correlation(fingerprint, other) > _SAME_MODEL


class LearntVectors:
    """A `tok2vec` layer's vectors for the words of a batch, and the gradient that they gather."""

    def __init__(self, tok2vec: Model, batch: DocBatch, is_train: bool) -> None:
        if not is_train:
            _check_listeners(tok2vec, batch)
        self._batch, self._ops = batch, tok2vec.ops
        self._outputs, self._backprop = tok2vec(list(batch.docs), is_train)
        pairs = zip(self._outputs, batch.words, strict=True)
        parts = [to_numpy(output)[words.token] for output, words in pairs if len(words)]
        self._vectors = np.concatenate(parts)
        self._gradient = np.zeros_like(self._vectors) if is_train else self._vectors[:0]

    def __call__(self, rows: Rows) -> np.ndarray:
        return self._vectors[rows.word]

    def gather(self, rows: Rows, gradient: np.ndarray) -> None:
        for part, start in zip(rows.slices, rows.bounds, strict=False):
            self._gradient[part] += gradient[start : start + part.stop - part.start]

    def backprop(self) -> None:
        by_doc = np.split(self._gradient, self._batch.doc_bounds[1:-1])
        gradients = [np.zeros(output.shape, dtype=np.float32) for output in self._outputs]
        for gradient, words, own in zip(gradients, self._batch.words, by_doc, strict=True):
            if len(words):
                np.add.at(gradient, words.token, own)
        self._backprop([self._ops.xp.asarray(gradient) for gradient in gradients])


def _check_listeners(tok2vec: Model, batch: DocBatch) -> None:
    """A listener that finds nothing on a Doc supplies zeros, and the head would tag by chance."""
    if _listeners(tok2vec) and any(len(doc) and doc._.trf_data is None for doc in batch.docs):
        raise KpxError(
            "The tagger listens to a transformer component, but doc._.trf_data is missing. Keep "
            "that component enabled, and before the tagger in the pipeline."
        )


def _listeners(tok2vec: Model) -> list[Model]:
    return [node for node in tok2vec.walk() if node.name == "transformer-listener"]


def initialised_width(tok2vec: Model, docs: list[Doc]) -> int:
    if not all(listener.has_dim("nO") for listener in _listeners(tok2vec)):
        raise KpxError(
            "The tagger listens to a transformer component that has no model. Put one before the "
            "tagger. spaCy does not initialise a frozen one, so take that from a `source`."
        )
    tok2vec.initialize(X=docs)
    # The layers of spacy-transformers state their width only further in.
    return next(node.get_dim("nO") for node in tok2vec.walk() if node.has_dim("nO"))


Vectors = Callable[[Rows], np.ndarray]
