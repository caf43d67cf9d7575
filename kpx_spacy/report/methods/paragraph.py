"""A paragraph for a methods section. It goes by what the run did, not by what was set."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from kpx_spacy.corpus.results import Results
from kpx_spacy.corpus.tokens.repeats import describe_repeats
from kpx_spacy.report.methods.facts import as_words, side_names
from kpx_spacy.report.methods.measures import BY_FREQUENCY, WITH_UNDERUSE, measure_name, ranked_by
from kpx_spacy.report.methods.privacy import file_name
from kpx_spacy.settings import LISTS
from kpx_spacy.wording import counted, listed

_CASE_RULES = {
    "lower": "Letter case was ignored.",
    "keep": "Letter case was kept.",
    "sentence": "Letter case was kept, except at a sentence's start.",
}
_NAMED_IN_THE_SENTENCE = (
    "rows",
    "measure",
    "rank_by",
    "min_count",
    "by_lemma",
    "any_length",
    "reference",
)

Record = dict[str, Any]


def methods_paragraph(results: Results) -> str:
    run = results.run
    methods = {name: method for name, method in run["lists"].items() if method["rows"]}
    # A list's columns show what went into it.
    best = {name: results.table(name, 1) for name in methods}
    columns = {name: set(row.columns) for name, row in best.items()}
    sentences = [
        *_corpus(run),
        _CASE_RULES[results.corpus.lexicon.case],
        _filters(run["settings"]),
        _idioms(run["settings"], best["idioms"]) if "idioms" in best else "",
        *(_ranking(name, run, columns.get(name, set())) for name in run["lists"]),
        *_models(run, columns),
        *_repeats(run, methods),
    ]
    return " ".join(filter(None, sentences))


def _corpus(run: Record) -> Iterator[str]:
    settings, sources = run["settings"], run.get("sources", {})
    tokeniser = f"the spaCy pipeline {run['pipeline']}" if run["pipeline"] else "spaCy"
    yield (
        f"The corpus ({_size(run['corpus'])}; language: {run['lang']}) was analysed with "
        f"kpx_spacy {run['version']} and {tokeniser}."
    )
    if settings["where"]:
        yield f"It consists of the documents with {listed(settings['where'])}."
    if background := run["background"]:
        name, where = side_names(run)[1], listed(settings["background_where"])
        if "documents" not in background:
            name = f"the frequency list {sources.get('background') or ''}".strip()
        elif sources.get("is_split") and where:
            name = f"the documents with {where}"
        elif sources.get("is_split"):
            name = "the remaining documents"
        named = "" if name == "the background" else f", {name}"
        yield f"It was compared with a background{named} ({_size(background)})."
    if field := settings["dispersion_by"]:
        yield f"Dispersion was measured over the {run['corpus']['parts']:,} values of {field}."


def _size(size: dict[str, int]) -> str:
    documents = f" in {counted(size['documents'], 'document')}" if "documents" in size else ""
    return counted(round(size["words"]), "word") + documents


def _filters(settings: Record) -> str:
    stop_list = settings["stop_list"]
    stopped = f"the stop list {file_name(stop_list)}" if isinstance(stop_list, str) else None
    left_out = [
        settings["names"] is False and "names",
        not settings["split_words"] and "words that the model splits into pieces",
        stop_list and f"the entries of {stopped or f'a stop list ({len(stop_list):,})'}",
    ]
    allowed = [settings["names"] and "names", settings["punctuation"] and "punctuation"]
    least = f"{settings['min_words']} to" if settings["min_words"] else "up to"
    clauses = [
        f"had {least} {counted(settings['max_words'], 'word')}",
        any(allowed) and f"could hold {listed([name for name in allowed if name])}",
        any(left_out) and f"excluded {listed([name for name in left_out if name])}",
    ]
    return f"Candidates {listed([clause for clause in clauses if clause])}."


def _idioms(settings: Record, best_row: pd.DataFrame) -> str:
    head = settings["idiom_head"]
    ways = [
        best_row["confidence"].notna().all()
        and f"by {f'the idiom head {file_name(head)}' if head else 'the shipped idiom head'}",
        settings["dictionary"] and "by the entries of a dictionary",
    ]
    return f"Idioms were found {listed([way for way in ways if way])}."


def _ranking(name: str, run: Record, columns: set[str]) -> str:
    method, settings = run["lists"][name], run["settings"]
    if not method["rows"]:
        return f"No {LISTS[name].title.lower()} were listed."
    details = [f"minimum count {method['min_count']}"] if method.get("min_count") else []
    if ranked_by(method) in WITH_UNDERUSE:
        details.append("significantly underused rows may be rare or absent in the corpus")
    if ranked_by(method) != method["measure"]:
        details.insert(0, f"chosen as for {measure_name(method['measure'])}")
    if method.get("any_length"):
        details.append("not limited in length")
    if method.get("by_lemma"):
        details.append("forms grouped by lemma")
    if method.get("reference"):
        details.append(f"against general frequencies from {method['reference']}")
    if "is_name" in columns and settings["names"] is None and "keyness" not in columns:
        details.append("without names")
    if name == "phrases":
        usual = {"direction": "both", "subphrases": "none"}
        details += [f"{key}: {settings[key]}" for key in usual if settings[key] != usual[key]]
    details += [
        f"{key.replace('_', ' ')}: {as_words(value)}"
        for key, value in method.items()
        if key not in _NAMED_IN_THE_SENTENCE and value is not None
    ]
    rows = f"{LISTS[name].title} ({counted(method['rows'], 'row')})"
    in_brackets = f" ({'; '.join(details)})" if details else ""
    return f"{rows} were ranked by {measure_name(ranked_by(method))}{in_brackets}."


def _models(run: Record, columns: dict[str, set[str]]) -> Iterator[str]:
    def lists_with(column: str) -> str:
        return listed([LISTS[name].title.lower() for name in columns if column in columns[name]])

    settings = run["settings"]
    if not run["models"]:
        yield "No language model was used."
    for name, model in run["models"].items():
        adapter = f", adapter {model['adapter']}" if model["adapter"] else ""
        how = f"in {model['precision']} on {model['device']}"
        if model.get("screened_in_int8"):
            how = (
                f"on {model['device']}, in int8 to screen, tag or embed and in "
                f"{model['precision']} for any other score"
            )
        yield (
            f"The masked language model {file_name(name)} (revision {model['revision']}{adapter}) "
            f"was run {how}."
        )
        yield _finetuning(model.get("finetuning"), name == settings["foreground_model"])
    if lists := lists_with("topicality"):
        yield f"The model's word embeddings gave the topicality of the {lists}."
    if lists := lists_with("model_keyness"):
        yield f"The best {lists} were also scored with the finetuned model, which changed no rank."
    if lists := lists_with("contexts"):
        sample = {
            "all": "all their contexts",
            "auto": f"a sample of their contexts (seed {settings['seed']})",
        }.get(
            settings["max_contexts"],
            f"up to {settings['max_contexts']} of their contexts (seed {settings['seed']})",
        )
        yield f"Probabilities for the {lists} were taken in {sample}."
    if settings["max_contexts"] == "auto" and (lists := lists_with("screened")):
        yield f"Below the best {lists}, rows marked as screened have only an estimated score."


def _finetuning(record: Record | None, is_foreground: bool) -> str:
    role = "It was the foreground model for keyness." if is_foreground else ""
    if not record:
        return role
    report, settings = record["report"], record["settings"]
    trained = {"all": "all weights"}.get(settings["train"], settings["train"].replace("_", " "))
    return (
        f"It is {file_name(report['base_model'])}, finetuned on {report['training_pieces']:,} word "
        f"pieces ({counted(report['steps'], 'step')}; {trained}; learning rate "
        f"{settings['learning_rate']:g}; held-out loss {report['loss_before']:.3f} before and "
        f"{report['loss_after']:.3f} after). {role}"
    ).strip()


def _repeats(run: Record, methods: dict[str, Record]) -> Iterator[str]:
    rule = run["settings"]["repeats"]
    counting = [LISTS[n].title.lower() for n in methods if ranked_by(methods[n]) in BY_FREQUENCY]
    if rule != "once" or not counting or not run["duplicates"]["words"]:
        yield describe_repeats(run["duplicates"], rule)
        return
    yield describe_repeats(run["duplicates"], "counted")
    others = ", and not in those of the other lists" if len(counting) < len(methods) else ""
    yield f"They count in the scores of the {listed(counting)}{others}."
