"""`kpx convert`, `kpx silver` and `kpx idiom-data`: training data for the taggers."""

from pathlib import Path
from typing import Annotated

import typer

from kpx_spacy.cli import options

Out = Annotated[Path, typer.Option(help="The .spacy file to write.", show_default=False)]
HeldOut = Annotated[
    Path | None, typer.Option(help="A second .spacy file, for a part to check the training on.")
]
Share = Annotated[float, typer.Option(help="The share of the Docs that --held-out gets.")]


def convert(
    file: Annotated[Path, typer.Argument(help="Texts with key phrases, IOB, cupt or conllulex.")],
    out: Out,
    held_out: HeldOut = None,
    share: Share = 0.1,
    format: Annotated[
        str | None, typer.Option(help="keyphrases, iob, cupt, jsonl or marked. Else by the suffix.")
    ] = None,
    spans_key: Annotated[
        str | None, typer.Option(help="The span group. Else keyphrases or chunks, by the format.")
    ] = None,
    gaps: Annotated[
        bool,
        typer.Option("--gaps", help="Keep expressions with gaps, for a head that links words."),
    ] = False,
    names_files: Annotated[
        bool,
        typer.Option("--files", help="The column `file` names the texts. Their layout is kept."),
    ] = False,
    lang: options.Lang = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Turn labelled phrases into training data for `spacy train`."""
    from kpx_spacy.tagger.labels.gold import read_gold
    from kpx_spacy.tagger.labels.output import TrainingFiles

    files = TrainingFiles(out, held_out, share)
    gold = read_gold(
        file,
        format=format,
        spans_key=spans_key,
        gaps=gaps,
        files=names_files,
        lang=lang,
        text_column=text_column,
        encoding=encoding,
    )
    typer.echo(files.write(*gold))


def silver(
    corpus: options.Corpus,
    phrases: Annotated[Path, typer.Option(help="The corpus's phrases.tsv, from `kpx rank`.")],
    out: Out,
    held_out: HeldOut = None,
    share: Share = 0.1,
    top: Annotated[
        int | None, typer.Option(help="How many of the best rows are phrases. Else a third.")
    ] = None,
    lang: options.Lang = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
    skip_bad: options.SkipBad = False,
    where: options.Where = None,
) -> None:
    """Make training data for `spacy train` from a corpus that has no labels."""
    from kpx_spacy.tagger.labels.output import TrainingFiles
    from kpx_spacy.tagger.labels.silver import silver_docs

    files = TrainingFiles(out, held_out, share)
    docs = silver_docs(
        corpus,
        phrases,
        top=top,
        lang=lang,
        where=where,
        text_column=text_column,
        encoding=encoding,
        skip_bad=skip_bad,
    )
    typer.echo(files.write(docs))


def idiom_data(
    corpus: options.Corpus,
    dictionary: Annotated[Path, typer.Option(help="Idioms, one citation form a line.")],
    out: Out,
    held_out: HeldOut = None,
    share: Annotated[
        float, typer.Option(help="The share of the idioms whose sentences --held-out gets.")
    ] = 0.1,
    per_entry: Annotated[
        int, typer.Option(help="The most sentences that the corpus gives for one idiom.")
    ] = 4,
    plain: Annotated[
        float, typer.Option(help="How many sentences with no match go with each that has one.")
    ] = 0.3,
    examples: Annotated[
        Path | None, typer.Option(help="More sentences, one a line, that use entries as idioms.")
    ] = None,
    literal: Annotated[
        Path | None, typer.Option(help="Sentences with no idiom, such as literal uses of entries.")
    ] = None,
    lang: options.Lang = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Make training data for idiom_tagger from a dictionary and a corpus."""
    from kpx_spacy.readers.source import ReadingOptions
    from kpx_spacy.tagger.idioms import training_data
    from kpx_spacy.tagger.labels.output import TrainingFiles

    files = TrainingFiles(out, held_out, share)
    data = training_data.idiom_data(
        corpus,
        dictionary,
        examples=examples,
        literal=literal,
        per_entry=per_entry,
        plain=plain,
        lang=lang,
        options=ReadingOptions(text_column, skip_bad, encoding),
    )
    typer.echo(files.write(data.docs, data.left_out, data.is_held_out(share)))
