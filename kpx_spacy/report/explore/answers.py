"""One run, as the page sees it."""

import hashlib
import tempfile
from pathlib import Path
from typing import Any

from kpx_spacy.corpus.results import Results
from kpx_spacy.report.decisions import Decisions
from kpx_spacy.report.explore import questions
from kpx_spacy.report.page import render
from kpx_spacy.report.page.data import MAX_ROWS, page_data
from kpx_spacy.report.page.lines import CONTEXT_CHARACTERS, short_metadata
from kpx_spacy.report.page.tallies import fields_for_figures


class ServedRun:
    def __init__(self, results: Results) -> None:
        self._results, self._decisions = results, Decisions(results)
        self.name: str = results.run["folder"]
        results.prepare_search()
        data = page_data(results, results.tables(top=MAX_ROWS), with_text=False, is_served=True)
        server = {
            "run": self.name,
            # The browser keeps unsaved decisions under it.
            "folder": hashlib.sha256(bytes(results.out.resolve())).hexdigest()[:16],
            "fields": fields_for_figures(results),
            "hasLemmas": results.corpus.lexicon.knows_lemmas,
        }
        # The page asks for them.
        decisions: dict[str, Any] = {"verdicts": [], "undone": [], "problem": None}
        self.page = render(
            results, data | {"server": server, "hasText": True, "decisions": decisions}
        )

    def lines(self, asked: questions.Lines) -> dict[str, Any]:
        answer = self._results.lines(**asked.model_dump(), width=CONTEXT_CHARACTERS)
        return answer | {"lines": list(map(_as_on_the_page, answer["lines"]))}

    def collocates(self, asked: questions.Collocates) -> str:
        return self._results.collocates(**asked.model_dump()).to_json(orient="records")

    def table(self, asked: questions.Table) -> str:
        rows: dict[str, Any] = {"ranks": [asked.rank]} if asked.rank else {"phrases": asked.phrase}
        table = self._results.table_by(
            asked.field, list_name=asked.list_name, period=asked.period, **rows
        )
        return table.to_json(orient="records")

    def slots(self, asked: questions.Slots) -> list[dict[str, Any]]:
        return [slot.describe() for slot in self._results.slots(**asked.model_dump())]

    def decisions(self, asked: questions.Changes) -> dict[str, Any]:
        for change in asked.changes:
            self._decisions.change(
                change.list,
                change.phrase,
                decision=change.decision,
                note=change.note,
                note_seen=change.seen.note,
            )
        if asked.undone:
            self._decisions.settle_undone(restore=asked.undone == "restore")
        return self._decisions.describe()

    def glossary(self, asked: questions.Glossary) -> bytes:
        from kpx_spacy.report.exports import export  # It loads spaCy.

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"glossary.{asked.format}"
            export(self._results, path, accepted=True)
            return path.read_bytes()


def _as_on_the_page(line: dict[str, Any]) -> dict[str, Any]:
    return {
        "before": line["left"] + " " * line["space_before"],
        "parts": line["parts"],
        "after": " " * line["space_after"] + line["right"],
        "document": line["document"],
        "metadata": short_metadata(line["meta"]),
        "repeat": bool(line["repeat"]),
    }
