"""Word documents, with their tracked changes accepted: a file is a document."""

from collections.abc import Iterator
from zipfile import BadZipFile

import docx
from lxml import etree

from kpx_spacy.readers import markup
from kpx_spacy.readers.markup import BLOCK, IGNORED, INLINE, NEW_LINE, Role, left_out, roles
from kpx_spacy.readers.source import Source, parsing
from kpx_spacy.readers.unpacking import check_office_file
from kpx_spacy.text.documents import Document

# Not `paragraph.text`, which misses tracked insertions, content controls and text boxes.
_ROLES = {
    "p": BLOCK,
    "tab": Role(" "),
    "noBreakHyphen": Role("-"),
    "del": left_out("deleted passages"),
    "commentReference": left_out("comments"),
    **roles("br cr", NEW_LINE),
    **roles("footnoteReference endnoteReference", left_out("notes")),
    **roles("headerReference footerReference", left_out("page headers and footers")),
    **roles("pPr rPr sdtPr instrText moveFrom Fallback rt", IGNORED),
}


def read(source: Source) -> Iterator[Document]:
    faults = (BadZipFile, KeyError, ValueError, etree.XMLSyntaxError)
    with source.open_seekable() as stream, parsing("Word document", *faults):
        check_office_file(stream)
        body = docx.Document(stream).element.body
    # A plain copy, since python-docx's elements answer `.text` with their children's.
    body = etree.fromstring(etree.tostring(body), etree.XMLParser(**markup.SAFE_XML))
    yield Document(source.name, markup.TextCollector(_role, source.log.left_out).text_of(body))


def _role(element: etree._Element) -> Role:
    name = markup.local_name(element)
    if name != "t":
        element.text = None  # such as a picture's position
    return _ROLES.get(name, INLINE)
