"""The settings of the corpus job. `docs/commands.md` describes each one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from kpx_spacy.errors import KpxError, check_choice, check_range

LISTS = ("phrases", "keyphrases", "patterns")
CASE_RULES = ("auto", "lower", "keep", "sentence")
REPEAT_RULES = ("once", "keep", "drop")
GROUPINGS = ("auto", "form", "lemma")
# With a hyphen between any two of them, this many words still fit one window.
MAX_WORDS = 15
# Python with spaCy and PyTorch loaded, and a shard in hand.
PROCESS_BYTES = 700_000_000
_LEAST_MEMORY = 10**9
_RAY_ADDRESS = re.compile(r"auto|[^/\s]+:\d{1,5}")
_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?([MGT])(i?)B?", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class RankSettings:
    # Reading
    lang: str | None = None
    text_column: str | None = None
    encoding: str | None = None
    skip_bad: bool = False
    where: Sequence[str] = ()
    background_where: Sequence[str] = ()
    # Counting
    case: str = "auto"
    group_by: str = "auto"
    repeats: str = "once"
    dispersion_by: str | None = None
    # Filters
    min_count: int | None = None
    min_words: int | None = None
    max_words: int = 6
    names: bool | None = None
    punctuation: bool = False
    split_words: bool = True
    stop_list: str | Path | Sequence[str] = ()
    # Measures
    lists: Sequence[str] = LISTS
    phraseness: str | None = None
    direction: str = "both"
    subphrases: str = "none"
    keyness: str | None = None
    # The model
    model: str | None = None
    foreground_model: str | None = None
    adapter: str | None = None
    device: str = "auto"
    precision: str = "auto"
    max_contexts: int | str = "auto"
    seed: int = 0
    # Resources
    memory: str | int = "4GB"
    ray: str | None = None

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        names = [field.name for field in fields(cls)]
        for name in keywords:
            if name not in names:
                close = get_close_matches(name, names, n=1)
                advice = f"Is it {close[0]}?" if close else f"The settings are: {', '.join(names)}."
                raise KpxError(f"Unknown setting {name!r}. {advice}")
        return cls(**keywords)

    @property
    def devices(self) -> list[str]:
        return [name.strip() for name in str(self.device).split(",")]

    @property
    def memory_bytes(self) -> int:
        """The budget of the main process: each device's own process has taken its share."""
        others = len(self.devices) if len(self.devices) > 1 else 0
        return max(_parse_size(self.memory) - others * PROCESS_BYTES, _LEAST_MEMORY)

    def __post_init__(self) -> None:
        if _parse_size(self.memory) < _LEAST_MEMORY:
            raise KpxError(f"memory must be at least 1GB, not {self.memory}.")
        if isinstance(self.device, list | tuple):
            object.__setattr__(self, "device", ",".join(map(str, self.device)))
        if self.ray is not None:
            if not _RAY_ADDRESS.fullmatch(str(self.ray)):
                raise KpxError(
                    f"ray must be a running cluster's HOST:PORT or auto, not {self.ray!r}."
                )
            check_choice("device for Ray", self.device, ("auto", "cpu", "cuda"))
        if isinstance(self.lists, str):
            object.__setattr__(self, "lists", [name.strip() for name in self.lists.split(",")])
        # These are read more than once, and go into the run's record.
        for name in ("where", "background_where", "lists", "stop_list"):
            value = getattr(self, name) or ()
            if not isinstance(value, str | Path):
                object.__setattr__(self, name, tuple(value))
            elif name != "stop_list":
                object.__setattr__(self, name, (value,))
        if not self.lists:
            raise KpxError(f"Name one or more lists: {', '.join(LISTS)}.")
        for name in self.lists:
            check_choice("list", name, LISTS)
        check_choice("case rule", self.case, CASE_RULES)
        check_choice("grouping", self.group_by, GROUPINGS)
        check_choice("rule for repeats", self.repeats, REPEAT_RULES)
        check_range("max_words", self.max_words, 1, MAX_WORDS)
        check_range("seed", self.seed, 0, 2**32 - 1)
        if self.min_words is not None:
            check_range("min_words", self.min_words, 1, self.max_words)
        if self.min_count is not None:
            check_range("min_count", self.min_count, 1)
        if self.max_contexts not in ("auto", "all"):
            if not str(self.max_contexts).isdecimal() or int(self.max_contexts) < 1:
                raise KpxError(
                    "max_contexts must be a number from 1 up, all or auto, "
                    f"not {self.max_contexts!r}."
                )
            object.__setattr__(self, "max_contexts", int(self.max_contexts))


def _parse_size(size: str | int) -> int:
    if isinstance(size, int):
        return size
    if not (parts := _SIZE.fullmatch(str(size).strip())):
        raise KpxError(f"memory must be a size such as 4GB or 1500MB, not {size!r}.")
    number, prefix, is_binary = parts.groups()
    return int(float(number) * (1024 if is_binary else 1000) ** " KMGT".index(prefix.upper()))
