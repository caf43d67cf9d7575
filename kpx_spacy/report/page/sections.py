"""The corpus cut into a few sections, which are the bars of a dispersion chart."""

from itertools import pairwise
from typing import Any

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus

_MOST_SECTIONS = 40


class Sections:
    """A section is a part (a document, or a value of `field`), or some neighbouring parts if
    there are many. A corpus of one part is cut into stretches of equal length."""

    def __init__(self, corpus: StoredCorpus, field: str | None) -> None:
        part = np.arange(len(corpus.document_words))
        if field is not None:
            codes, values = corpus.field_codes(field)
            in_order, place = np.unique(np.array(values, dtype=object), return_inverse=True)
            part = place[codes]
        sizes = np.bincount(part, corpus.document_words).astype(np.int64)
        self._n_words, self._words_seen = int(sizes.sum()), 0
        self._of_document: np.ndarray | None = None
        if np.count_nonzero(sizes) == 1:
            n = min(_MOST_SECTIONS, self._n_words)
            bounds = -(-np.arange(n + 1) * self._n_words // n)
            self._unit, self._words = "position in the text", np.diff(bounds)
            self._labels = [f"words {a + 1:,} to {b:,}" for a, b in pairwise(bounds)]
            self._ends = ["start", "end"]
            return
        section = np.arange(len(sizes))
        if len(sizes) > _MOST_SECTIONS:
            place = running_total(sizes)[:-1] * _MOST_SECTIONS // (self._n_words + 1)
            section = np.unique(place, return_inverse=True)[1]
        self._unit, self._of_document = field or "document", section[part]
        self._unit += ", in groups" if len(sizes) > _MOST_SECTIONS else ""
        self._words = np.bincount(section, sizes).astype(np.int64)
        bounds = running_total(np.bincount(section))
        ends = np.stack([bounds[:-1], bounds[1:] - 1], axis=1).ravel()
        names = corpus.look_up(ends)["id"].to_numpy() if field is None else in_order[ends]
        self._ends = [_span(name, name) for name in names[[0, -1]]]
        self._labels = list(map(_span, names[::2], names[1::2], strict=True))

    def __len__(self) -> int:
        return len(self._labels)

    def of_tokens(self, shard: Shard) -> np.ndarray:
        """Each token's section. Shards must come in order."""
        if self._of_document is not None:
            return self._of_document[shard.document]
        before = self._words_seen + running_total(~shard.is_punct)
        self._words_seen = before[-1]
        return np.minimum(before[:-1] * len(self) // self._n_words, len(self) - 1)

    def describe(self) -> dict[str, Any]:
        words = self._words.tolist()
        return {"unit": self._unit, "labels": self._labels, "ends": self._ends, "words": words}


def _span(first: str, last: str) -> str:
    ends = (str(name) or "(none)" for name in (first, last))
    return " to ".join(dict.fromkeys(ends))
