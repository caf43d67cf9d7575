"""The slots of any row of a finished run. Only here does a question need the model."""

from typing import TYPE_CHECKING

from kpx_spacy.corpus.results.finding import Finder
from kpx_spacy.corpus.results.stored_run import StoredRun
from kpx_spacy.corpus.slots.judging import SLOT_FINDERS, Questions, Slot
from kpx_spacy.corpus.slots.places import Rows
from kpx_spacy.errors import KpxError, check_choice, check_range
from kpx_spacy.mlm.blanks import answer_blanks
from kpx_spacy.mlm.defaults import default_model

if TYPE_CHECKING:
    from kpx_spacy.mlm.engine import Engine

_MOST_FILLERS = 10_000


class SlotsOnRequest:
    """The store is left as it is, since a run may be writing to it."""

    def __init__(self, run: StoredRun, finder: Finder) -> None:
        self._run, self._finder = run, finder
        self._latest_engine: Engine | None = None  # so that it stays loaded

    def of_row(
        self,
        phrase: str,
        list_name: str | None,
        rank: int | None,
        max_fillers: int,
        model: str | None,
    ) -> list[Slot]:
        check_range("max_fillers", max_fillers, 1, _MOST_FILLERS)
        if list_name is not None:
            check_choice("list with slots", list_name, SLOT_FINDERS)
        run, index = self._run, self._finder.corpus.index
        names = [list_name] if list_name else [n for n in SLOT_FINDERS if n in run.run["lists"]]
        # A pattern's open end is easily forgotten.
        row = self._finder.row(phrase, names, rank) or self._finder.row(f"{phrase} _", names, rank)
        if row is None:
            raise KpxError(
                f"{phrase!r} is no row of the idioms or patterns. Write it as its list does, "
                "with _ for a pattern's slot."
            )
        as_listed = run.table(row.list, row.rank, ["phrase"])["phrase"].iloc[-1]
        path = run.occurrences_file(row.list)
        rows = Rows({row.rank: as_listed}, path, index.shard, len(index.numbers))
        engine = self._latest_engine = self._engine(model)
        questions = Questions(row.list, rows, run.corpus, engine.aligner, max_fillers)
        return questions.slots(row.rank, answer_blanks(engine, questions.blanks(row.rank)))

    def _engine(self, model: str | None) -> Engine:
        from kpx_spacy.mlm.engine import shared_engine

        lang, settings = self._run.run["lang"], self._run.run["settings"]
        if model is not None:
            return shared_engine(str(model), lang=lang)
        model = settings["model"] or default_model(lang)
        return shared_engine(model, adapter=settings["adapter"], lang=lang)
