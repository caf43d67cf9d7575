"""The result of comparing keyphrase methods, as numbers, as a table and as JSON."""

import json
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from kpx_spacy.evaluation.bootstrap import paired_intervals
from kpx_spacy.evaluation.documents import DocumentScores, counts_at
from kpx_spacy.evaluation.matching import Hits


@dataclass(frozen=True)
class MethodScores:
    """The intervals and the lead are those of micro F1 at the comparison's `cut`."""

    scores: DocumentScores
    interval: tuple[float, float]
    lead: float  # over the baseline
    lead_interval: tuple[float, float]
    documents_per_second: float


@dataclass(frozen=True)
class Comparison:
    methods: dict[str, MethodScores]  # best first
    baseline: str
    cut: int

    @classmethod
    def of(cls, hits: dict[str, list[Hits]], seconds: dict[str, float], ks: list[int]) -> Self:
        """The first method is the baseline, and the middle one of `ks` the cut."""
        baseline, cut = next(iter(hits)), ks[len(ks) // 2]
        scores = {name: DocumentScores.of(own, ks) for name, own in hits.items()}
        f1 = {name: own.micro[cut].f1 for name, own in scores.items()}
        counts = np.stack([counts_at(own, cut) for own in hits.values()], axis=1)
        intervals, leads = (map(tuple, bounds.tolist()) for bounds in paired_intervals(counts))
        rows = {
            name: MethodScores(
                scores[name], interval, f1[name] - f1[baseline], lead, len(own) / seconds[name]
            )
            for (name, own), interval, lead in zip(hits.items(), intervals, leads, strict=True)
        }
        return cls({name: rows[name] for name in sorted(rows, key=lambda n: -f1[n])}, baseline, cut)

    def as_json(self) -> str:
        methods = {
            name: asdict(row) | {"scores": row.scores.as_dict()}
            for name, row in self.methods.items()
        }
        return json.dumps(
            {"baseline": self.baseline, "cut": self.cut, "methods": methods}, indent=2
        )

    def as_table(self) -> str:
        """In Markdown, which also lines up in a terminal."""
        scores = self.methods[self.baseline].scores
        header = ["Method", *(f"F1@{k}" for k in scores.micro), "MAP", f"F1@{self.cut} interval"]
        rows = [[*header, "Lead", "Lead interval", "Documents/s"], *map(self._cells, self.methods)]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        rows.insert(1, ["-" * first, *(":".rjust(width, "-") for width in widths)])
        padded = (
            [name.ljust(first), *map(str.rjust, rest, widths, strict=True)] for name, *rest in rows
        )
        return "\n".join(
            [
                scores.describe_documents(),
                f"Micro scores in percent, with 95% intervals. Lead: F1@{self.cut} over "
                f"{self.baseline}.\n",
                *(f"| {' | '.join(cells)} |" for cells in padded),
            ]
        )

    def _cells(self, name: str) -> list[str]:
        row = self.methods[name]
        values = [*(cut.f1 for cut in row.scores.micro.values()), row.scores.mean_average_precision]
        lead = [f"{100 * row.lead:+.1f}", " to ".join(f"{100 * x:+.1f}" for x in row.lead_interval)]
        speed = row.documents_per_second
        return [
            name,
            *(f"{100 * value:.1f}" for value in values),
            " to ".join(f"{100 * bound:.1f}" for bound in row.interval),
            *(["", ""] if name == self.baseline else lead),
            f"{speed:,.0f}" if speed >= 10 else f"{speed:.2g}",
        ]
