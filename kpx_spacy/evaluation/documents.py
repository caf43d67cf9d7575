"""How good the keyphrases of single documents are, given each document's gold phrases."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass

import numpy as np

from kpx_spacy.errors import KpxError, check_range
from kpx_spacy.evaluation.matching import Matcher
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

    def as_json(self) -> str:
        cuts = {
            "micro": [cut._asdict() for cut in self.micro.values()],
            "macro": [cut._asdict() for cut in self.macro.values()],
        }
        return json.dumps(asdict(self) | cuts, indent=2)

    def as_table(self) -> str:
        left_out = f", and {self.n_without_gold:,} left out for having no gold phrases"
        return "\n".join(
            [
                f"{counted(self.n_documents, 'document')}{left_out * bool(self.n_without_gold)}.",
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
    everything = [matcher.hits(*pair) for pair in zip(rankings, golds, strict=True)]
    documents = [hits for hits in everything if hits.n_gold]
    if not documents:
        raise KpxError("No document has gold phrases.")

    micro, macro = {}, {}
    for k in ks:
        check_range("A cut k", k, 1)
        counts = np.array([(hits[:k].sum(), len(hits[:k]), n_gold) for hits, n_gold in documents])
        micro[k] = Cut(k, *_scores(*counts.sum(axis=0)).tolist())
        macro[k] = Cut(k, *_scores(*counts.T).mean(axis=1).tolist())
    precisions = [summed_precision(is_hit) / n_gold for is_hit, n_gold in documents]
    n_without_gold = len(everything) - len(documents)
    return DocumentScores(len(documents), n_without_gold, micro, macro, float(np.mean(precisions)))


def _scores(n_hits: np.ndarray, n_made: np.ndarray, n_gold: np.ndarray) -> np.ndarray:
    """Precision, recall and F1."""
    return n_hits / np.array([np.maximum(n_made, 1), n_gold, (n_made + n_gold) / 2])
