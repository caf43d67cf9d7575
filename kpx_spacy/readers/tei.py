"""TEI: a document for each speech, and for each chapter of what is not speech."""

import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from kpx_spacy.readers import markup
from kpx_spacy.readers.markup import (
    BLOCK,
    IGNORED,
    INLINE,
    SPACED,
    Role,
    left_out,
    local_name,
    roles,
)
from kpx_spacy.readers.source import BrokenFile, NotCorpus, Source
from kpx_spacy.text.documents import Document

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_ROOTS = ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2")
_SPEECHES = ("sp", "u")
_UNITS = ("chapter", "letter", "poem", "article", "entry", "story")
# The first that exists: when the work was made, and never when the file was.
_DATES = (
    "{*}teiHeader//{*}creation//{*}date",
    "{*}teiHeader//{*}settingDesc//{*}date",
    "{*}teiHeader//{*}correspAction//{*}date",
    "{*}teiHeader//{*}bibl[@type='firstEdition']//{*}date",
    "{*}standOff//{*}event[@type='print']",
    "{*}teiHeader//{*}sourceDesc//{*}date",
)
_DIVISION = re.compile(r"div\d?")
_APPARATUS = left_out("title pages, cast lists and indexes", BLOCK)
_APPARATUS_TYPES = re.compile(
    r"title.?page|front|contents|toc|index|notes|bibliography|imprint|dramatis.personae",
    re.IGNORECASE,
)
_ROLES = {
    **roles("text front body back p ab s head lg sp u item label cell trailer byline", BLOCK),
    **roles("opener closer salute signed dateline epigraph argument postscript addrLine", BLOCK),
    **roles("l space pause", SPACED),
    **roles("standOff facsimile sourceDoc index figDesc desc interpGrp spanGrp linkGrp", IGNORED),
    **roles("titlePage castList listBibl", _APPARATUS),
    **roles("incident kinesic vocal writing", left_out("transcript asides", SPACED)),
    **roles("del surplus", left_out("deleted passages")),
    **roles("wit witDetail listApp", IGNORED),
    "teiHeader": left_out("TEI headers"),
    "note": left_out("notes"),
    "stage": left_out("stage directions", SPACED),
    "speaker": left_out("speaker labels", BLOCK),
    "fw": left_out("page headers and footers"),
    "gap": left_out("gaps", SPACED),
    "formula": left_out("formulas", SPACED),
    "include": left_out("included files"),
}
_OPENING, _CLOSING = set("(["), set(".,;:!?)]")
_FED_BYTES = 1 << 16  # The parser refuses 10 MB at once.
_PREFERRED = ("corr", "reg", "expan")

Meta = dict[str, str]


def read(source: Source) -> Iterator[Document]:
    people: dict[str, Meta] = {}
    number = 0
    for element in _works_and_people(source):
        if local_name(element) not in _ROOTS:
            people[element.get(_XML_ID, "")] = _person(element)
            continue
        work = _work(element)
        for text, part in _parts(element, people, source.log.left_out):
            number += 1
            yield Document(source.document_id(None, number), text, work | part)
        element.clear()
    if not number:
        raise NotCorpus("it has no <text> with words in it; included files are not followed")


def _works_and_people(source: Source) -> Iterator[etree._Element]:
    """Each <TEI> and <person> as soon as it is complete, so that a <teiCorpus> streams."""
    parser = etree.XMLPullParser(("start", "end"), encoding="utf-8", **markup.SAFE_XML)
    root = None
    try:
        for piece in _pieces(source):
            parser.feed(piece)
            for event, element in parser.read_events():
                name = local_name(element)
                if root is None and (root := name) not in _ROOTS:
                    raise NotCorpus(f"it is XML, but not TEI: its root is <{root}>")
                if event == "end" and name in ("TEI", "TEI.2", "person", "personGrp"):
                    yield element
        parser.close()
    except etree.XMLSyntaxError as error:
        raise BrokenFile(f"not well-formed XML ({error.msg})", error.lineno or None) from None


def _pieces(source: Source) -> Iterator[bytes]:
    for number, line in enumerate(source.lines(), 1):
        source.require_decoded(line, number)
        # White space before the declaration is harmless, but not XML.
        data = (line.lstrip() if number == 1 else line).encode()
        for start in range(0, len(data), _FED_BYTES):
            yield data[start : start + _FED_BYTES]


def _parts(
    work: etree._Element, people: dict[str, Meta], counts: Counter[str]
) -> Iterator[tuple[str, Meta]]:
    collector = markup.TextCollector(_role, counts)
    open_parts: list[tuple[etree._Element, Meta]] = [(work, {})]
    for event, element in collector.walk(work):
        current, meta = open_parts[-1]
        if event == "end" and element is current:
            open_parts.pop()
        elif event == "start" and local_name(element) in _SPEECHES:
            open_parts.append((element, meta | _speaker(element, people)))
        elif event == "start" and _is_chapter(element):
            heading = _words(element.find("{*}head")) or element.get("n", "")
            open_parts.append((element, meta | _filled(chapter=heading)))
            if _follows_only_headings(element):
                continue  # "Part One" opens its first chapter, and is no document of its own
        else:
            continue
        if text := collector.take():
            yield text, meta


def _is_chapter(element: etree._Element) -> bool:
    if not _is_division(element):
        return False
    if any(above.get("type") in _UNITS for above in element.iterancestors()):
        return False
    has_heading = element.find("{*}head") is not None
    return has_heading or element.get("type") in _UNITS or not _is_division(element.getparent())


def _follows_only_headings(division: etree._Element) -> bool:
    parent = division.getparent()
    if not _is_division(parent) and parent.getprevious() is not None:
        return False
    before = map(local_name, division.itersiblings(preceding=True))
    return all(name in ("head", "pb", "milestone") for name in before)


def _speaker(speech: etree._Element, people: dict[str, Meta]) -> Meta:
    ids = [pointer.lstrip("#") for pointer in speech.get("who", "").split()]
    speaker = "|".join(ids) or _words(speech.find("{*}speaker")).rstrip(".:")
    return people.get(speaker, {}) | _filled(speaker=speaker)


def _person(person: etree._Element) -> Meta:
    sex = person.find("{*}sex")
    value = person.get("sex", "") if sex is None else sex.get("value") or _words(sex)
    return _filled(speaker_name=_words(person.find("{*}persName")), sex=value)


def _work(work: etree._Element) -> Meta:
    author = work.find("{*}teiHeader//{*}titleStmt/{*}author")
    name = None if author is None else author.find("{*}persName")
    dates = (found.get("when") or _words(found) for path in _DATES for found in work.iterfind(path))
    date = next(filter(None, dates), "")
    year = re.search(r"\d{4}", date)
    return _filled(
        title=_words(work.find("{*}teiHeader//{*}titleStmt/{*}title")),
        author=_words(author if name is None else name, separator=" "),
        date=date,
        year=year[0] if year else "",
        language=work.get(_XML_LANG, ""),
        work=work.get(_XML_ID, ""),
    )


def _words(element: etree._Element | None, separator: str = "") -> str:
    if element is None:
        return ""
    pieces = element.xpath(".//text()[not(ancestor::*[local-name() = 'note'])]")
    return " ".join(separator.join(pieces).split())


def _filled(**meta: str) -> Meta:
    return {name: value for name, value in meta.items() if value}


def _is_division(element: etree._Element) -> bool:
    return bool(_DIVISION.fullmatch(local_name(element)))


def _role(element: etree._Element) -> Role:
    name = local_name(element)
    if name in _ROLES:
        return _ROLES[name]
    if _is_division(element):
        return _APPARATUS if _APPARATUS_TYPES.fullmatch(element.get("type", "")) else BLOCK
    if name in ("lb", "pb", "cb", "gb", "milestone"):
        return _break_role(name, element.get("break"))
    if name in ("lem", "rdg"):
        return INLINE if _stands_in_text(element) else left_out("variant readings")
    if name in ("w", "pc"):
        return _token_role(element)
    if name in ("forename", "surname", "roleName", "nameLink"):
        return Role(markup.TOKEN_START, markup.TOKEN_END)
    if name in ("choice", "subst", "app"):  # Their white space is only indentation.
        element.text = (element.text or "").strip()
        for reading in element:
            reading.tail = (reading.tail or "").strip()
        return INLINE
    parent = element.getparent()
    parent_name = "" if parent is None else local_name(parent)
    if parent_name == "choice":
        best = min(parent, key=lambda reading: local_name(reading) not in _PREFERRED)
        return INLINE if element is best else left_out("variant readings")
    if name == "seg" and parent_name == "u" and not (parent.text or "").strip():
        return BLOCK  # parliamentary corpora's paragraphs
    return INLINE


def _break_role(name: str, breaks_word: str | None) -> Role:
    if breaks_word == "no":
        return Role(markup.MID_WORD)
    # Editions put pages' ends inside words without saying so, and else have a space beside them.
    return Role("\n" if name == "lb" or breaks_word == "yes" else markup.PAGE_END)


def _stands_in_text(reading: etree._Element) -> bool:
    """The editor's lemma does, or else the first witness's reading."""
    entry = next(reading.iterancestors("{*}app"), None)
    if entry is None or entry.get("from"):  # It points at words that are in the text already.
        return False
    paths = ("{*}lem", "{*}rdgGrp/{*}lem", ".//{*}rdg")
    return reading is next((found for path in paths for found in entry.iterfind(path)), None)


def _token_role(token: etree._Element) -> Role:
    """Two tokens are set apart even where nothing but other markup stands between them."""
    if local_name(token.getparent()) == "w":
        return INLINE
    join = token.get("join")
    if local_name(token) == "w":
        before, after = markup.TOKEN_START, markup.TOKEN_END
    else:
        before = markup.TOKEN_START if token.text in _OPENING else ""
        after = markup.TOKEN_END if token.text in _CLOSING else ""
    return Role(
        markup.GLUE if join in ("left", "both") else before,
        markup.GLUE if join in ("right", "both") else after,
    )
