"""`kpx finetune`."""

from pathlib import Path
from typing import Annotated

import typer

from kpx_spacy.cli import options
from kpx_spacy.cli.options import MODEL, option

TRAINING = "Training (these override the config file)"


def finetune(
    corpus: options.Corpus,
    out: Annotated[Path, typer.Option(help="The folder for the model.", show_default=False)],
    config: Annotated[
        Path | None, typer.Option(help="A file of settings, such as configs/finetune-thesis.cfg.")
    ] = None,
    lang: options.Lang = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
    skip_bad: options.SkipBad = False,
    where: options.Where = None,
    model: options.Model = None,
    adapter: options.Adapter = None,
    device: Annotated[str | None, option("auto, cpu, cuda, cuda:N or mps.", MODEL)] = None,
    precision: Annotated[str | None, option("auto, fp32, bf16 or fp16.", MODEL)] = None,
    epochs: Annotated[int | None, option("Passes over the corpus.", TRAINING)] = None,
    max_steps: Annotated[int | None, option("Stop after this many steps.", TRAINING)] = None,
    batch_size: Annotated[int | None, option("Blocks of text in a step.", TRAINING)] = None,
    learning_rate: Annotated[float | None, option("The highest learning rate.", TRAINING)] = None,
    seed: Annotated[int | None, option("Decides the split, order and masks.", TRAINING)] = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Print the work and a time estimate, and save nothing."),
    ] = False,
) -> None:
    """Train a foreground model on a corpus. The same command resumes a run that was killed."""
    from kpx_spacy.corpus.finetuning import finetune_corpus
    from kpx_spacy.mlm.finetune.settings import FinetuneSettings

    settings = FinetuneSettings.load(
        config,
        model=model,
        adapter=adapter,
        device=device,
        precision=precision,
        epochs=epochs,
        max_steps=max_steps,
        batch_size=batch_size,
        learning_rate=learning_rate,
        seed=seed,
    )
    report = finetune_corpus(
        corpus,
        out,
        settings,
        lang=lang,
        where=where,
        text_column=text_column,
        encoding=encoding,
        skip_bad=skip_bad,
        dry_run=dry_run,
    )
    typer.echo(report if dry_run else f"{report}\nThe model is in {out}.")
