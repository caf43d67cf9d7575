"""`kpx collocates`."""

import sys
from typing import Annotated

import typer

from kpx_spacy.cli import search_options as search
from kpx_spacy.wording import counted


def collocates(
    folder: search.ResultsFolder,
    phrase: search.Phrase,
    window: Annotated[int, typer.Option(help="Words on each side, within the sentence.")] = 5,
    side: Annotated[str, typer.Option(help="both, left or right.")] = "both",
    min_count: Annotated[
        int | None, typer.Option(help="5 by default, and lower for a rare phrase.")
    ] = None,
    measure: Annotated[
        str, typer.Option(help="Rank by log-dice, pmi, t-score, llr, log-ratio or frequency.")
    ] = "log-dice",
    lemmas: Annotated[
        bool, typer.Option("--lemmas", help="Count each collocate's forms together.")
    ] = False,
    top: Annotated[int | None, typer.Option(help="Rows to print. Else all.")] = None,
    by: search.By = None,
    gap: search.Gap = 0,
    any_order: search.AnyOrder = False,
    list_name: search.ListName = None,
    rank: search.Rank = None,
    where: search.Where = None,
    background: search.Background = False,
) -> None:
    """Print the words that stand near a word or phrase, with their counts and measures."""
    from kpx_spacy.corpus.results import Results
    from kpx_spacy.report.kwic_lines import print_tsv

    table = Results(folder).collocates(
        phrase,
        window=window,
        side=side,
        min_count=min_count,
        measure=measure,
        lemmas=lemmas,
        top=top,
        by=by,
        gap=gap,
        any_order=any_order,
        list_name=list_name,
        rank=rank,
        where=where,
        background=background,
    )
    print_tsv([table])
    if n_matches := table.attrs["matches"]:
        times = counted(n_matches, "time")
        summary = f"{phrase!r} occurs {times}. Minimum count {table.attrs['min_count']}."
    else:
        summary = search.not_found(phrase, where, background)
    print(summary, file=sys.stderr)
