"""Reading and changing the decisions on a run's rows."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

from kpx_spacy.corpus.results import Results
from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.readers.decisions import read_decisions
from kpx_spacy.report.decisions.matching import RowFinder
from kpx_spacy.report.methods import without_folders
from kpx_spacy.settings import LISTS
from kpx_spacy.store.decisions import VERDICTS, Decision, DecisionsFile, DecisionTable


class Verdict(NamedTuple):
    """What the file says of one row. Without a `rank`, the run has no row for the phrase."""

    list: str
    phrase: str
    rank: int | None
    decision: str
    note: str


_Target = tuple[str, str, int | None]
"""A verdict's list, phrase and rank."""


class Decisions:
    """The file is read afresh for each call, since other programs change it too."""

    def __init__(self, results: Results) -> None:
        self.file = DecisionsFile(results.out)
        self._finders = {name: RowFinder(results, name) for name in results.run["lists"]}

    def read(self) -> tuple[list[Verdict], list[Decision]]:
        """The verdicts, and the saved changes that have since been undone in the file."""
        table = read_decisions(self.file.path)
        lines = defaultdict(list)
        for line, target in zip(table.lines, self._targets(table.lines), strict=True):
            lines[target].append(line)
        verdicts = [_verdict(target, own) for target, own in lines.items()]
        return [v for v in verdicts if v.decision or v.note], self.file.undone(table)

    def describe(self) -> dict[str, Any]:
        """The same as plain data, or else the `problem` with the file."""
        try:
            verdicts, undone = self.read()
        except KpxError as error:
            return {"verdicts": [], "undone": [], "problem": without_folders(str(error))}
        return {
            "verdicts": [verdict._asdict() for verdict in verdicts],
            "undone": [line._asdict() for line in undone],
            "problem": None,
        }

    def change(
        self,
        name: str,
        phrase: str,
        *,
        decision: str | None = None,
        note: str | None = None,
        note_seen: str = "",
    ) -> None:
        """Set a row's decision, its note, or both. "" clears one.

        note_seen: The note that `note` is meant to replace. Any other is kept beside it.
        """
        if name:
            check_choice("list", name, LISTS)
        if decision:
            check_choice("decision", decision, VERDICTS)
        if not phrase.strip():
            raise KpxError("A decision needs a phrase.")
        with self.file.editing():
            table = read_decisions(self.file.path)
            lines = [*table.lines, Decision(name, phrase)]
            targets = self._targets(lines)
            own = [place for place, target in enumerate(targets) if target == targets[-1]]
            if note is not None:
                note = note.replace("\t", " ").strip()
                current = _verdict(targets[-1], [lines[place] for place in own]).note
                note = _merged(current, note, note_seen)
            # The new line is for a row that has none, and else stays empty.
            for place in own[:-1] or own:
                if decision is not None:
                    lines[place] = lines[place]._replace(decision=decision)
                if note is not None:
                    lines[place] = lines[place]._replace(note=note if place == own[0] else "")
            kept = [line for n, line in enumerate(lines) if n not in own or _says_anything(line)]
            self.file.replace(table, replace(table, lines=kept))

    def settle_undone(self, *, restore: bool) -> None:
        """Write the undone changes into the file again, or forget them."""
        with self.file.editing():
            table = read_decisions(self.file.path)
            undone = self.file.undone(table)
            if restore:
                self.file.replace(table, _with(table, undone))
            else:
                self.file.forget(undone)

    def _targets(self, lines: list[Decision]) -> list[_Target]:
        """A line that names no list means the first list that has the phrase."""
        rows = {
            name: finder.find(line.phrase for line in lines if line.list in ("", name))
            for name, finder in self._finders.items()
        }

        def target(line: Decision) -> _Target:
            for name, found in rows.items():
                if line.list in ("", name) and (row := found[line.phrase]):
                    return name, row.phrase, row.rank
            return line.list, line.phrase, None

        return list(map(target, lines))


def _verdict(target: _Target, lines: list[Decision]) -> Verdict:
    """Of several lines for one row, the last one in the row's own spelling decides."""
    decided = sorted((line for line in lines if line.decision), key=lambda d: d.phrase == target[1])
    decision = decided[-1].decision if decided else ""
    return Verdict(*target, decision, _joined([line.note for line in lines]))


def _merged(current: str, note: str, seen: str) -> str:
    """One may be the other half typed. Else both stay, unless the writer saw the current one."""
    if current == seen.strip() or note.startswith(current):
        return note
    return current if note in current else _joined([current, note])


def _joined(notes: list[str]) -> str:
    return " / ".join(dict.fromkeys(filter(None, notes)))


def _says_anything(line: Decision) -> bool:
    return any([line.decision, line.note, *line.others])


def _with(table: DecisionTable, changes: list[Decision]) -> DecisionTable:
    changed, present = {change[:2]: change for change in changes}, table.states()
    lines = [changed.get(line[:2], line)._replace(others=line.others) for line in table.lines]
    return replace(table, lines=lines + [line for line in changes if line[:2] not in present])
