"""The text with its chunks in brackets and its idioms and keyphrases below, for a terminal."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import typer
from spacy.tokens import Doc

from kpx_spacy.annotation.annotating import Idiom, Parts, idioms_of, keyphrases_of, stretches_of
from kpx_spacy.report.controls import without_controls


def write(docs: Iterable[Doc], *, colour: bool = False) -> Iterator[str]:
    def styled(text: str, **style: Any) -> str:
        return typer.style(_printable(text), **style) if colour and style else _printable(text)

    def stretch(parts: Parts, *, is_chunk: bool) -> str:
        style: dict[str, Any] = {"fg": "cyan", "bold": True} if is_chunk else {}
        runs = groupby([("[", None), *parts, ("]", None)] if is_chunk else parts, _is_member)
        return "".join(
            styled("".join(text for text, _ in run), **style | ({"underline": True} if own else {}))
            for own, run in runs
        )

    for number, doc in enumerate(docs):
        yield "\n" * bool(number) + styled(doc.user_data["id"], bold=True) + "\n"
        parts = (stretch(own, is_chunk=bool(chunk)) for own, chunk in stretches_of(doc))
        yield "".join(parts).rstrip("\n") + "\n"
        if idioms := "; ".join(map(_named, idioms_of(doc))):
            yield f"{styled('Idioms:', bold=True)} {_printable(idioms)}\n"
        if phrases := "; ".join(keyphrase.text for keyphrase in keyphrases_of(doc)):
            yield f"{styled('Keyphrases:', bold=True)} {_printable(phrases)}\n"


def _is_member(part: tuple[str, Idiom | None]) -> bool:
    return part[1] is not None


def _named(idiom: Idiom) -> str:
    is_plain = idiom.wording.lower() == idiom.citation.lower()
    return idiom.citation if is_plain else f"{idiom.wording} ({idiom.citation})"


def _printable(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return without_controls(text, "\N{REPLACEMENT CHARACTER}", keep="\n\t\u2028\u2029")
