"""What a vertical file's columns hold, which the file seldom says."""

import re
from dataclasses import dataclass
from statistics import fmean
from xml.sax.saxutils import unescape

from kpx_spacy.readers.annotated import UNIVERSAL_TAGS, Word

_LEMPOS = re.compile(r"(?<=.)-[a-z]$")  # Sketch Engine's "walk-v"
_NO_VALUE = ("", "_", "-", "<unknown>", "__UNDEF__")
_QUOTES = {"&quot;": '"', "&apos;": "'"}


@dataclass(frozen=True)
class Columns:
    lemma: int | None
    pos: int | None
    tag: int | None
    is_lempos: bool

    @classmethod
    def find(cls, sample: list[list[str]], declared: list[str]) -> "Columns":
        width = max(map(len, sample), default=1)
        columns = [[_cell(row, i) for row in sample] for i in range(width)]
        others = range(1, width)
        named = (i for i in others if declared[i : i + 1] in (["lemma"], ["lempos"]))
        wordlike = [i for i in others if _share(columns[0], columns[i], n_letters=2) > 0.5]
        # A column of lower-cased or normalised words follows the text more closely than lemmas do.
        least_alike = min(wordlike, key=lambda i: _share(columns[0], columns[i]), default=None)
        lemma = next(named, least_alike)
        tags = [i for i in others if i not in (*wordlike, lemma) and _holds_tags(columns[i])]
        pos = next((i for i in tags if {*columns[i]} - {""} <= UNIVERSAL_TAGS), None)
        is_lempos = (
            lemma is not None
            and fmean(bool(_LEMPOS.search(value)) for value in columns[lemma]) > 0.5
        )
        return cls(lemma, pos, next((i for i in tags if i != pos), None), is_lempos)

    def word(self, cells: list[str]) -> Word:
        lemma = unescape(_cell(cells, self.lemma), _QUOTES)
        return Word(
            unescape(cells[0], _QUOTES),
            _LEMPOS.sub("", lemma) if self.is_lempos else lemma,
            _cell(cells, self.pos),
            _cell(cells, self.tag),
        )

    def __str__(self) -> str:
        held = {"lemmas": self.lemma, "universal tags": self.pos, "tags": self.tag}
        found = (f"{name} from column {i + 1}" for name, i in held.items() if i is not None)
        return ", ".join(["words from column 1", *found])


def _cell(cells: list[str], column: int | None) -> str:
    value = cells[column] if column is not None and column < len(cells) else ""
    return "" if value in _NO_VALUE else value


def _share(words: list[str], values: list[str], n_letters: int | None = None) -> float:
    """The share of words that a column repeats, whole or in their first letters."""
    pairs = [(w.lower(), _LEMPOS.sub("", v).lower()) for w, v in zip(words, values, strict=True)]
    return fmean(
        [w[:n_letters] == v[:n_letters] for w, v in pairs if w.isalpha() or not w.isascii()] or [0]
    )


def _holds_tags(values: list[str]) -> bool:
    return fmean(value[:1].isalpha() and "=" not in value for value in values) > 0.5
