"""`kpx compare`."""

from pathlib import Path
from typing import Annotated

import typer

from kpx_spacy.cli import options
from kpx_spacy.cli.options import KEYPHRASES, MODEL, READING, SCORING, option
from kpx_spacy.errors import check_choice


def compare(
    gold: Annotated[Path, typer.Argument(help="Records or rows with a text and its keyphrases.")],
    method: Annotated[
        list[str] | None,
        option(
            "A method, the folder of a trained pipeline, or all. Repeatable; the first is the "
            "baseline. Else all but the slow methods.",
            KEYPHRASES,
        ),
    ] = None,
    collection: options.Collection = None,
    citations: options.Citations = None,
    graph: options.Graph = None,
    k: Annotated[
        list[int] | None,
        option("Score the first K phrases. Repeatable; else 5, 10 and 15.", SCORING, "--k"),
    ] = None,
    match: Annotated[str, option("exact, stemmed or partial.", SCORING)] = "stemmed",
    limit: Annotated[int | None, option("Take only the first so many documents.", SCORING)] = None,
    cpu_time: Annotated[
        bool, option("Count processor time, for a busy machine.", SCORING, "--cpu-time")
    ] = False,
    format: Annotated[str, option("table or json.", SCORING)] = "table",
    lang: options.Lang = None,
    pipeline: options.Pipeline = None,
    text_column: options.TextColumn = None,
    gold_column: Annotated[
        str, option("The column or field with a document's gold phrases.", READING)
    ] = "keyphrases",
    encoding: options.Encoding = None,
    model: Annotated[str | None, option("An encoder in place of each method's own.", MODEL)] = None,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Compare keyphrase methods and trained taggers on gold data: quality, intervals and speed."""
    from kpx_spacy.evaluation.comparing import compare_methods

    check_choice("format", format, options.SCORE_FORMATS)
    comparison = compare_methods(
        gold,
        method,
        ks=k,
        match=match,
        limit=limit,
        cpu_time=cpu_time,
        collection=collection,
        citations=citations,
        graph=graph,
        lang=lang,
        pipeline=pipeline,
        text_column=text_column,
        gold_column=gold_column,
        encoding=encoding,
        model=model,
        device=device,
        precision=precision,
    )
    typer.echo(comparison.as_json() if format == "json" else comparison.as_table())
