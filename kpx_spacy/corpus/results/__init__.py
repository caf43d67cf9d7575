"""A finished run, and the questions that can be put to it. docs/search.md explains them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Unpack

import pandas as pd

from kpx_spacy.corpus.columns.groups import Grouping
from kpx_spacy.corpus.results import by_group
from kpx_spacy.corpus.results.finding import Finder, SearchOptions
from kpx_spacy.corpus.results.slots import SlotsOnRequest
from kpx_spacy.corpus.results.stored_run import StoredRun
from kpx_spacy.corpus.search import concordance
from kpx_spacy.corpus.search.collocates import collocates
from kpx_spacy.corpus.slots.judging import Slot
from kpx_spacy.errors import KpxError, check_range

_MOST_TABLE_ROWS = 20_000_000


class Results(StoredRun):
    """The lists in an output folder, as DataFrames, and searches of its corpus.

    A `phrase` is a row of a list if there is one like it, and else a query. `SearchOptions` has
    the keywords that all searches take. Threads may share one instance.
    """

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self)

    def prepare_search(self) -> None:
        """Read what the first search would, so that it is as quick as the rest."""
        self._finder.prepare()

    def kwic(
        self,
        phrase: str,
        *,
        sort: str | None = None,
        sample: int | None = None,
        seed: int = 0,
        width: int = 60,
        **search: Unpack[SearchOptions],
    ) -> pd.DataFrame:
        """Concordance lines: `document`, `left`, `match`, `right` and `repeat`.

        A row of a list has as many lines as its `frequency`.

        sort: "left", "right" or "match". Else the lines are in the corpus's order.
        sample, seed: How many lines to draw at random, and which.
        width: Characters of context on each side.
        """
        parts = self.kwic_parts(phrase, sort=sort, sample=sample, seed=seed, width=width, **search)
        return pd.concat(parts, ignore_index=True)

    def kwic_parts(
        self,
        phrase: str,
        *,
        sort: str | None = None,
        sample: int | None = None,
        seed: int = 0,
        width: int = 60,
        with_parts: bool = False,
        **search: Unpack[SearchOptions],
    ) -> Iterator[pd.DataFrame]:
        """The same in one or more tables, for lines that are too many to hold.

        with_parts: Add the column `parts`, as `lines` has it.
        """
        found = self._finder.find(phrase, **search)
        matches = concordance.sampled(found.matches, sample, seed)
        matches = concordance.in_order(found.index, matches, sort)
        step = concordance.lines_at_once(width)
        for first in range(0, max(matches.size, 1), step):
            yield concordance.lines_table(
                found.index, matches.take(slice(first, first + step)), width, with_parts=with_parts
            )

    def lines(
        self,
        phrase: str,
        *,
        offset: int = 0,
        limit: int = 100,
        sort: str | None = None,
        sample: int | None = None,
        seed: int = 0,
        width: int = 60,
        **search: Unpack[SearchOptions],
    ) -> dict[str, Any]:
        """A page of `kwic`'s lines as plain data, with their `total`.

        `matches` and `documents` count before sampling. Each of the `lines` also has its
        document's `meta`, whether there is a `space_before` and a `space_after` the match, and
        the match in `parts`: members, a gap, members and so on.
        """
        check_range("offset", offset, 0)
        check_range("limit", limit, 0, concordance.lines_at_once(width))
        found = self._finder.find(phrase, **search)
        matches = concordance.sampled(found.matches, sample, seed)
        shown = concordance.in_order(found.index, matches, sort, offset + limit)
        page = shown.take(slice(offset, None))
        return {
            "total": matches.size,
            "matches": found.matches.size,
            "documents": len(pd.unique(found.index.documents(found.matches))),
            "offset": offset,
            "lines": concordance.line_records(found.index, page, width),
        }

    def collocates(
        self,
        phrase: str,
        *,
        window: int = 5,
        side: str = "both",
        min_count: int | None = None,
        measure: str = "log-dice",
        lemmas: bool = False,
        top: int | None = None,
        **search: Unpack[SearchOptions],
    ) -> pd.DataFrame:
        """The words within `window` words of the phrase in its sentence, best first.

        side: "both", "left" or "right".
        min_count: By default 5, and lower for a rare phrase. `attrs` has it, and the `matches`.
        lemmas: Count each collocate's forms together.
        """
        if top is not None:
            check_range("top", top, 1)
        found = self._finder.find(phrase, **search)
        return collocates(
            found.index,
            found.matches,
            found.documents,
            window=window,
            side=side,
            min_count=min_count,
            measure=measure,
            lemmas=lemmas,
        )[:top]

    def slots(
        self,
        phrase: str,
        *,
        list_name: str | None = None,
        rank: int | None = None,
        max_fillers: int = 50,
        model: str | None = None,
    ) -> list[Slot]:
        """What each slot of an idiom or pattern allows. This runs a model, by default the run's.

        max_fillers: How many of a slot's fillers to test: the commonest and the rarest.
        """
        return self._slots.of_row(phrase, list_name, rank, max_fillers, model)

    @cached_property
    def _slots(self) -> SlotsOnRequest:
        return SlotsOnRequest(self, self._finder)

    def fields(self) -> list[str]:
        """What documents can be chosen and grouped by."""
        return self._finder.corpus.metadata.fields

    def grouping(self, field: str, period: str | None = None) -> Grouping:
        """The groups that a field makes. Dates go by `period`: decade, year, month or day."""
        return self._finder.corpus.metadata.grouping(field, period)

    def table_by(self, field: str, **options: Unpack[by_group.TableOptions]) -> pd.DataFrame:
        """Each phrase's frequency in each group, with its rate per million and 95% interval."""
        parts, n_rows = [], 0
        for part in self.table_parts(field, **options):
            parts.append(part)
            if (n_rows := n_rows + len(part)) > _MOST_TABLE_ROWS:
                raise KpxError(
                    f"The table has over {_MOST_TABLE_ROWS:,} rows. Choose some phrases with "
                    "`top`, or take it piece by piece from `table_parts`."
                )
        return pd.concat(parts, ignore_index=True)

    def table_parts(
        self, field: str, **options: Unpack[by_group.TableOptions]
    ) -> Iterator[pd.DataFrame]:
        """The same in one or more tables, for rows that are too many to hold."""
        return by_group.tables(self, self._finder, field, **options)
