"""Rich Text: a file is a document."""

import re
from collections.abc import Iterator

from striprtf.striprtf import rtf_to_text

from kpx_spacy.readers.source import BrokenFile, Source, parsing
from kpx_spacy.text.documents import Document

# The library ends paragraphs and cells with no blank line, and adds a link's address to its text.
_PARAGRAPH_END = re.compile(r"(\\\\)|\\(?:(?:par|cell|nestcell)\b ?|\r?\n)")
_LINK = re.compile(r'HYPERLINK(?=\s+["\\])', re.IGNORECASE)
# Hidden or deleted text goes on until it is switched off, or its group ends.
_SHOWN_AGAIN = r"\\(?:v0|deleted0|plain\b)"
_UNSHOWN = re.compile(rf"(\\\\)|\\(v|deleted)1?\b(?:(?!{_SHOWN_AGAIN})(?:\\.|[^{{}}\\]))*+")
_LEFT_OUT = {
    "notes": r"\\footnote\b",
    "page headers and footers": r"\{\\(?:head|foot)er[lrf]?\b",
}


def read(source: Source) -> Iterator[Document]:
    markup = source.read_text().lstrip()
    if not markup.startswith("{\\rtf"):
        raise BrokenFile("not a readable RTF file (it does not start with {\\rtf)")
    counts = source.log.left_out
    for kind, pattern in _LEFT_OUT.items():
        counts[kind] += len(re.findall(pattern, markup))

    def remove(unshown: re.Match[str]) -> str:
        if unshown[2]:
            counts["hidden passages" if unshown[2] == "v" else "deleted passages"] += 1
        return unshown[1] or "{}"  # which ends a control word before it

    markup = _UNSHOWN.sub(remove, _LINK.sub("", markup))
    markup = _PARAGRAPH_END.sub(lambda found: found[1] or "\\sect ", markup)
    with parsing("RTF file", ValueError, LookupError, TypeError, OverflowError):
        text = rtf_to_text(markup)
    # An emoji comes as the two halves of its UTF-16.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    yield Document(source.name, re.sub(r"\n\s*\n", "\n\n", text).strip())
