"""Documents chosen or grouped by their metadata, and how often phrases occur in each group."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.measures.rates import rate_interval
from kpx_spacy.readers.dates import parse_date
from kpx_spacy.readers.selection import Selection, field_value
from kpx_spacy.text.documents import Document
from kpx_spacy.text.spelling import folded
from kpx_spacy.wording import counted

log = logging.getLogger(__name__)

NO_GROUP = "(none)"
# How many of a date's numbers each period keeps.
PERIODS = {"decade": 1, "year": 1, "month": 2, "day": 3}
_KEPT_ANSWERS = 16
_SAMPLED_VALUES = 200
_MILLION = 1e6


@dataclass(frozen=True)
class Grouping:
    """The groups' `names` in their natural order, their `words`, and each document's group."""

    names: list[str]
    words: np.ndarray
    of_document: np.ndarray


class Metadata:
    """Without a field of that name, `year` is taken from the documents' dates."""

    def __init__(self, corpus: StoredCorpus) -> None:
        self._corpus = corpus
        self.where = lru_cache(_KEPT_ANSWERS)(self._where)
        self.grouping = lru_cache(_KEPT_ANSWERS)(self._grouping)

    @property
    def fields(self) -> list[str]:
        return [
            *sorted({*self._samples, *(["year"] if self._source_of_year else [])} - {"id"}),
            "id",
        ]

    def _where(self, conditions: tuple[str, ...]) -> np.ndarray:
        """Whether each document meets the conditions."""
        chosen = np.zeros(len(self._corpus.document_words), dtype=bool)
        number = -1

        def documents() -> Iterator[Document]:
            nonlocal number
            for number, document in self._documents():  # noqa: B007
                yield self._with_year(document)

        for _ in Selection.parse(conditions).select(documents()):
            chosen[number] = True
        return chosen

    def _grouping(self, field: str, period: str | None = None) -> Grouping:
        name = next((n for n in self.fields if n == field or folded(n) == folded(field)), None)
        if name is None:
            raise KpxError(
                f"No document has a field {field!r}. The fields are: {', '.join(self.fields)}."
            )
        if name == "year" and self._source_of_year:
            name = self._source_of_year
        if period is not None:
            check_choice("period", period, PERIODS)
        elif name != "id" and self._holds_dates(name):
            period = "year"
        values = np.full(len(self._corpus.document_words), "", dtype=object)
        for number, document in self._documents():
            values[number] = (field_value(document, name) or "").strip()
        codes, distinct = pd.factorize(values)
        if period:
            labels = _periods(distinct, np.bincount(codes), name, period)
        else:
            labels = list(distinct) if name == "id" else _without_case(distinct)
        names = sorted(set(labels), key=_natural_order)
        of_document = pd.Index(names).get_indexer(labels)[codes]
        words = np.bincount(of_document, self._corpus.document_words).astype(np.int64)
        return Grouping([name or NO_GROUP for name in names], words, of_document)

    def _documents(self) -> Iterator[tuple[int, Document]]:
        for table in map(self._corpus.catalogue, range(len(self._corpus.files))):
            for number, name, meta in table[["id", "meta"]].itertuples():
                yield number, Document(name, "", json.loads(meta))

    def _with_year(self, document: Document) -> Document:
        if self._source_of_year and (
            date := parse_date(document.meta.get(self._source_of_year, ""))
        ):
            document.meta["year"] = str(date[0])
        return document

    @cached_property
    def _samples(self) -> dict[str, set[str]]:
        """Each field's first different values."""
        samples: dict[str, set[str]] = defaultdict(set)
        for _, document in self._documents():
            for name, value in document.meta.items():
                if len(values := samples[name]) < _SAMPLED_VALUES and value:
                    values.add(value)
        return dict(samples)

    def _holds_dates(self, name: str) -> bool:
        """A bare year could be any number, so that takes a field that is called a date."""
        least = 1 if "date" in folded(name) else 2
        dates = [len(parse_date(value) or ()) >= least for value in self._samples[name]]
        return any(dates) and 2 * sum(dates) >= len(dates)

    @cached_property
    def _source_of_year(self) -> str | None:
        if "year" in map(folded, self._samples):
            return None
        names = filter(self._holds_dates, self._samples)
        return min(
            names, key=lambda n: (folded(n) != "date", "date" not in folded(n)), default=None
        )


def _periods(values: np.ndarray, n_documents: np.ndarray, name: str, period: str) -> list[str]:
    labels = [_period(value, period) for value in values]
    unread = [n for n, label in enumerate(labels) if values[n] and not label]
    if not any(labels):
        raise KpxError(
            f"No {name} gives a {period}: one is {max(values)!r}. Write dates like 2001-09-30."
        )
    if unread:
        log.warning(
            "The %s of %s gives no %s, for example %r. They are in the group %s.",
            *(name, counted(n_documents[unread].sum(), "document"), period),
            *(values[unread[0]], NO_GROUP),
        )
    return labels


def _period(value: str, period: str) -> str:
    date = parse_date(value) or ()
    if len(date) < PERIODS[period]:
        return ""
    if period == "decade":
        return f"{date[0] // 10 * 10}s"
    return "-".join(f"{part:02}" for part in date[: PERIODS[period]])


def _without_case(values: np.ndarray) -> list[str]:
    """Values that `--where` takes for the same are one group, under the first one's spelling."""
    spellings: dict[str, str] = {}
    return [spellings.setdefault(folded(value), value) for value in values]


def _natural_order(name: str) -> tuple[object, ...]:
    """Numbers by their value, so that T9 comes before T10. The group without a name is last."""
    if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", name):
        return 0, float(name), name
    parts = re.split("([0-9]+)", folded(name))
    return 1 + (not name), [float(part) if n % 2 else part for n, part in enumerate(parts)], name


def count_by_group(
    occurrences: Iterable[tuple[np.ndarray, np.ndarray]], n_items: int, grouping: Grouping
) -> pd.DataFrame:
    """A row for each item and group. For each shard come its occurrences' items and documents."""
    n_groups = len(grouping.names)
    frequency, documents = np.zeros((2, n_items * n_groups), dtype=np.int64)
    open_pairs = np.empty(0, dtype=np.int64)
    for item, document in occurrences:
        np.add.at(frequency, item * n_groups + grouping.of_document[document], 1)
        pairs = pd.unique(document.astype(np.int64) * n_items + item)
        # A long document goes on in the next shard.
        pairs = pairs[~np.isin(pairs, open_pairs)]
        document, item = np.divmod(pairs, n_items)
        np.add.at(documents, item * n_groups + grouping.of_document[document], 1)
        open_pairs = np.concatenate([open_pairs, pairs])
        open_pairs = open_pairs[open_pairs // n_items == open_pairs.max(initial=0) // n_items]
    words = np.tile(grouping.words, n_items)
    low, high = rate_interval(frequency, words)
    return pd.DataFrame(
        {
            "group": np.tile(np.array(grouping.names, dtype=object), n_items),
            "frequency": frequency,
            "documents": documents,
            "words": words,
            "per_million": _MILLION * frequency / np.where(words, words, np.nan),
            "per_million_low": _MILLION * low,
            "per_million_high": _MILLION * high,
        }
    )
