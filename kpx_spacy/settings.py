"""The settings of the corpus job. `docs/commands.md` describes each one."""

import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import pydantic
from pydantic import BeforeValidator, Field

from kpx_spacy.errors import KpxError, check_choice, check_range


class ListKind(NamedTuple):
    title: str
    label: str  # of its rows as spaCy spans
    package: str  # in `corpus.lists`, whose module `ranking` has `rank(job)`


LISTS = {
    "idioms": ListKind("Idioms", "IDIOM", "idioms"),
    "phrases": ListKind("Phrases", "PHRASE", "phrases"),
    "keyphrases": ListKind("Key phrases", "KEYPHRASE", "terms"),
    "patterns": ListKind("Patterns", "PATTERN", "patterns"),
}
# With a hyphen between any two of them, this many words still fit one window.
MAX_WORDS = 15
# Python with spaCy and PyTorch loaded, and a shard in hand.
PROCESS_BYTES = 700_000_000
_LEAST_MEMORY = 10**9
_RAY_ADDRESS = re.compile(r"auto|[^/\s]+:\d{1,5}")
_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?([MGT])(i?)B?", re.IGNORECASE)


def _several(value: Any) -> Any:
    return (value,) if isinstance(value, str) and value else tuple(value or ())


def _comma_separated(value: Any) -> Any:
    return (
        [name.strip() for name in value.split(",")]
        if isinstance(value, str)
        else tuple(value or ())
    )


def _as_text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value) if isinstance(value, os.PathLike) else value


_Several = Annotated[tuple[str, ...], BeforeValidator(_several)]
_Text = Annotated[str | None, BeforeValidator(_as_text)]


class Settings(pydantic.BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """Settings whose faults are a `KpxError`."""

    def __init__(self, **values: Any) -> None:
        names = list(type(self).model_fields)
        for name in values.keys() - names:
            close = get_close_matches(name, names, n=1)
            advice = f"Is it {close[0]}?" if close else f"The settings are: {', '.join(names)}."
            raise KpxError(f"Unknown setting {name!r}. {advice}")
        try:
            super().__init__(**values)
        except pydantic.ValidationError as error:
            faults = error.errors()
            if isinstance(own := faults[0].get("ctx", {}).get("error"), KpxError):
                raise own from None
            name = str(faults[0]["loc"][0])
            rules = [
                fault["msg"].partition(", unable")[0] for fault in faults if fault["loc"][0] == name
            ]
            raise KpxError(f"{name} cannot be {values[name]!r}. {'. Or: '.join(rules)}.") from None


class RankSettings(Settings, frozen=True):
    # Reading
    lang: str | None = None
    text_column: str | None = None
    encoding: str | None = None
    skip_bad: bool = False
    where: _Several = ()
    background_where: _Several = ()
    # Counting
    case: Literal["auto", "lower", "keep", "sentence"] = "auto"
    group_by: Literal["auto", "form", "lemma"] = "auto"
    repeats: Literal["once", "keep", "drop"] = "once"
    dispersion_by: str | None = None
    # Filters
    min_count: int | None = Field(default=None, ge=1)
    min_words: int | None = Field(default=None, ge=1)
    max_words: int = Field(default=6, ge=1, le=MAX_WORDS)
    names: bool | None = None
    punctuation: bool = False
    split_words: bool = True
    stop_list: str | Path | _Several = ()
    # Measures
    lists: Annotated[tuple[str, ...], BeforeValidator(_comma_separated)] = tuple(LISTS)
    phraseness: str | None = None
    direction: str = "both"
    subphrases: str = "none"
    keyness: str | None = None
    rank_by: Literal["score", "llr", "log-ratio", "conservative-log-ratio"] = "score"
    # Idioms
    dictionary: str | Path | _Several = ()
    idiom_head: _Text = None
    # The model
    model: _Text = None
    foreground_model: _Text = None
    encoder: _Text = None
    adapter: str | None = None
    device: Annotated[str, BeforeValidator(_as_text)] = "auto"
    precision: str = "auto"
    max_contexts: Literal["auto", "all"] | pydantic.PositiveInt = "auto"
    seed: int = Field(default=0, ge=0, lt=2**32)
    # Resources
    memory: str | int = "4GB"
    ray: str | None = None

    @property
    def devices(self) -> list[str]:
        return [name.strip() for name in self.device.split(",")]

    @property
    def memory_bytes(self) -> int:
        """The budget of the main process: each device's own process has taken its share."""
        others = len(self.devices) if len(self.devices) > 1 else 0
        return max(_parse_size(self.memory) - others * PROCESS_BYTES, _LEAST_MEMORY)

    def model_post_init(self, _: Any) -> None:
        if _parse_size(self.memory) < _LEAST_MEMORY:
            raise KpxError(f"memory must be at least 1GB, not {self.memory}.")
        if self.ray is not None:
            if not _RAY_ADDRESS.fullmatch(self.ray):
                raise KpxError(
                    f"ray must be a running cluster's HOST:PORT or auto, not {self.ray!r}."
                )
            check_choice("device for Ray", self.device, ("auto", "cpu", "cuda"))
        if not self.lists:
            raise KpxError(f"Name one or more lists: {', '.join(LISTS)}.")
        for name in self.lists:
            check_choice("list", name, LISTS)
        check_range("min_words", self.min_words or 1, 1, self.max_words)


def _parse_size(size: str | int) -> int:
    if isinstance(size, int):
        return size
    if not (parts := _SIZE.fullmatch(str(size).strip())):
        raise KpxError(f"memory must be a size such as 4GB or 1500MB, not {size!r}.")
    number, prefix, is_binary = parts.groups()
    return int(float(number) * (1024 if is_binary else 1000) ** " KMGT".index(prefix.upper()))
