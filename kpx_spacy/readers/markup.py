"""Running text from a tree of elements. HTML, TEI, Word and Swissdox each bring their roles."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
from lxml import etree

from kpx_spacy.readers.source import BrokenFile
from kpx_spacy.text.documents import Mark

# Markers for what the elements mean, since white space in markup means nothing.
LINE_BREAK = "\u2028"
GLUE = "\x00"
MID_WORD = "\x01"
PAGE_END = "\x02"
TOKEN_START, TOKEN_END = "\x03", "\x04"

_TEXT_ONLY: dict[str, Any] = {"remove_comments": True, "remove_pis": True, "no_network": True}
# No DTD, file or address that a document names is ever opened.
SAFE_XML = _TEXT_ONLY | {"resolve_entities": "internal", "load_dtd": False}

# A line that ends in a hyphen keeps its end, since a word may go on in the next.
_SPACES = re.compile(r"(?P<line_end>(?<=\w[-‐])[ \t\r]*\n[ \t\r\n\f]*)|[ \t\r\n\f]{2,}|[\t\r\n\f]")
_JOINTS = re.compile(rf"[-¬\xad]?[ \n]?{MID_WORD}[ {MID_WORD}]*| ?{GLUE}[ {GLUE}]*|(?<=\w)[¬\xad] ")
# Read as HTML, these would hold the rest of the page.
_EMPTY_IN_XHTML = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]*/>")
_BREAKS = re.compile(rf"[ \n]?{LINE_BREAK}\s*")
_NO_LETTERS = re.compile(r"\W+")

LooksOf = Callable[[etree._Element], Iterable[str]]


class Role(NamedTuple):
    """What stands for an element's start and end, and whether its content is text."""

    before: str = ""
    after: str = ""
    is_text: bool = True
    counted_as: str | None = None


INLINE = Role()
BLOCK = Role(LINE_BREAK * 2, LINE_BREAK * 2)
SPACED = Role(" ", " ")
NEW_LINE = Role(LINE_BREAK)
IGNORED = Role(is_text=False)


def left_out(kind: str, leaving: Role = INLINE) -> Role:
    return Role(leaving.before, is_text=False, counted_as=kind)


def roles(names: str, role: Role) -> dict[str, Role]:
    return dict.fromkeys(names.split(), role)


def local_name(element: etree._Element) -> str:
    return element.tag.rpartition("}")[2]


class TextCollector:
    def __init__(self, role_of: Callable[[etree._Element], Role], counts: Counter[str]) -> None:
        self._role_of = role_of
        self._counts = counts
        self._pieces: list[str] = []

    def text_of(self, root: etree._Element) -> str:
        for _ in self.walk(root):
            pass
        return self.take()

    def text_and_layout(
        self, root: etree._Element, looks_of: LooksOf | None
    ) -> tuple[str, tuple[Mark, ...]]:
        """Elements are traced by counting letters and digits, which `take` leaves as they are."""
        if looks_of is None:
            return self.text_of(root), ()
        marks, starts, n_letters, n_counted = [], [], 0, 0
        for event, element in self.walk(root):
            n_letters += len(_NO_LETTERS.sub("", "".join(self._pieces[n_counted:])))
            n_counted = len(self._pieces)
            if event == "start":
                starts.append(n_letters)
            elif (start := starts.pop()) < n_letters:
                marks += [(start, n_letters - 1, look) for look in looks_of(element)]
        text = self.take()
        masked = _NO_LETTERS.sub(lambda found: " " * len(found[0]), text).encode("ascii", "replace")
        places = np.flatnonzero(np.frombuffer(masked, np.uint8) != ord(" "))
        layout = (Mark(int(places[a]), int(places[b]) + 1, look) for a, b, look in sorted(marks))
        return text, tuple(layout)

    def walk(self, root: etree._Element) -> Iterator[tuple[str, etree._Element]]:
        """Collect the text, pausing at the "start" and "end" of each element that is text."""
        open_roles = []
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            if event == "start":
                role = self._role_of(element)
                open_roles.append(role)
                if role.is_text:
                    yield event, element
                    self._pieces += role.before, element.text or ""
                    continue
                walker.skip_subtree()
                self._pieces.append(role.before)
                if role.counted_as:
                    self._counts[role.counted_as] += 1
            else:
                role = open_roles.pop()
                self._pieces.append(role.after)
                if role.is_text:
                    yield event, element
                if open_roles:
                    self._pieces.append(element.tail or "")

    def take(self) -> str:
        """The text since the last call, with a blank line between paragraphs."""
        text = "".join(self._pieces).replace(f"-{PAGE_END}", "-\n").replace(PAGE_END, "")
        text = text.replace(TOKEN_END + TOKEN_START, " ")
        text = text.replace(TOKEN_START, "").replace(TOKEN_END, "")
        text = _JOINTS.sub("", _SPACES.sub(lambda found: "\n" if found["line_end"] else " ", text))
        self._pieces.clear()
        return _BREAKS.sub(lambda found: "\n" * min(2, found[0].count(LINE_BREAK)), text).strip()


def xml_part(archive: ZipFile, name: str) -> etree._Element:
    return etree.fromstring(archive.read(name), etree.XMLParser(**SAFE_XML))


def parse_html(markup: str) -> etree._Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, **_TEXT_ONLY)
    markup = _EMPTY_IN_XHTML.sub("", markup)
    root = etree.fromstring(markup.encode() or b" ", parser)
    for error in parser.error_log.filter_from_fatals():  # the parser has dropped the rest
        raise BrokenFile(f"not readable as HTML ({error.message.strip()})", error.line)
    return etree.Element("html") if root is None else root
