"""The text with its chunks in brackets and its keyphrases below, for a terminal."""

from collections.abc import Iterable, Iterator

import typer
from spacy.tokens import Doc

from kpx_spacy.annotation.annotating import keyphrases_of, stretches_of
from kpx_spacy.report.controls import without_controls


def write(docs: Iterable[Doc], *, colour: bool = False) -> Iterator[str]:
    def styled(text: str, fg: str | None = None) -> str:
        return typer.style(_printable(text), fg, bold=True) if colour else _printable(text)

    for number, doc in enumerate(docs):
        yield "\n" * bool(number) + styled(doc.user_data["id"]) + "\n"
        parts = (
            styled(f"[{text}]", fg="cyan") if chunk else _printable(text)
            for text, chunk in stretches_of(doc)
        )
        yield "".join(parts).rstrip("\n") + "\n"
        if phrases := "; ".join(keyphrase.text for keyphrase in keyphrases_of(doc)):
            yield f"{styled('Keyphrases:')} {_printable(phrases)}\n"


def _printable(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return without_controls(text, "\N{REPLACEMENT CHARACTER}", keep="\n\t\u2028\u2029")
