"""`kpx thesis`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kpx_spacy.cli import options
from kpx_spacy.cli.options import MODEL, READING, option

SAMPLING = "Sampling"


def thesis(
    corpus: options.Corpus,
    out: Annotated[Path, typer.Option(help="The folder for the tables.", show_default=False)],
    foreground_model: Annotated[
        str, option("The model that `kpx finetune` trained on the corpus.", MODEL)
    ],
    rows: Annotated[
        int | None, typer.Option(help="Rows of each ranking. By default as in the thesis.")
    ] = None,
    lang: options.Lang = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
    skip_bad: options.SkipBad = False,
    where: options.Where = None,
    background: Annotated[
        str | None, option("A corpus for the count-based tables to compare with.", READING)
    ] = None,
    background_where: Annotated[
        list[str] | None, option("Like --where, for the background. Else it is the rest.", READING)
    ] = None,
    sample: Annotated[int, option("Documents to score.", SAMPLING)] = 10_000,
    ideal_sample: Annotated[
        int, option("Of those, the documents for the ideal adaptation.", SAMPLING)
    ] = 1_000,
    seed: Annotated[int, option("Decides the samples.", SAMPLING)] = 0,
    model: options.Model = None,
    adapter: options.Adapter = None,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Repeat the thesis's experiment: write the counterparts of its tables 5.3 to 5.21."""
    given: dict[str, Any] = {name: value for name, value in locals().items() if value is not None}
    from kpx_spacy.thesis import thesis_tables

    tables = thesis_tables(**given)
    typer.echo(f"Wrote {len(tables)} tables into {out}.")
    if empty := [number for number, table in tables.items() if table.empty]:
        typer.echo(f"The sample is too small to give rows for {', '.join(empty)}.")
