"""What every reader yields and the corpus job takes."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from spacy.tokens import Doc


LOOKS = ("title", "heading", "bold", "italic", "underline", "link", "list", "table")


class Mark(NamedTuple):
    """Characters that have one of the `LOOKS`."""

    start: int
    end: int
    look: str


@dataclass(frozen=True)
class Document:
    """One text of a corpus.

    `content` is raw text, in which a blank line ends a sentence, or a Doc whose tokens,
    sentences, lemmas, tags and entities are kept as they are. `layout` points into raw text,
    so only a `verbatim` reader gives it.
    """

    id: str
    content: str | Doc
    meta: dict[str, str] = field(default_factory=dict)
    layout: tuple[Mark, ...] = field(default=(), repr=False)
