"""CWB and Sketch Engine vertical files: a document for each text, or each speech in one."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from xml.sax.saxutils import unescape

from kpx_spacy.readers.annotated import MAX_DOCUMENT_WORDS, UNIVERSAL_TAGS, Word, build_doc
from kpx_spacy.readers.source import Source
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
_LEMPOS = re.compile(r"(?<=.)-[a-z]$")  # Sketch Engine's "walk-v"
_TAG_NAMES = ("upos", "xpos", "tag", "pos")
_NO_TAGS = {"ref", "id", "deprel", "dephead", "head", "feats", "msd", "ner", "misc"}
_NO_VALUE = ("", "_", "-", "<unknown>", "__UNDEF__")
_QUOTES = {"&quot;": '"', "&apos;": "'"}
_SAMPLE_LINES = 5000


def read(source: Source) -> Iterator[Document]:
    sample = [line.strip() for line in islice(source.lines(), _SAMPLE_LINES)]
    declared = next((found[1].split() for found in map(_DECLARATION.match, sample) if found), [])
    tokens = [line.split("\t") for line in sample if line and not line.startswith("<")]
    columns = _Columns.find(tokens, declared)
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
            cells = line.split("\t")
            has_word = any(cells[columns.text : columns.text + 1])
            if not has_word or (is_tagged and len(cells) == 1 and " " in line):
                source.report_broken(number, "neither a tag nor a word with tab-separated columns")
            else:
                yield from builder.add_word(columns.word(cells))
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


@dataclass(frozen=True)
class _Columns:
    text: int
    lemma: int | None
    pos: int | None
    tag: int | None
    is_lempos: bool

    @classmethod
    def find(cls, sample: list[list[str]], declared: list[str]) -> _Columns:
        width = max(map(len, sample), default=1)
        columns = [[_cell(row, i) for row in sample] for i in range(width)]
        names = [name.lower().rstrip("/") for name in declared[:width]]

        def named(*choices: str) -> int | None:
            return next((names.index(name) for name in choices if name in names), None)

        text = named("word", "form", "token") or 0
        others = [i for i in range(width) if i != text and not set(names[i : i + 1]) & _NO_TAGS]
        wordlike = [i for i in others if _share(columns[text], columns[i], n_letters=2) > 0.5]
        lemma = named("lemma", "lempos")
        if lemma is None:
            # Lower-cased or normalised words follow the text more closely than lemmas do.
            lemma = min(wordlike, key=lambda i: _share(columns[text], columns[i]), default=None)
        tags = [names.index(name) for name in _TAG_NAMES if name in names] or [
            i for i in others if i not in (*wordlike, lemma) and _holds_tags(columns[i])
        ]
        pos = next((i for i in tags if {*columns[i]} - {""} <= UNIVERSAL_TAGS), None)
        lemmas = [""] if lemma is None else columns[lemma] or [""]
        is_lempos = fmean(bool(_LEMPOS.search(value)) for value in lemmas) > 0.5
        return cls(text, lemma, pos, next((i for i in tags if i != pos), None), is_lempos)

    def word(self, cells: list[str]) -> Word:
        lemma = unescape(_cell(cells, self.lemma), _QUOTES)
        lemma = _LEMPOS.sub("", lemma) if self.is_lempos else lemma
        tags = _cell(cells, self.pos), _cell(cells, self.tag)
        return Word(unescape(cells[self.text], _QUOTES), lemma, *tags)

    def __str__(self) -> str:
        held = {"lemmas": self.lemma, "universal tags": self.pos, "tags": self.tag}
        found = (f"{name} from column {i + 1}" for name, i in held.items() if i is not None)
        return ", ".join([f"words from column {self.text + 1}", *found])


def _cell(cells: list[str], column: int | None) -> str:
    value = cells[column] if column is not None and column < len(cells) else ""
    return "" if value in _NO_VALUE else value


def _share(words: list[str], values: list[str], n_letters: int | None = None) -> float:
    """The share of words that a column repeats, whole or in their first letters."""
    pairs = [(w.lower(), _LEMPOS.sub("", v).lower()) for w, v in zip(words, values, strict=True)]
    alike = [w[:n_letters] == v[:n_letters] for w, v in pairs if w.isalpha() or not w.isascii()]
    return fmean(alike or [0])


def _holds_tags(values: list[str]) -> bool:
    return fmean(value[:1].isalpha() and "=" not in value for value in values) > 0.5
