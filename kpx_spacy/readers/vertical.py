"""CWB and Sketch Engine vertical files: a document for each text, or each speech in one."""

import html
import re
from collections.abc import Iterator
from itertools import islice

from kpx_spacy.readers.annotated import MAX_DOCUMENT_WORDS, Word, build_doc
from kpx_spacy.readers.source import Source
from kpx_spacy.readers.vertical_columns import Columns
from kpx_spacy.text.documents import Document

# These files look like XML but rarely are: they have no root, and leave & unescaped.
_TAG = re.compile(r"<(?P<end>/)?(?P<name>[^\W\d][\w.:-]*)(?P<attributes> .*?)?(?P<empty>/)?>")
_ATTRIBUTE = re.compile(r"""([\w.:-]+)\s*=\s*(?:"((?:\\"|[^"])*)"|'([^']*)'|(\S+))""")
_ENTITY_REFERENCE = re.compile(r"&#?\w+;")
_DECLARATION = re.compile(r"<!--.*positional-attributes:(.*)-->", re.IGNORECASE)
_SPEECHES = {"speech", "sp", "u", "turn", "utterance"}
_DOCUMENTS = _SPEECHES | {"doc", "document", "text", "file", "article", "session", "chapter"}
_SENTENCES = {"s", "sentence"}
_BREAKS = _SENTENCES | {"p", "paragraph", "head", "heading", "title", "div", "item", "h1", "h2"}
_ENTITIES = {"name", "ne", "ner"}
_LEFT_OUT = {"note": "notes", "stage": "stage directions", "speaker": "speaker labels"}
_SAMPLE_LINES = 5000


def read(source: Source) -> Iterator[Document]:
    sample = [line.strip() for line in islice(source.lines(), _SAMPLE_LINES)]
    declared = next((found[1].split() for found in map(_DECLARATION.match, sample) if found), [])
    tokens = [line.split("\t") for line in sample if line and not line.startswith("<")]
    columns = Columns.find(tokens, declared)
    source.log.choices[f"Took {columns}"] += 1
    is_tagged = sum(len(cells) > 1 for cells in tokens) > 0.9 * len(tokens)
    has_sentences = any(tag and tag["name"] in _SENTENCES for tag in map(_TAG.fullmatch, sample))
    builder = _Builder(source, has_sentences)
    for number, line in source.decoded_lines():
        line = line.rstrip()
        if tag := _TAG.fullmatch(line.lstrip()):
            yield from builder.add_tag(tag)
        elif not line:
            builder.at_break |= not has_sentences
        elif not line.lstrip().startswith(("<!--", "<?xml", "<!DOCTYPE")):
            if line.startswith("\t") or (is_tagged and "\t" not in line and " " in line):
                source.report_broken(number, "neither a tag nor a word with tab-separated columns")
            else:
                yield from builder.add_word(columns.word(line.split("\t")))
    yield from builder.finish_document()


class _Builder:
    def __init__(self, source: Source, has_sentences: bool) -> None:
        self.at_break = True
        self._source = source
        self._has_sentences = has_sentences
        self._structures: dict[str, dict[str, str]] = {}  # the open ones, outermost first
        self._words: list[Word] = []
        self._entity = ""
        self._leaving_out: str | None = None
        self._n_documents = 0

    def add_word(self, word: Word) -> Iterator[Document]:
        if self._leaving_out:
            return
        if len(self._words) >= MAX_DOCUMENT_WORDS and (self.at_break or not self._has_sentences):
            yield from self.finish_document()
        word.starts_sentence = self.at_break or (False if self._has_sentences else None)
        word.entity, self._entity = self._entity, self._entity and f"I{self._entity[1:]}"
        self._words.append(word)
        self.at_break = False

    def add_tag(self, tag: re.Match[str]) -> Iterator[Document]:
        name, opens = tag["name"].lower(), not tag["end"] and not tag["empty"]
        if name == "g" and self._words and not self._leaving_out:
            self._words[-1].has_space = False
        elif name in _BREAKS:
            self.at_break = True
        elif name in _ENTITIES:
            self._entity = f"B-{_attributes(tag).get('type', 'name').upper()}" if opens else ""
        elif name in _LEFT_OUT and not (name == "speaker" and tag["attributes"]):
            self._leaving_out = name if opens else None
            self._source.log.left_out[_LEFT_OUT[name]] += not tag["end"]
        elif not tag["empty"] and self._is_document(name, tag):
            yield from self.finish_document()
            self._leaving_out = None
            while name in self._structures:  # which also closes what was left open inside it
                self._structures.popitem()
            if opens:
                self._structures[name] = _attributes(tag)

    def finish_document(self) -> Iterator[Document]:
        self.at_break = True
        if not self._words:
            return
        self._n_documents += 1
        innermost = next(reversed(self._structures.values()), {})
        meta = self._meta()
        # What is left of a structure around its inner ones must not share its id.
        document_id = self._source.document_id(innermost.pop("id", None), self._n_documents)
        yield Document(document_id, build_doc(self._words), meta)
        self._words = []

    def _is_document(self, name: str, tag: re.Match[str]) -> bool:
        if name in _DOCUMENTS or name in self._structures or name == "speaker":
            return True
        is_outermost = not any(map(self._structures.get, _DOCUMENTS)) and not self._words
        return bool(tag["attributes"]) and is_outermost

    def _meta(self) -> dict[str, str]:
        meta: dict[str, str] = {}
        for name, attributes in reversed(self._structures.items()):
            for key, value in attributes.items():
                meta[f"{name}.{key}" if key in meta or key == "id" else key] = value
            if name in _SPEECHES or name == "speaker":
                speakers = map(attributes.get, ("speaker", "who", "speaker_id", "name"))
                if speaker := next(filter(None, speakers), None):
                    meta.setdefault("speaker", speaker.lstrip("#"))
        return meta


def _attributes(tag: re.Match[str]) -> dict[str, str]:
    pairs = _ATTRIBUTE.findall(tag["attributes"] or "")
    values = {name: "".join(value).replace('\\"', '"') for name, *value in pairs}
    return {
        name: _ENTITY_REFERENCE.sub(lambda found: html.unescape(found[0]), value)
        for name, value in values.items()
        if value
    }
