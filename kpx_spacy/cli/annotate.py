"""`kpx annotate`."""

from pathlib import Path
from typing import Annotated

import typer

from kpx_spacy.cli import options
from kpx_spacy.cli.options import KEYPHRASES, option

OUTPUT = "Output"


def annotate(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Files or folders. - or none reads standard input.", metavar="FILE..."),
    ] = None,
    format: Annotated[
        str | None,
        option(
            "jsonl, html, conllu, cupt, spacy or text. Follows the suffix of --out; "
            "else text in a terminal and jsonl in a pipe.",
            OUTPUT,
        ),
    ] = None,
    out: Annotated[Path | None, option("A file, in place of standard output.", OUTPUT)] = None,
    threshold: Annotated[
        float | None, option("The lowest confidence of a chunk. Higher gives fewer.", OUTPUT)
    ] = None,
    all_spans: Annotated[
        bool,
        option("Also score every span of 2 to 6 words. Ten times slower.", OUTPUT, "--all-spans"),
    ] = False,
    dictionary: options.Dictionary = None,
    keyphrases: Annotated[
        int | None, option("How many for each document; else 15. 0 gives none.", KEYPHRASES)
    ] = None,
    method: Annotated[
        str | None, option("A published method, such as embedrank, in place of ours.", KEYPHRASES)
    ] = None,
    keyphrase_model: Annotated[
        str | None, option("The method's model. Else --model, or the method's own.", KEYPHRASES)
    ] = None,
    collection: options.Collection = None,
    citations: options.Citations = None,
    graph: options.Graph = None,
    lang: options.Lang = None,
    pipeline: options.Pipeline = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
    skip_bad: options.SkipBad = False,
    model: options.Model = None,
    adapter: options.Adapter = None,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Give single documents their keyphrases, and mark their idioms and other units."""
    from kpx_spacy.annotation.job import annotate_files

    annotate_files(
        files or [],
        format=format,
        out=out,
        threshold=threshold,
        all_spans=all_spans,
        dictionary=dictionary,
        keyphrases=keyphrases,
        method=method,
        keyphrase_model=keyphrase_model,
        resources={"collection": collection, "citations": citations, "graph": graph},
        lang=lang,
        pipeline=pipeline,
        text_column=text_column,
        encoding=encoding,
        skip_bad=skip_bad,
        model=model,
        adapter=adapter,
        device=device,
        precision=precision,
    )
