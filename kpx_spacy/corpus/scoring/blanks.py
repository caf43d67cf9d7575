"""A model's answers to blanks, from the store where it has them.

They are stored by the pieces that the model reads, and so cannot go stale.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from kpx_spacy.compute.progress import progress_bar
from kpx_spacy.corpus.scoring.tasks import ScoringTask
from kpx_spacy.mlm.blanks import Answer, Blank, answer_blanks, as_probes, distinct_passes
from kpx_spacy.store import layout
from kpx_spacy.store.checked_files import read_if_intact, write_checked

if TYPE_CHECKING:
    from kpx_spacy.corpus.scoring.probing import CorpusProber
    from kpx_spacy.mlm.engine import Engine

_COLUMNS = ["blank", *Answer._fields]
# They are few, and so are not kept by shard.
_SHARD = 0


class BlankTask(NamedTuple):
    blanks: Sequence[Blank]

    def as_scoring(self) -> ScoringTask:
        """A task with the same passes, to count and time them by."""
        return ScoringTask(*as_probes(distinct_passes(self.blanks)))

    def run(self, engine: Engine) -> list[Answer]:
        answers = answer_blanks(engine, self.blanks)
        return [answers[blank] for blank in self.blanks]


def stored_answers(prober: CorpusProber, blanks: Sequence[Blank]) -> dict[Blank, Answer]:
    """Those that are missing make one task, so they must be few."""
    folders = prober.folders(_digest(prober.engine.identity), layout.BLANKS)
    keys = {blank: _digest(blank) for blank in blanks}
    known: dict[str, Answer] = {}
    for path in sorted(path for folder in folders for path in folder.files(_SHARD)):
        if table := read_if_intact(path, _COLUMNS):
            known |= {row.pop("blank"): Answer(**row) for row in table.to_pylist()}
    if missing := {blank: key for blank, key in keys.items() if key not in known}:
        tasks = [(list(missing.values()), BlankTask(list(missing)))]
        with (
            progress_bar(prober.label("Scoring slots"), len(missing), "blanks") as advance,
            closing(prober.fill(tasks)) as results,
        ):
            for own, answers in results:
                table = pa.table([own, *map(list, zip(*answers, strict=True))], _COLUMNS)
                write_checked(table, folders[-1].file(_SHARD, _digest(own)))
                known |= zip(own, answers, strict=True)
                advance(len(own))
    return {blank: known[key] for blank, key in keys.items()}


def _digest(deciding: object) -> str:
    return hashlib.blake2b(json.dumps(deciding).encode(), digest_size=12).hexdigest()
