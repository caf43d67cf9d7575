"""`kpx export`."""

from pathlib import Path
from typing import Annotated

import typer

from kpx_spacy.cli.search_options import ResultsFolder


def export(
    folder: ResultsFolder,
    out: Annotated[Path, typer.Option(help="The file to write.", show_default=False)],
    format: Annotated[
        str | None,
        typer.Option(help="xlsx, csv, tsv, tbx, html or span-ruler (.jsonl). Follows the suffix."),
    ] = None,
    lists: Annotated[
        str | None, typer.Option(help="The lists to export, such as phrases,patterns. Else all.")
    ] = None,
    top: Annotated[int | None, typer.Option(help="Rows of each list. Else all.")] = None,
    accepted: Annotated[
        bool, typer.Option("--accepted", help="A glossary of the rows that decisions.tsv accepts.")
    ] = False,
) -> None:
    """Save the lists as a workbook, a glossary, span_ruler patterns, or a page to publish."""
    from kpx_spacy.corpus.results import Results
    from kpx_spacy.report import exports

    names = [name.strip() for name in lists.split(",")] if lists else None
    exports.export(Results(folder), out, format, lists=names, top=top, accepted=accepted)
