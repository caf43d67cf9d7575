"""`kpx table`."""

from typing import Annotated

import typer

from kpx_spacy.cli.search_options import ResultsFolder


def table(
    folder: ResultsFolder,
    field: Annotated[
        str,
        typer.Option(help="A field of the documents. Dates give `year`.", show_default=False),
    ],
    list_name: Annotated[
        str | None, typer.Option("--list", help="The list to count. By default the phrases.")
    ] = None,
    top: Annotated[int | None, typer.Option(help="Rows of the list. Else all.")] = None,
    phrase: Annotated[
        list[str] | None, typer.Option(help="Count only this row or query. Repeatable.")
    ] = None,
    period: Annotated[
        str | None, typer.Option(help="For dates: decade, year (the default), month or day.")
    ] = None,
) -> None:
    """Print each phrase's frequency in each group of documents, with its rate and interval."""
    from kpx_spacy.corpus.results import Results
    from kpx_spacy.report.kwic_lines import print_tsv

    results = Results(folder)
    print_tsv(
        results.table_parts(field, list_name=list_name, top=top, phrases=phrase, period=period)
    )
