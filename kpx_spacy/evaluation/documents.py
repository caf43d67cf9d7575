"""How good the keyphrases of single documents are, given each document's gold phrases."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from kpx_spacy.errors import KpxError, check_range
from kpx_spacy.evaluation.matching import Hits, Matcher
from kpx_spacy.evaluation.ranked import CUT_HEADER, Cut, summed_precision
from kpx_spacy.wording import counted

DEFAULT_CUTS = (5, 10, 15)


@dataclass(frozen=True)
class DocumentScores:
    """Precision counts only the predictions made, as published keyphrase scores do."""

    n_documents: int
    n_without_gold: int  # these are left out of every score
    micro: dict[int, Cut]  # from the counts of all documents together
    macro: dict[int, Cut]  # the means of the documents' own scores
    mean_average_precision: float

    @classmethod
    def of(cls, everything: list[Hits], ks: Iterable[int]) -> Self:
        documents = [hits for hits in everything if hits.n_gold]
        if not documents:
            raise KpxError("No document has gold phrases.")
        micro, macro = {}, {}
        for k in ks:
            counts = counts_at(documents, k)
            micro[k] = Cut(k, *_scores(*counts.sum(axis=0)).tolist())
            macro[k] = Cut(k, *_scores(*counts.T).mean(axis=1).tolist())
        precisions = [summed_precision(is_hit) / n_gold for is_hit, n_gold in documents]
        n_without_gold = len(everything) - len(documents)
        return cls(len(documents), n_without_gold, micro, macro, float(np.mean(precisions)))

    def as_dict(self) -> dict[str, Any]:
        cuts = {
            "micro": [cut._asdict() for cut in self.micro.values()],
            "macro": [cut._asdict() for cut in self.macro.values()],
        }
        return asdict(self) | cuts

    def as_json(self) -> str:
        return json.dumps(self.as_dict(), indent=2)

    def describe_documents(self) -> str:
        left_out = f", and {self.n_without_gold:,} left out for having no gold phrases"
        return f"{counted(self.n_documents, 'document')}{left_out * bool(self.n_without_gold)}."

    def as_table(self) -> str:
        return "\n".join(
            [
                self.describe_documents(),
                CUT_HEADER,
                *(f"{cut.as_row()}  micro" for cut in self.micro.values()),
                *(f"{cut.as_row()}  macro" for cut in self.macro.values()),
                f"Mean average precision: {self.mean_average_precision:.4f}",
            ]
        )


def evaluate_documents(
    rankings: Iterable[Iterable[str]],
    golds: Iterable[Iterable[str]],
    *,
    ks: Iterable[int] = DEFAULT_CUTS,
    match: str = "stemmed",
    lang: str | None = "en",
) -> DocumentScores:
    """Score each document's phrases, best first. One that repeats an earlier one is skipped."""
    matcher = Matcher(match, lang)
    return DocumentScores.of(list(map(matcher.hits, rankings, golds, strict=True)), ks)


def counts_at(documents: list[Hits], k: int) -> np.ndarray:
    """For each document with gold phrases: its hits, its predictions and its gold phrases."""
    check_range("A cut k", k, 1)
    return np.array([(hits[:k].sum(), len(hits[:k]), n) for hits, n in documents if n])


def _scores(n_hits: np.ndarray, n_made: np.ndarray, n_gold: np.ndarray) -> np.ndarray:
    """Precision, recall and F1."""
    return n_hits / np.array([np.maximum(n_made, 1), n_gold, (n_made + n_gold) / 2])
