"""The top of each list, for the screen."""

from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from kpx_spacy.corpus.results import Results
from kpx_spacy.report.controls import without_controls
from kpx_spacy.report.methods import quoted_share
from kpx_spacy.settings import LISTS
from kpx_spacy.store import layout

_NUMBERS = {"score": "{:.3f}", "frequency": "{:,}", "documents": "{:,}"}


def print_summary(results: Results, top: int) -> None:
    # Markup off: brackets in the user's text are text.
    console = Console(markup=False, highlight=False, emoji=False)
    for name, model in results.run["models"].items():
        path = "fast" if model["tuned_path"] else "general"
        precision = model["precision"] + " and int8" * model.get("screened_in_int8", False)
        details = f"{precision} on {model['device']}, {path} path"
        console.print(f"Model: {name} ({details})", soft_wrap=True)
    # The first list comes last, so that it is what stays on the screen.
    for name, method in reversed(results.run["lists"].items()):
        if not method["rows"]:
            console.print(f"\nNo {LISTS[name].title.lower()}. {method['why_empty']}")
            continue
        measure = method.get("rank_by", method["measure"])
        least = f"minimum count {method['min_count']}, " if method["min_count"] else ""
        console.print(
            f"\n{LISTS[name].title}: {method['rows']:,} by {measure}, "
            f"{least}in {layout.table_file(results.out, name)}",
            style="bold",
            soft_wrap=True,
        )
        table = Table(box=None, pad_edge=False)
        for column in ("rank", "phrase", *_NUMBERS):
            table.add_column(column, justify="left" if column == "phrase" else "right")
        for row in results.table(name, top).to_dict("records"):
            numbers = (form.format(row[column]) for column, form in _NUMBERS.items())
            table.add_row(str(row["rank"]), Text(without_controls(row["phrase"])), *numbers)
        if top:
            console.print(table)
    console.print(
        f"\nThe report, {layout.report_file(results.out)}, holds {quoted_share(results.run)}.\n"
        f"For a page to publish, without running text: kpx export {_argument(results.out)} "
        "--out lists.html",
        soft_wrap=True,
    )


def _argument(path: Path) -> str:
    """Double quotes are the ones that every system's shell knows."""
    return f'"{path}"' if " " in str(path) else str(path)
