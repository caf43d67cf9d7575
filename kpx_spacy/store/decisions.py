"""`decisions.tsv`: the rows that the user has accepted, rejected or annotated.

The file is the user's, and no run touches it. `readers/decisions.py` reads it.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from kpx_spacy.errors import KpxError
from kpx_spacy.files import check_writable, remove_drafts, written_whole
from kpx_spacy.store.layout import DECISIONS, DECISIONS_LOCK, SAVED_DECISIONS, STORE
from kpx_spacy.store.tsv import write_cells

COLUMNS = ("list", "phrase", "decision", "note")
VERDICTS = ("accept", "reject")


class Decision(NamedTuple):
    """A line of the file. `others` are its cells in columns that the user added."""

    list: str
    phrase: str
    decision: str = ""
    note: str = ""
    others: tuple[str, ...] = ()


@dataclass
class DecisionTable:
    lines: list[Decision] = field(default_factory=list)
    other_columns: list[str] = field(default_factory=list)
    title_rows: list[list[str]] = field(default_factory=list)

    def states(self) -> dict[tuple[str, str], list[str]]:
        return {(line.list, line.phrase): [line.decision, line.note] for line in self.lines}


class DecisionsFile:
    """The file, and the store's record of the changes that we have saved into it.

    A program that had the file open meanwhile writes its old contents back. The record shows that.
    """

    def __init__(self, out: Path) -> None:
        self.path = out / DECISIONS
        self._record = out / STORE / SAVED_DECISIONS

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Other threads and processes wait, so read the file afresh in here."""
        check_writable(self.path)
        with FileLock(self._record.with_name(DECISIONS_LOCK)):
            remove_drafts(self.path.parent, f".{DECISIONS}")
            yield

    def replace(self, old: DecisionTable, new: DecisionTable) -> None:
        rows = [*new.title_rows, [*COLUMNS, *new.other_columns]]
        rows += [[*cells, *others] for *cells, others in new.lines]
        try:
            with written_whole(self.path.resolve()) as draft:
                write_cells(rows, draft)
        except OSError as error:
            raise KpxError(
                f"Cannot write {DECISIONS} ({error.strerror}). Close it if Excel has it open."
            ) from None
        saved, before, after = self._saved(), old.states(), new.states()
        for key in before | after:
            was, now = before.get(key, ["", ""]), after.get(key, ["", ""])
            if was != now:
                earlier = [state for state in saved.get(key, []) if state not in (was, now)]
                saved[key] = [*earlier, was, now]
        self._keep(saved)

    def undone(self, table: DecisionTable) -> list[Decision]:
        """What we saved, where the file has since gone back to a state from before."""
        states = table.states()
        return [
            Decision(*key, *latest)
            for key, (*earlier, latest) in self._saved().items()
            if any(latest) and states.get(key, ["", ""]) in [["", ""], *earlier]
        ]

    def forget(self, lines: list[Decision]) -> None:
        keys = {(line.list, line.phrase) for line in lines}
        self._keep({key: states for key, states in self._saved().items() if key not in keys})

    def _saved(self) -> dict[tuple[str, str], list[Any]]:
        """For each list and phrase, the [decision, note] that it has had. The latest is last."""
        try:
            entries = json.loads(self._record.read_bytes())
        except FileNotFoundError, ValueError:
            return {}
        return {(entry["list"], entry["phrase"]): entry["states"] for entry in entries}

    def _keep(self, saved: dict[tuple[str, str], list[Any]]) -> None:
        entries = [
            {"list": name, "phrase": phrase, "states": states}
            for (name, phrase), states in saved.items()
        ]
        with written_whole(self._record) as draft:
            draft.write_text(json.dumps(entries), encoding="utf-8")
