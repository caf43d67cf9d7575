"""The rows that an export holds."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from kpx_spacy.corpus.results import Results
from kpx_spacy.errors import KpxError, check_choice, check_range
from kpx_spacy.report.decisions import Decisions, Verdict
from kpx_spacy.settings import LISTS
from kpx_spacy.wording import counted, listed

_PHRASES_NAMED = 5

log = logging.getLogger(__name__)


@dataclass
class Chosen:
    """The `top` rows of some `lists`, or of those rows in them that the user has `accepted`."""

    results: Results
    lists: Sequence[str] | None = None
    top: int | None = None
    accepted: bool = False

    def __post_init__(self) -> None:
        self.lists = [self.lists] if isinstance(self.lists, str) else self.lists
        for name in self.lists or ():
            check_choice("list", name, LISTS)
        if self.top is not None:
            check_range("top", self.top, 1)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Accepted rows have their `note`."""
        if not self.accepted:
            return self.results.tables(self.lists, self.top)
        tables = {}
        for name in self.results.run["lists"]:
            if notes := {v.rank: v.note for v in self._verdicts if v.list == name and v.rank}:
                wanted = [("rank", "in", sorted(notes)[: self.top])]
                table = pd.read_parquet(self.results.table_file(name), filters=wanted)
                tables[name] = table.assign(note=table["rank"].map(notes))
        return tables

    @cached_property
    def unlisted(self) -> list[Verdict]:
        """Accepted phrases that this run has no row for."""
        unlisted = [v for v in self._verdicts if v.rank is None] if self.accepted else []
        if unlisted:
            log.warning(
                "This run has no row for %s, which the export holds all the same: %s.",
                counted(len(unlisted), "accepted phrase"),
                _some([verdict.phrase for verdict in unlisted]),
            )
        return unlisted

    @cached_property
    def _verdicts(self) -> list[Verdict]:
        decisions = Decisions(self.results)
        verdicts, undone = decisions.read()
        if undone:
            log.warning(
                "%s no longer has what was saved for %s. If a spreadsheet wrote over that, "
                "`kpx explore` restores it.",
                decisions.file.path,
                _some([line.phrase for line in undone]),
            )
        verdicts = [v for v in verdicts if not self.lists or v.list in self.lists]
        if not (accepted := [v for v in verdicts if v.decision == "accept"]):
            raise KpxError(
                f"{decisions.file.path} accepts no row{' of these lists' if self.lists else ''}. "
                "Accept some in `kpx explore`, or write that file with the columns list, phrase, "
                "decision and note."
            )
        return accepted


def _some(phrases: list[str]) -> str:
    named, n_more = list(map(repr, phrases[:_PHRASES_NAMED])), len(phrases) - _PHRASES_NAMED
    return listed([*named, f"{n_more:,} more"] if n_more > 0 else named)
