"""Each document's predicted and gold keyphrases, from files."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.files import single_file
from kpx_spacy.readers.reader import CorpusReader
from kpx_spacy.readers.records import as_text, field_key, find_field
from kpx_spacy.text.documents import Document
from kpx_spacy.wording import counted

Listed = list[tuple[str, list[str]]]
"""Each document's id and phrases."""


def holds_documents(result: Path | str) -> bool:
    """Whether a result is JSON Lines rather than a table, whatever its name."""
    return next((line for _, line in _lines(result)), "").lstrip().startswith("{")


def read_predictions(path: Path | str) -> Listed:
    """What `kpx annotate` wrote, or records whose `keyphrases` are plain strings."""
    documents = []
    for number, line in _lines(path):
        try:
            record = json.loads(line)
            match record["keyphrases"]:
                case [*entries]:
                    phrases = [e if isinstance(e, str) else as_text(e["text"]) for e in entries]
                case _:
                    raise TypeError
        except ValueError, KeyError, TypeError:
            raise KpxError(
                f'{path}, line {number}: expected a JSON record with a list "keyphrases", as '
                "`kpx annotate` writes."
            ) from None
        documents.append((as_text(record.get("id")).strip(), phrases))
    return documents


def read_gold(path: Path | str, column: str, encoding: str | None = None) -> Listed:
    """From records or rows. The phrases are a list, or are parted by semicolons or line ends."""
    # The reader joins a list by blank lines, and gives the ids that `kpx annotate` gave.
    reader = CorpusReader(path, text_column=column, encoding=encoding, verbatim=True)
    gold = [(document.id, _phrases(str(document.content))) for document in reader]
    if any(len(phrases) > 1 for _, phrases in gold):
        return gold
    # Commas part phrases only where nothing else does.
    return [(name, "".join(phrases).split(",")) for name, phrases in gold]


def read_gold_documents(
    path: Path | str, text_column: str | None, gold_column: str, encoding: str | None
) -> list[tuple[Document, list[str]]]:
    """Each text of a gold file, with its phrases."""
    gold = read_gold(path, gold_column, encoding)
    texts = list(CorpusReader(path, text_column=text_column, encoding=encoding, verbatim=True))
    has_both = any(find_field(document.meta, [field_key(gold_column)]) for document in texts)
    if not has_both or len(texts) != len(gold):
        raise KpxError(
            f"{path} must have records or rows, each with a text and its phrases in "
            f"{gold_column!r}. Name other columns with --text-column and --gold-column."
        )
    return [(document, phrases) for document, (_, phrases) in zip(texts, gold, strict=True)]


def pair_up(predictions: Listed, gold: Listed) -> tuple[list[list[str]], list[list[str]]]:
    """Both sides' phrases in one order: by id, or as they stand if a side has no ids of its own."""
    if not (_has_ids(predictions) and _has_ids(gold)):
        if len(predictions) != len(gold):
            raise KpxError(
                f"The result has {counted(len(predictions), 'document')} and the gold file "
                f"{len(gold):,}. Give both the same documents, in one order or with ids."
            )
        return [phrases for _, phrases in predictions], [phrases for _, phrases in gold]
    predicted, wanted = _by_id(predictions, "result"), _by_id(gold, "gold file")
    if unpaired := sorted(predicted.keys() ^ wanted.keys()):
        raise KpxError(
            f"Only one of the files has the document {unpaired[0]!r} ({len(unpaired):,} such in "
            "all). Give both the same documents."
        )
    return [predicted[name] for name in wanted], list(wanted.values())


def _has_ids(documents: Listed) -> bool:
    """The reader numbers records that have none, as in "texts.jsonl#1"."""
    return any(name and not name.endswith(f"#{n}") for n, (name, _) in enumerate(documents, 1))


def _by_id(documents: Listed, side: str) -> dict[str, list[str]]:
    [(name, count)] = Counter(name for name, _ in documents).most_common(1)
    if count > 1:
        raise KpxError(f"The {side} has {count} documents with the id {name!r}. Make ids unique.")
    return dict(documents)


def _phrases(cell: str) -> list[str]:
    # A spreadsheet that pandas wrote holds a list as Python prints it.
    if re.fullmatch(r"""\[\s*(['"].*['"]\s*)?\]""", cell.strip(), re.DOTALL):
        return [phrase for _, phrase in re.findall(r"""(['"])(.*?)\1\s*[,\]]""", cell)]
    return cell.split("\n\n") if "\n\n" in cell else re.split(r"[;|\r\n]", cell)


def _lines(path: Path | str) -> Iterator[tuple[int, str]]:
    with single_file(path, "give the list or the annotated documents") as source:
        yield from (entry for entry in source.decoded_lines() if entry[1].strip())
