"""`kpx kwic`."""

import sys
from typing import Annotated

import typer

from kpx_spacy.cli import search_options as search


def kwic(
    folder: search.ResultsFolder,
    phrase: search.Phrase,
    by: search.By = None,
    gap: search.Gap = 0,
    any_order: search.AnyOrder = False,
    list_name: search.ListName = None,
    rank: search.Rank = None,
    where: search.Where = None,
    background: search.Background = False,
    sort: Annotated[
        str | None, typer.Option(help="left, right or match. Else the corpus's order.")
    ] = None,
    sample: Annotated[int | None, typer.Option(help="Draw this many lines at random.")] = None,
    seed: Annotated[int, typer.Option(help="Decides the sample.")] = 0,
    width: Annotated[int, typer.Option(help="Characters of context on each side.")] = 60,
) -> None:
    """Print a phrase's concordance lines: document, left context, match and right context."""
    from kpx_spacy.corpus.results import Results
    from kpx_spacy.report.kwic_lines import print_lines

    lines = Results(folder).kwic_parts(
        phrase,
        by=by,
        gap=gap,
        any_order=any_order,
        list_name=list_name,
        rank=rank,
        where=where,
        background=background,
        sort=sort,
        sample=sample,
        seed=seed,
        width=width,
        with_parts=bool(sys.stdout.isatty() or not gap),
    )
    if not print_lines(lines):
        print(search.not_found(phrase, where, background), file=sys.stderr)
