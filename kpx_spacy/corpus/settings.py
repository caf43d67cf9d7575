"""The settings of the corpus job. `docs/commands.md` describes each one."""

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

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        names = [field.name for field in fields(cls)]
        for name in keywords:
            if name not in names:
                close = get_close_matches(name, names, n=1)
                advice = f"Is it {close[0]}?" if close else f"The settings are: {', '.join(names)}."
                raise KpxError(f"Unknown setting {name!r}. {advice}")
        return cls(**keywords)

    def __post_init__(self) -> None:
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
