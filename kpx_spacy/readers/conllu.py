"""CoNLL-U: a document for each `# newdoc`, and for each change of `# speaker`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELD_PARSERS, DEFAULT_FIELDS, parse_comment_line, parse_line

from kpx_spacy.readers.annotated import MAX_DOCUMENT_WORDS, Word, build_doc
from kpx_spacy.readers.source import Source
from kpx_spacy.text.documents import Document

# The syntax is not used, and parsing it takes most of the time.
_PARSERS = {name: DEFAULT_FIELD_PARSERS[name] for name in ("id", "misc")}
_PARSERS |= {name: lambda cells, i: cells[i] for name in DEFAULT_FIELDS if name not in _PARSERS}
_SENTENCE_COMMENTS = ("sent_id", "text", "newpar", "global.", "s_type", "translit", "newdoc id")
_ENTITY_KEYS = ("NER", "NE", "ner", "name")

Comments = dict[str, str]


def read(source: Source) -> Iterator[Document]:
    for number, (own_id, words, meta) in enumerate(_documents(source), 1):
        yield Document(source.document_id(own_id, number), build_doc(words), meta)


def _documents(source: Source) -> Iterator[tuple[str | None, list[Word], Comments]]:
    words: list[Word] = []
    meta: Comments = {}
    own_id, name, n_parts = None, None, 0
    for comments, sentence in _sentences(source):
        is_new = "newdoc" in comments or "newdoc id" in comments
        speaker = comments.get("speaker") or comments.get("speaker_id")
        if words and (is_new or speaker != meta.get("speaker") or len(words) >= MAX_DOCUMENT_WORDS):
            yield own_id, words, meta
            words = []
        if is_new:
            name, n_parts, meta = comments.get("newdoc id"), 0, _document_meta(comments)
        if not words:
            n_parts += bool(sentence)
            own_id = f"{name}.{n_parts}" if name and n_parts > 1 else name
            meta = {key: value for key, value in meta.items() if key != "speaker"}
            meta |= {"speaker": speaker} if speaker else {}
        words += sentence
    if words:
        yield own_id, words, meta


def _document_meta(comments: Comments) -> Comments:
    return {
        key.removeprefix("newdoc ").removeprefix("meta::"): value
        for key, value in comments.items()
        if value and not key.startswith(_SENTENCE_COMMENTS)
    }


def _sentences(source: Source) -> Iterator[tuple[Comments, list[Word]]]:
    """Each sentence's comments and words. A broken sentence has no words."""
    columns: Sequence[str] = DEFAULT_FIELDS
    comments: Comments = {}
    tokens: list[Any] = []
    is_broken = False
    for number, line in enumerate(chain(source.lines(), [""]), 1):
        line = line.lstrip("\ufeff").rstrip()
        if not line:
            if tokens or is_broken:
                yield comments, [] if is_broken else _words(tokens)
                comments, tokens, is_broken = {}, [], False
        elif not source.is_decoded(line, number):
            is_broken = True
        elif line.startswith("#"):
            comments |= {key: value or "" for key, value in parse_comment_line(line)}
            columns = comments.get("global.columns", "").lower().split() or columns
        elif not is_broken:
            try:
                tokens.append(_token(line, columns))
            except ParseException as error:
                source.report_broken(number, f"not a CoNLL-U token line ({error})")
                is_broken = True


def _token(line: str, columns: Sequence[str]) -> Any:
    n_cells = line.count("\t") + 1
    if n_cells < len(columns):
        raise ParseException(f"it has {n_cells} tab-separated columns, not {len(columns)}")
    token = parse_line(line, columns, _PARSERS)
    if not token.get("form"):
        raise ParseException("it has no word")
    return token


def _words(tokens: list[Any]) -> list[Word]:
    tokens = [t for t in tokens if not (isinstance(t.get("id"), tuple) and t["id"][1] == ".")]
    words: list[Word] = []
    i = 0
    while i < len(tokens):
        token, span = tokens[i], tokens[i].get("id")
        n_parts = span[2] - span[0] + 1 if isinstance(span, tuple) else 0
        parts = [_word(part) for part in tokens[i + 1 : i + 1 + n_parts]]
        words += _as_written(_word(token), parts)
        i += 1 + n_parts
    if words:
        words[0].starts_sentence = True
    return words


def _as_written(whole: Word, parts: list[Word]) -> list[Word]:
    """Parts that spell the whole, as "ca" and "n't" do; "in" and "dem" stay the one word "im"."""
    if not parts:
        return [whole]
    if "".join(part.text for part in parts) == whole.text:
        for part in parts:
            part.has_space = False
    else:
        parts = [replace(parts[0], text=whole.text)]
    parts[-1].has_space = whole.has_space
    return parts


def _word(token: Any) -> Word:
    misc = token.get("misc") or {}
    lemma, pos, tag = (
        "" if (value := token.get(column)) in (None, "_") else value
        for column in ("lemma", "upos", "xpos")
    )
    entity = next((misc[key] for key in _ENTITY_KEYS if misc.get(key)), "")
    return Word(token["form"], lemma, pos, tag, misc.get("SpaceAfter") != "No", entity=entity)
