"""Records with named fields, from JSON or a table: which field is the text, and the rest."""

import datetime
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from statistics import fmean
from typing import Any

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.source import (
    SURROGATE,
    NotCorpus,
    Source,
    check_size,
    first_surrogate,
    take_sample,
)
from kpx_spacy.text.documents import Document

Record = Mapping[str, Any]

_TEXT_NAMES = ("text", "fulltext", "content", "body", "texte", "testo", "texto", "tekst", "inhalt")
_ID_NAMES = ("id", "docid", "documentid", "textid")
_FILE_NAMES = ("file", "filename", "path", "datei", "dateiname", "fichier")
_NESTED_NAMES = ("meta", "metadata")


def field_key(name: object) -> str:
    """A field's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def names_text(name: object, text_column: str | None) -> bool:
    return field_key(name) in ((field_key(text_column),) if text_column else _TEXT_NAMES)


def find_field(names: Iterable[str], keys: Sequence[str]) -> str | None:
    """The name that spells the earliest of `keys`."""
    by_key = {field_key(name): name for name in reversed(list(names))}
    return next((by_key[key] for key in keys if key in by_key), None)


def documents_from_records(
    source: Source, records: Iterator[tuple[int | None, Record]]
) -> Iterator[Document]:
    """A document for each record, which comes with its line number."""
    sample = take_sample(records)
    if not sample:
        return
    names = list(dict.fromkeys(name for _, record in sample for name in record))
    is_swissdox = _is_swissdox(source, names, sample[0][1])
    text_field = _choose_text_field(source, names, [record for _, record in sample])
    id_field = find_field(names, _ID_NAMES)
    for number, (line, record) in enumerate(chain(sample, records), 1):
        fields = dict(record)
        name = text_field if text_field in fields else find_field(fields, [field_key(text_field)])
        if name is None:
            source.report_broken(line, f"the record has no field {text_field!r}")
            continue
        text = fields.pop(name)
        if isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
            text = "\n\n".join(text)
        if isinstance(text, dict | list | bytes):
            source.report_broken(line, f"the field {name!r} does not hold text")
            continue
        text = as_text(text)
        check_size(len(text))
        if is_swissdox:
            from kpx_spacy.readers.html import swissdox_article

            text, fields = swissdox_article(text, flat_meta(fields), source.log.left_out)
        own_id = as_text(fields.pop(id_field, None)).strip() if id_field else None
        yield Document(source.document_id(own_id, number), text, flat_meta(fields))


def flat_meta(fields: Record, prefix: str = "") -> dict[str, str]:
    """Fields as strings: `meta` is merged in, other objects give dotted names, lists use |."""
    meta: dict[str, str] = {}
    for name, value in fields.items():
        name = prefix + as_text(name)
        if isinstance(value, Mapping):
            meta |= flat_meta(value, "" if name.lower() in _NESTED_NAMES else f"{name}.")
            continue
        values = value if isinstance(value, list | tuple) else [value]
        scalars = (v for v in values if not isinstance(v, Mapping | list | tuple | bytes))
        if text := "|".join(map(as_text, scalars)).strip():
            meta[name] = text
    return meta


def as_text(value: object) -> str:
    """A value as a spreadsheet shows it: 2001 is not "2001.0", and a date has no midnight."""
    if isinstance(value, str):
        # JSON can hold half an emoji.
        return SURROGATE.sub("\ufffd", value) if first_surrogate(value) else value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)


def _choose_text_field(source: Source, names: list[str], sample: list[Record]) -> str:
    listing = ", ".join(map(repr, names[:30]))
    if wanted := source.options.text_column:
        found = wanted if wanted in names else find_field(names, [field_key(wanted)])
        if found is None:
            raise NotCorpus(f"it has no column {wanted!r}, only {listing}")
        return found
    if "text" in names:
        return "text"
    lengths = {name: fmean(_prose_length(record.get(name)) for record in sample) for name in names}
    longest = sorted(names, key=lengths.__getitem__, reverse=True)
    named = [name for name in longest if names_text(name, None)]
    # "Content" may as well head a column of categories.
    if named and (field_key(named[0]) == "text" or 3 * lengths[named[0]] >= lengths[longest[0]]):
        return named[0]
    if not names or lengths[longest[0]] < 15:
        raise NotCorpus(f"none of its columns ({listing}) holds text; name one with --text-column")
    if source.found_in_folder and find_field(names, _FILE_NAMES) and lengths[longest[0]] < 200:
        raise NotCorpus("it seems to describe other files; if not, pass --text-column")
    rivals = [name for name in longest if 3 * lengths[name] > lengths[longest[0]]]
    if len(rivals) > 1:
        raise KpxError(
            f"{source.location}: the text could be in {' or '.join(map(repr, rivals))}. "
            "Choose one with --text-column."
        )
    source.log.choices[f"Took the text from column {longest[0]!r}"] += 1
    return longest[0]


def _is_swissdox(source: Source, names: list[str], first: Record) -> bool:
    content = find_field(names, ["content"])
    wanted = field_key(source.options.text_column or "content")
    if not content or "text" in names or wanted != "content":
        return False
    return bool(find_field(names, ["mediumcode"])) or as_text(first.get(content)).startswith("<tx>")


def _prose_length(value: object) -> int:
    """Links, codes and time stamps may be long, but they are not prose."""
    if not isinstance(value, str) or not any(map(str.isalpha, value[:200])):
        return 0
    return len(value) if " " in value.strip() or not value.isascii() else 0
