"""What is done to every text, whichever file or call it came from."""

import html
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from html.entities import html5

from kpx_spacy.readers.asides import remove_asides
from kpx_spacy.readers.chats import chat_messages
from kpx_spacy.readers.news import news_articles
from kpx_spacy.text.documents import Document

_FULL_LINE = 60  # no common editor wraps lines shorter than this
_SENTENCE_ENDS = tuple('.!?:"”“’»«)')
# Only with its semicolon, so that "R&D" and "?a=1&copy=2" stay. Exports often escape twice.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[a-zA-Z]\w{1,30};)")
# Between two spaces, the tag is being talked about.
_LINE_BREAK_TAG = re.compile(r"<br ?/>\n?|<(?<!\s<)br>\n?|<br>(?!\s)", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_GUTENBERG = re.compile(r"\*\*\* ?(START|END) OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*\*\*")


def _between(mark: str) -> re.Pattern[str]:
    """A pair of marks within one paragraph, which opens and closes at the edge of a word."""
    escaped = re.escape(mark)
    opening = rf"{escaped}(?<![^\s\"'“”„‘«»(\[—–-]{escaped})(?=[\w\"'“„‘«])"
    inside = rf"(?:[^\n{mark[0]}]|\n(?![ \t]*\n)){{1,2000}}+(?<!\s)"
    if mark == "*":  # as in "p < .05*"
        inside += r"(?<!\d)"
    return re.compile(rf"{opening}({inside}){escaped}(?![\w*/=]|\.\w)")


_EMPHASIS = {mark: _between(mark) for mark in ("_", "***", "**", "*")}


def cleaned(document: Document, counts: Counter[str]) -> Iterator[Document]:
    """The document without its debris: several if it is an export, and none if it is empty."""
    for part in _parts(document, counts):
        if isinstance(part.content, str):
            part = Document(part.id, _clean_text(part.content, counts), part.meta)
        if part.content:
            yield part
        else:
            counts["empty documents"] += 1


def _parts(document: Document, counts: Counter[str]) -> list[Document]:
    if not isinstance(document.content, str):
        return [document]
    text = document.content.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
    parts = news_articles(text, counts) or chat_messages(text, counts)
    if parts is None:
        return [replace(document, content=text)]
    return [
        Document(f"{document.id}#{number}", part, document.meta | meta)
        for number, (part, meta) in enumerate(parts, 1)
    ]


def _clean_text(text: str, counts: Counter[str]) -> str:
    def count(kind: str, result: tuple[str, int]) -> str:
        if result[1]:
            counts[kind] += result[1]
        return result[0]

    text = count("Project Gutenberg's headers and licences", _without_licence(text))
    if "&" in text:
        text = count("HTML escapes", _decode_entities(text))
    if "\x1b" in text:
        text = count("terminal colour codes", _COLOUR.subn("", text))
    if "_x000D_" in text:  # Excel's carriage return, which pandas passes on.
        text = count("line break tags", re.subn("_x000D_\n?", "\n", text))
    if "<" in text:
        text = count("line break tags", _LINE_BREAK_TAG.subn("\n", text))
    for mark, pair in _EMPHASIS.items():
        if mark in text:
            text = count("emphasis marks", pair.subn(r"\1", text))
    text = count("transcript asides", remove_asides(text))
    return set_off_headings(text).strip()


def _without_licence(text: str) -> tuple[str, int]:
    if "PROJECT GUTENBERG" not in text:
        return text, 0
    before, *rest = _GUTENBERG.split(text)
    if not rest:
        return text, 0
    # A file may hold several books. What follows a START is a book's text.
    books = [part for mark, part in itertools.batched(rest, 2, strict=True) if mark == "START"]
    return "\n\n".join([before, *books] if rest[0] == "END" else books), len(rest) // 2


def _decode_entities(text: str) -> tuple[str, int]:
    n_decoded = 0

    def decode(entity: re.Match[str]) -> str:
        nonlocal n_decoded
        name = entity[1]
        decoded = html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")
        n_decoded += decoded != entity[0]
        return decoded

    return _ENTITY.sub(decode, text), n_decoded


def set_off_headings(text: str) -> str:
    """Put a blank line after each heading that stands directly above its paragraph."""
    lines = text.split("\n")
    marked = []
    after_sentence = True
    for line, following in itertools.pairwise(lines):
        words = line.strip()
        is_heading = after_sentence and _is_heading(words, following.strip())
        marked.append(line + "\n" if is_heading else line)
        after_sentence = is_heading or not words or words.endswith(_SENTENCE_ENDS)
    return "\n".join([*marked, lines[-1]])


def _is_heading(line: str, following: str) -> bool:
    """Wrapping breaks a line only when the next word does not fit, so it cannot explain this."""
    if len(following) < _FULL_LINE or not line[-1:].isalnum() or line[0].islower():
        return False
    next_word = following.split(maxsplit=1)[0]
    return next_word.lstrip("\"'“„‘«»")[:1].isupper() and (
        len(line) + len(next_word) < 0.75 * len(following)
    )
