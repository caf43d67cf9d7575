"""`kpx evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from kpx_spacy.cli.options import SCORE_FORMATS
from kpx_spacy.errors import check_choice


def evaluate(
    result: Annotated[
        Path, typer.Argument(help="A ranked list such as keyphrases.tsv, or annotated documents.")
    ],
    gold: Annotated[Path, typer.Argument(help="A list of phrases, or each document's keyphrases.")],
    k: Annotated[
        list[int] | None,
        typer.Option(
            "--k",
            help="Score the first K phrases. Repeatable; else 10, 50, 100 and 200, "
            "or 5, 10 and 15 for documents.",
        ),
    ] = None,
    match: Annotated[
        str | None,
        typer.Option(help="exact, stemmed or partial. Else exact, or stemmed for documents."),
    ] = None,
    gold_column: Annotated[
        str, typer.Option(help="The column or field with a document's gold phrases.")
    ] = "keyphrases",
    lang: Annotated[
        str | None, typer.Option(help="The language to stem, such as de. Detected if left out.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The gold file's encoding. Detected if left out.")
    ] = None,
    format: Annotated[str, typer.Option(help="table or json.")] = "table",
) -> None:
    """Score a ranked list, or the keyphrases of documents, against gold data."""
    from kpx_spacy.evaluation.files import evaluate_files

    check_choice("format", format, SCORE_FORMATS)
    scores = evaluate_files(
        result, gold, ks=k, match=match, lang=lang, encoding=encoding, gold_column=gold_column
    )
    typer.echo(scores.as_json() if format == "json" else scores.as_table())
