"""What every reader yields and the corpus job takes."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Doc


@dataclass(frozen=True)
class Document:
    """One text of a corpus.

    `content` is raw text, in which a blank line ends a sentence, or a Doc whose tokens,
    sentences, lemmas, tags and entities are kept as they are.
    """

    id: str
    content: str | Doc
    meta: dict[str, str] = field(default_factory=dict)
