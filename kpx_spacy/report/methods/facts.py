"""Single facts from a run's record."""

from typing import Any

from kpx_spacy.report.methods.privacy import file_name, without_folders
from kpx_spacy.wording import counted

_PATH_SETTINGS = ("model", "foreground_model", "stop_list", "dictionary", "idiom_head")


def side_names(run: dict[str, Any]) -> tuple[str, str]:
    """What to call the corpus and its background."""
    # A run of format version 1 may lack its sources.
    sources, settings = run.get("sources", {}), run["settings"]
    corpus, background = (" and ".join(settings[name]) for name in ("where", "background_where"))
    if sources.get("is_split"):
        return corpus or "the rest", background or "the rest"
    return (
        ", ".join(filter(None, [sources.get("corpus"), corpus])) or "the corpus",
        ", ".join(filter(None, [sources.get("background"), background])) or "the background",
    )


def quoted_share(run: dict[str, Any]) -> str:
    """How much of the text the report holds."""
    shares = [_share(run["quoted_words"], run["corpus"]["words"], "the corpus's text")]
    if quoted := run.get("quoted_background_words"):
        shares.append(_share(quoted, run["background"]["words"], "the background's"))
    return " and ".join(shares)


def _share(quoted: int, words: int, whose: str) -> str:
    """Only none is 0%, and only all is 100%."""
    percent = str(round(100 * quoted / words))
    if 0 < quoted < words:
        percent = {"0": "under 1", "100": "over 99"}.get(percent, percent)
    return f"{percent}% of {whose} ({quoted:,} of {counted(words, 'word')})"


def reading_notes(run: dict[str, Any]) -> list[str]:
    return [without_folders(note) for note in run["reading_notes"]]


def settings_given(run: dict[str, Any]) -> dict[str, str]:
    """Each option of `kpx rank` that has a value, with that value."""
    return {
        f"--{name.replace('_', '-')}": file_name(value)
        if name in _PATH_SETTINGS and isinstance(value, str)
        else as_words(value)
        for name, value in run["settings"].items()
        if value not in (None, [])
    }


def as_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(as_words, value)) if isinstance(value, list) else str(value)
