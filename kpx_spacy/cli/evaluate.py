"""`kpx evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from kpx_spacy.errors import check_choice

_FORMATS = ("table", "json")


def evaluate(
    result: Annotated[Path, typer.Argument(help="A ranked list, such as keyphrases.tsv.")],
    gold: Annotated[Path, typer.Argument(help="One phrase a line, or a table of phrases.")],
    k: Annotated[
        list[int] | None,
        typer.Option("--k", help="Score the first K rows. Repeatable; else 10, 50, 100 and 200."),
    ] = None,
    match: Annotated[str, typer.Option(help="exact, stemmed or partial.")] = "exact",
    lang: Annotated[
        str | None, typer.Option(help="The language to stem, such as de. Detected if left out.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The gold list's encoding. Detected if left out.")
    ] = None,
    format: Annotated[str, typer.Option(help="table or json.")] = "table",
) -> None:
    """Score a ranked list against a gold list."""
    from kpx_spacy.evaluation.files import evaluate_files
    from kpx_spacy.evaluation.ranked import DEFAULT_CUTS

    check_choice("format", format, _FORMATS)
    scores = evaluate_files(
        result, gold, ks=k or DEFAULT_CUTS, match=match, lang=lang, encoding=encoding
    )
    typer.echo(scores.as_json() if format == "json" else scores.as_table())
