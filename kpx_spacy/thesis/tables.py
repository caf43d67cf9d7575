"""Which rankings each of the thesis's tables shows, and how many rows of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd

from kpx_spacy.mlm.evidence import Phraseness
from kpx_spacy.thesis.experiment import Experiment

Ranking = Callable[[Experiment], pd.DataFrame]

_LEADING_COLUMNS = ["ranking", "rank", "phrase", "score"]


@dataclass(frozen=True)
class Table:
    """Rankings that the thesis prints side by side, by their label."""

    rows: int
    rankings: dict[str, Ranking]
    on_ideal_sample: bool = False

    def make(self, experiment: Experiment, rows: int | None) -> pd.DataFrame:
        parts = [
            experiment.best(ranking(experiment), rows or self.rows).assign(ranking=label)
            for label, ranking in self.rankings.items()
        ]
        table = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
        if "contexts" in table:
            table["contexts"] = table["contexts"].astype("Int64")
        return table[[*_LEADING_COLUMNS, *table.columns.drop(_LEADING_COLUMNS)]]


def _adaptation(kind: str, words: int) -> Table:
    ranking = partial(Experiment.adaptation, kind=kind, words=words)
    return Table(15, {f"{words}-grams, {kind}": ranking}, on_ideal_sample=kind == "ideal")


def _original(words: int) -> Table:
    return Table(15, {f"{words}-grams, original": partial(Experiment.original, words=words)})


def _variants(words: int, *variants: Phraseness) -> Table:
    rankings: dict[str, Ranking] = {
        _label(words, variant): partial(Experiment.boundary, phraseness=variant, words=words)
        for variant in variants
    }
    return Table(20, rankings)


def _directions(words: int, measure: str) -> Table:
    return _variants(words, Phraseness(measure, "left_to_right"), Phraseness(measure))


def _frequent(rows: int, *lengths: int, names: bool) -> Table:
    bonus = Phraseness(subphrases="bonus")
    ranking = partial(Experiment.boundary, phraseness=bonus, min_count=5, names=names)
    return Table(rows, {_label(words, bonus): partial(ranking, words=words) for words in lengths})


def _label(words: int, variant: Phraseness) -> str:
    parts = [f"{words}-grams", variant.measure, variant.direction, variant.subphrases]
    return ", ".join(part for part in parts if part != "none")


TABLES = {
    "5.3": _adaptation("ideal", 2),
    "5.4": _adaptation("ideal", 3),
    "5.5": _adaptation("ideal", 6),
    "5.6": _adaptation("simplified", 2),
    "5.7": _adaptation("simplified", 3),
    "5.8": _adaptation("simplified", 6),
    "5.9": _original(2),
    "5.10": _original(3),
    "5.11": _original(6),
    "5.12": Table(
        30,
        {
            "words, informativeness": Experiment.word_informativeness,
            "words, llr": Experiment.word_log_likelihood,
        },
    ),
    "5.14": _directions(2, "npmi"),
    "5.15": _directions(3, "npmi"),
    "5.16": _directions(4, "npmi"),
    "5.17": _directions(3, "pkl"),
    "5.18": _variants(4, Phraseness(subphrases="bonus"), Phraseness(subphrases="malus")),
    "5.19": _frequent(20, 3, 4, names=True),
    "5.20": _frequent(30, 2, 3, 4, names=False),
    "5.21": _frequent(30, 5, 6, names=False),
}

# Table 5.13 holds no data. It explains the labels of the tables after it.
LEGEND_NUMBER = "5.13"
LEGEND = {
    "pkl": "cond * log2(cond / prior)",
    "npmi": "log2(cond / prior) / max(-log2(prior), -log2(cond))",
    "left_to_right": "cond: p(t1) with t1..t(n-1) masked; prior: p(t1) with t1..tn masked",
    "right_to_left": "cond: p(tn) with t2..tn masked; prior: p(tn) with t1..tn masked",
    "both": "the mean of the scores in the two directions",
    "bonus": "the score plus the mean score of the proper subphrases of two or more words",
    "malus": "the score minus that mean",
}
