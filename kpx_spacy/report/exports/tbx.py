"""A glossary in TBX-Basic (ISO 30042:2008), which translation tools import."""

import re
from pathlib import Path
from typing import Any

from lxml import etree
from lxml.builder import E

from kpx_spacy.report.exports.chosen import Chosen
from kpx_spacy.report.exports.entries import glossary_entries
from kpx_spacy.report.methods import methods_paragraph
from kpx_spacy.text.spelling import lowered
from kpx_spacy.wording import counted

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_DOCTYPE = '<!DOCTYPE martif SYSTEM "TBXBasiccoreStructV02.dtd">'
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_tbx(chosen: Chosen, path: Path) -> None:
    lang = {_LANG: chosen.results.run["lang"]}
    header = E.martifHeader(
        E.fileDesc(E.sourceDesc(_leaf("p", methods_paragraph(chosen.results)))),
        E.encodingDesc(E.p("TBXBasicXCSV02.xcs", type="XCSURI")),
    )
    entries = (
        E.termEntry(E.langSet(lang, *_terms(entry)), id=f"c{number}")
        for number, entry in enumerate(glossary_entries(chosen).to_dict("records"), 1)
    )
    root = E.martif(lang, header, E("text", E.body(*entries)), type="TBX-Basic")
    options = {"xml_declaration": True, "encoding": "UTF-8", "pretty_print": True}
    path.write_bytes(etree.tostring(root, doctype=_DOCTYPE, **options))


def _terms(entry: dict[str, Any]) -> list[etree._Element]:
    """The phrase, and then its other forms."""
    term = E.tig(_leaf("term", entry["phrase"]))
    if entry["example"]:
        context = _leaf("descrip", entry["example"], type="context")
        term.append(E.descripGrp(context, _leaf("admin", entry["source"], type="source")))
    if entry["note"]:
        term.append(_leaf("note", entry["note"]))
    counts = counted(entry["frequency"], "occurrence"), counted(entry["documents"], "document")
    term.append(E.note(" in ".join(counts)))
    variants = (
        E.tig(_leaf("term", form), E.termNote("variant", type="termType"))
        for form in entry["forms"].split(" | ")
        if lowered(form) not in ("", lowered(entry["phrase"]))
    )
    return [term, *variants]


def _leaf(tag: str, text: str, **attributes: str) -> etree._Element:
    return E(tag, _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", text), **attributes)
