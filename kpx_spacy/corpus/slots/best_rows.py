"""The slots that a run works out for its report: those of the best rows, within a fixed budget."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from kpx_spacy.corpus.job import Job
from kpx_spacy.corpus.scoring.blanks import BlankTask, stored_answers
from kpx_spacy.corpus.scoring.forecast import Work
from kpx_spacy.corpus.slots.judging import SLOT_FINDERS, Questions
from kpx_spacy.corpus.slots.places import Rows
from kpx_spacy.mlm.blanks import Blank
from kpx_spacy.store import layout

_MOST_PIECES = 10_000
_MOST_ROWS, _MOST_FILLERS = 20, 6


def slot_work(job: Job, of_lists: dict[str, Work]) -> Work:
    """For the forecast. A small corpus has few slots."""
    if not any(of_lists[name].pieces for name in SLOT_FINDERS.keys() & of_lists):
        return Work()
    return Work(job.prober(), min(_MOST_PIECES, job.corpus.n_words))


def save_slots(job: Job, folder: Path) -> None:
    """For the lists in a run's folder that the model had a part in."""
    questions = {
        name: Questions(name, rows, job.corpus, job.prober().engine.aligner, _MOST_FILLERS)
        for name, rows in _best_rows(job, folder)
    }
    if not questions:
        return
    blanks: list[Blank] = []
    chosen: list[tuple[str, int]] = []
    # The lists take turns.
    for rank, name in sorted((rank, name) for name, own in questions.items() for rank in own.ranks):
        more = blanks + questions[name].blanks(rank)
        if BlankTask(more).as_scoring().pieces().sum() > _MOST_PIECES:
            break
        blanks, chosen = more, [*chosen, (name, rank)]
    answers = stored_answers(job.prober(), blanks)
    record: dict[str, Any] = {name: [] for name in questions}
    for name, rank in chosen:
        slots = [slot.describe() for slot in questions[name].slots(rank, answers)]
        record[name].append({"slots": slots, "quoted": questions[name].quoted(rank)})
    layout.slots_file(folder).write_text(json.dumps(record), encoding="utf-8")


def _best_rows(job: Job, folder: Path) -> Iterator[tuple[str, Rows]]:
    for name in SLOT_FINDERS:
        if name not in job.settings.lists:
            continue
        with pq.ParquetFile(layout.list_file(folder, name)) as file:
            if "contexts" not in file.schema_arrow.names:
                continue
            phrases = next(file.iter_batches(_MOST_ROWS, columns=["phrase"]))["phrase"].to_pylist()
        path, corpus = layout.occurrences_file(folder, name), job.corpus
        yield name, Rows(dict(enumerate(phrases, 1)), path, corpus.shard, len(corpus.files))
