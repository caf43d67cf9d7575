"""`kpx kwic`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

ResultsFolder = Annotated[
    Path, typer.Argument(help="A folder that `kpx rank` wrote.", metavar="DIR", show_default=False)
]
# A phrase may start with a hyphen.
KWIC_CONTEXT = {"ignore_unknown_options": True}


def kwic(
    folder: ResultsFolder,
    phrase: Annotated[
        str, typer.Argument(help="A row of a list, or any words. _ is any one word.")
    ],
    by: Annotated[
        str | None, typer.Option(help="form or lemma. By default a row is matched as it is listed.")
    ] = None,
    gap: Annotated[
        int, typer.Option(help="Other words that may stand between any two of the phrase.")
    ] = 0,
    list_name: Annotated[
        str | None, typer.Option("--list", help="The list to take the row from.")
    ] = None,
    rank: Annotated[
        int | None, typer.Option(help="The row's rank, where two are written alike.")
    ] = None,
    width: Annotated[int, typer.Option(help="Characters of context on each side.")] = 60,
) -> None:
    """Print a phrase's concordance lines: document, left context, match and right context."""
    from kpx_spacy.corpus.results import Results
    from kpx_spacy.corpus.search.concordance import concordance
    from kpx_spacy.report.kwic_lines import print_lines

    results = Results(folder)
    find = results.finder(phrase, by=by, gap=gap, list_name=list_name, rank=rank)
    if not print_lines(concordance(results.corpus, find, width)):
        print(f"{phrase!r} does not occur in the corpus.", file=sys.stderr)
