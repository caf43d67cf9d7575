"""`kpx rank`."""

from pathlib import Path
from typing import Annotated

import typer

from kpx_spacy.cli import options
from kpx_spacy.cli.options import MODEL, READING, option
from kpx_spacy.settings import LISTS, RankSettings

COUNTING, FILTERS, MEASURES, RESOURCES = "Counting", "Filters", "Measures", "Resources"
_DEFAULT = RankSettings()


def rank(
    corpus: options.Corpus,
    out: Annotated[Path, typer.Option(help="The folder for the results.", show_default=False)],
    top: Annotated[int, typer.Option(help="Rows of each list to print.", min=0)] = 20,
    lang: options.Lang = None,
    pipeline: options.Pipeline = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
    skip_bad: options.SkipBad = False,
    where: options.Where = None,
    background: Annotated[
        str | None, option("A corpus or frequency list to compare with.", READING)
    ] = None,
    background_where: Annotated[
        list[str] | None, option("Like --where, for the background. Else it is the rest.", READING)
    ] = None,
    case: Annotated[
        str, option("lower, keep, or sentence (keep, except at a sentence's start).", COUNTING)
    ] = _DEFAULT.case,
    group_by: Annotated[
        str, option("form or lemma. Default lists use lemmas.", COUNTING)
    ] = _DEFAULT.group_by,
    repeats: Annotated[
        str, option("A repeated sentence is evidence once; or keep, or drop it.", COUNTING)
    ] = _DEFAULT.repeats,
    dispersion_by: Annotated[
        str | None, option("A field, such as speaker, to use in place of documents.", COUNTING)
    ] = None,
    min_count: Annotated[
        int | None,
        option(
            "None for idioms, 5 for phrases and 2 for key phrases; lower in a small corpus.",
            FILTERS,
        ),
    ] = None,
    min_words: Annotated[int | None, option("The shortest phrase.", FILTERS)] = None,
    max_words: Annotated[
        int | None,
        option(f"The longest phrase. Else {_DEFAULT.max_words}, and any idiom.", FILTERS),
    ] = None,
    names: Annotated[
        bool | None, option("List names. By default only key phrases do.", FILTERS)
    ] = None,
    punctuation: Annotated[
        bool, option("List phrases that hold punctuation.", FILTERS, "--punctuation")
    ] = False,
    split_words: Annotated[
        bool, option("List phrases with words that the model splits into pieces.", FILTERS)
    ] = True,
    stop_list: Annotated[
        Path | None, option("A file of phrases to leave out, one a line.", FILTERS)
    ] = None,
    lists: Annotated[str, option("The lists to make.", MEASURES)] = ",".join(LISTS),
    phraseness: Annotated[
        str | None,
        option(
            "Rank phrases by one measure: npmi, pmi, pkl, ideal, simplified, count-pmi, "
            "count-npmi, t-score or log-dice.",
            MEASURES,
        ),
    ] = None,
    direction: Annotated[
        str, option("both, left_to_right or right_to_left.", MEASURES)
    ] = _DEFAULT.direction,
    subphrases: Annotated[str, option("none, bonus or malus.", MEASURES)] = _DEFAULT.subphrases,
    keyness: Annotated[
        str | None,
        option(
            "Rank key phrases by one measure: llr, chi-squared, log-ratio, "
            "conservative-log-ratio, simple-maths, tf-idf, text-dispersion, ngram, "
            "ngram-add-delta, ngram-llr; with a foreground model also ideal, simplified, "
            "model-log-ratio, thesis-ideal or thesis-simplified.",
            MEASURES,
        ),
    ] = None,
    rank_by: Annotated[
        str,
        option(
            "Order every list by over- and underuse against the background: llr, log-ratio or "
            "conservative-log-ratio.",
            MEASURES,
        ),
    ] = _DEFAULT.rank_by,
    dictionary: options.Dictionary = None,
    idiom_head: Annotated[
        Path | None, option("A pipeline with an idiom_tagger that you trained.", options.IDIOMS)
    ] = None,
    model: options.Model = None,
    foreground_model: Annotated[
        str | None, option("A model from `kpx finetune`, for keyness.", MODEL)
    ] = None,
    encoder: Annotated[
        str | None,
        option("Says what key phrases mean. Default: --model if given, else a MiniLM.", MODEL),
    ] = None,
    adapter: options.Adapter = None,
    device: Annotated[
        str, option("auto, cpu, cuda, cuda:N or mps. cuda:0,cuda:1 runs a process on each.", MODEL)
    ] = _DEFAULT.device,
    precision: options.Precision = _DEFAULT.precision,
    max_contexts: Annotated[
        str, option("Contexts a phrase is scored in: a number, all, or auto.", MODEL)
    ] = "auto",
    seed: Annotated[int, option("Decides the sample of contexts.", MODEL)] = _DEFAULT.seed,
    memory: Annotated[
        str, option("The memory to stay within, apart from models.", RESOURCES)
    ] = str(_DEFAULT.memory),
    ray: Annotated[
        str | None, option("Tokenise and score on this Ray cluster: HOST:PORT or auto.", RESOURCES)
    ] = None,
    dry_run: Annotated[
        bool,
        option("Print the work and a time estimate, and rank nothing.", RESOURCES, "--dry-run"),
    ] = False,
) -> None:
    """Rank a corpus's idioms, phrases, key phrases and patterns."""
    given = {name: value for name, value in locals().items() if value not in (None, "")}
    from kpx_spacy.api import rank_corpus
    from kpx_spacy.report.terminal import print_summary

    del given["top"], given["dry_run"]
    if dry_run:
        print(rank_corpus(**given, dry_run=True))
    else:
        print_summary(rank_corpus(**given), top)
