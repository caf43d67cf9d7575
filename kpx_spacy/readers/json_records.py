"""JSON Lines, and JSON files that hold a list of records."""

import json
from collections.abc import Iterator
from typing import Any

from kpx_spacy.readers.records import Record, documents_from_records
from kpx_spacy.readers.source import TOO_DEEP, BrokenFile, Source
from kpx_spacy.text.documents import Document


def _whole_number(digits: str) -> int | str:
    """Python refuses to convert thousands of digits."""
    return int(digits) if len(digits) < 100 else digits


# A raw tab in a string does no harm.
_decode = json.JSONDecoder(strict=False, parse_int=_whole_number).decode


def read(source: Source) -> Iterator[Document]:
    return documents_from_records(source, _records(source))


def _is_one_value(source: Source) -> bool:
    """People give either suffix to either layout, so the first line decides."""
    first = next((line.strip() for line in source.lines() if line.strip()), "")
    if source.suffix == ".json":
        return first.startswith("[") or first == "{"
    return first == "[" or first.startswith("[{")


def _line_by_line(source: Source) -> Iterator[tuple[int | None, Any]]:
    for number, line in source.decoded_lines():
        if line.strip():
            try:
                yield number, _decode(line)
            except json.JSONDecodeError as error:
                source.report_broken(number, _not_json(error))
            except RecursionError:
                source.report_broken(number, TOO_DEEP)


def _whole_file(source: Source) -> Iterator[tuple[int | None, Any]]:
    try:
        value = _decode(source.read_text())
    except json.JSONDecodeError as error:
        raise BrokenFile(_not_json(error), error.lineno) from None
    if isinstance(value, dict) and isinstance(value.get("messages"), list):  # a chat's export
        value = [_message(item) for item in value["messages"] if isinstance(item, dict)]
    return ((None, item) for item in (value if isinstance(value, list) else [value]))


def _message(message: Record) -> Record:
    """Telegram cuts a text into pieces where its style changes. A picture has no text."""
    fields = dict(message)
    text = fields.pop("text", None) or fields.pop("content", "")
    if isinstance(text, list):
        text = "".join(str(it.get("text", "") if isinstance(it, dict) else it) for it in text)
    return fields | {"text": text}


def _records(source: Source) -> Iterator[tuple[int | None, Record]]:
    for line, value in _whole_file(source) if _is_one_value(source) else _line_by_line(source):
        if isinstance(value, dict):
            yield line, value
        elif isinstance(value, str):
            yield line, {source.options.text_column or "text": value}
        else:
            source.report_broken(line, 'expected a record such as {"text": "..."}')


def _not_json(error: json.JSONDecodeError) -> str:
    return f"not valid JSON at column {error.colno} ({error.msg.removesuffix(' at')})"
