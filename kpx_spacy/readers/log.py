"""An account of everything that a pass over a corpus did not take as text."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from kpx_spacy.wording import counted


class Omission(NamedTuple):
    """A record or file that was not read. `line` is a spreadsheet's row, or None for a file."""

    file: str
    line: int | None
    reason: str

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.reason}"


@dataclass
class ReadingLog:
    skipped: list[Omission] = field(default_factory=list)  # broken
    passed_over: list[Omission] = field(default_factory=list)  # no part of the corpus
    left_out: Counter[str] = field(default_factory=Counter)
    # What the reader decided for the user, with the number of files that it holds for.
    choices: Counter[str] = field(default_factory=Counter)

    def add(self, other: ReadingLog) -> None:
        self.skipped += other.skipped
        self.passed_over += other.passed_over
        self.left_out.update(other.left_out)
        self.choices.update(other.choices)

    def lines(self, limit: int | None = 20) -> list[str]:
        """The account in words, with at most `limit` entries in each list."""
        lines = [f"{choice} ({counted(n, 'file')})." for choice, n in self.choices.items()]
        if left_out := (+self.left_out).most_common():
            counts = ", ".join(f"{kind} ({n:,})" for kind, n in left_out)
            lines.append(f"Left out of the text: {counts}.")
        lines += _listing("Passed over", "file", self.passed_over, limit)
        lines += _listing("Skipped", "broken record", self.skipped, limit)
        return lines


def _listing(verb: str, noun: str, entries: list[Omission], limit: int | None) -> list[str]:
    if not entries:
        return []
    shown = [f"  {entry}" for entry in entries[:limit]]
    rest = [f"  and {len(entries) - len(shown):,} more"] if len(shown) < len(entries) else []
    return [f"{verb} {counted(len(entries), noun)}:", *shown, *rest]
