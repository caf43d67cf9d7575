"""How a run was made, as a methods section would say it. No path of the user's is given away."""

import re
from pathlib import PureWindowsPath
from typing import Any

from kpx_spacy.corpus.tokens.repeats import describe_repeats
from kpx_spacy.settings import LISTS
from kpx_spacy.wording import counted, listed

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
# From a root to the last separator. In a message, a colon and a space end the path.
_FOLDERS = re.compile(r"(?<![^\s='\"(])(?:[A-Za-z]:|~|\.\.)?[\\/](?=\S)(?:(?:(?!: ).)*[\\/])?")
_PATH_SETTINGS = ("model", "foreground_model", "stop_list")


def methods_paragraph(run: dict[str, Any]) -> str:
    settings = run["settings"]
    tokeniser = f"the spaCy pipeline {run['pipeline']}" if run["pipeline"] else "spaCy"
    sentences = [
        f"The corpus ({_size(run['corpus'])}; language: {run['lang']}) was analysed with "
        f"kpx_spacy {run['version']} and {tokeniser}.",
        f"It is the selection {listed(settings['where'])}." if settings["where"] else "",
        f"The background has {_size(run['background'])}." if run["background"] else "",
        *(_list_method(name, method) for name, method in run["lists"].items()),
        *(_model(name, model) for name, model in run["models"].items()),
        f"Contexts were sampled with seed {settings['seed']} (max-contexts: "
        f"{settings['max_contexts']})."
        if run["models"]
        else "No language model was used.",
        describe_repeats(run["duplicates"], settings["repeats"]),
    ]
    return " ".join(filter(None, sentences))


def quoted_share(run: dict[str, Any]) -> str:
    """How much of the text the report holds. Only none is 0%, and only all is 100%."""
    quoted, words = run["quoted_words"], run["corpus"]["words"]
    percent = round(100 * quoted / words)
    if 0 < quoted < words and percent in (0, 100):
        percent = "over 99" if percent else "under 1"
    return f"{percent}% of the corpus's text ({quoted:,} of {counted(words, 'word')})"


def reading_notes(run: dict[str, Any]) -> list[str]:
    return [without_folders(note) for note in run["reading_notes"]]


def settings_given(run: dict[str, Any]) -> dict[str, str]:
    """Each option of `kpx rank` that has a value, with that value."""
    return {
        f"--{name.replace('_', '-')}": _file_name(value)
        if name in _PATH_SETTINGS and isinstance(value, str)
        else _value(value)
        for name, value in run["settings"].items()
        if value not in (None, [])
    }


def without_folders(message: str) -> str:
    return _FOLDERS.sub("", message)


def _file_name(name: str) -> str:
    return name if _HUB_NAME.fullmatch(name) else PureWindowsPath(name).name


def _value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(_value, value)) if isinstance(value, list) else str(value)


def _size(size: dict[str, int]) -> str:
    documents = f" in {counted(size['documents'], 'document')}" if "documents" in size else ""
    return counted(size["words"], "word") + documents


def _list_method(name: str, method: dict[str, Any]) -> str:
    if not method["rows"]:
        return f"No {LISTS[name].title.lower()} were found."
    details = [f"minimum count {method['min_count']}"]
    details += ["forms grouped by lemma"] if method.get("by_lemma") else []
    details += [
        f"{key.replace('_', ' ')}: {_value(value)}"
        for key, value in method.items()
        if key not in ("rows", "measure", "min_count", "by_lemma") and value is not None
    ]
    return (
        f"{LISTS[name].title} ({counted(method['rows'], 'row')}) were ranked by the measure "
        f"“{method['measure']}” ({'; '.join(details)})."
    )


def _model(name: str, model: dict[str, Any]) -> str:
    adapter = f", adapter {model['adapter']}" if model["adapter"] else ""
    return (
        f"Probabilities come from the masked language model {_file_name(name)} (revision "
        f"{model['revision']}{adapter}), run in {model['precision']} on {model['device']}."
    )
