"""The corpus job as one Python call."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal, overload

from spacy.language import Language

from kpx_spacy.compute.budget import in_threads
from kpx_spacy.compute.database import shared_database
from kpx_spacy.corpus.intake import take_in
from kpx_spacy.corpus.job import Job
from kpx_spacy.corpus.results import Results
from kpx_spacy.corpus.run import check_settings, rank_lists
from kpx_spacy.corpus.scoring.rehearsal import Estimate, RehearsingProber
from kpx_spacy.readers.any_corpus import CorpusSource
from kpx_spacy.report.page import write_report
from kpx_spacy.settings import RankSettings
from kpx_spacy.store import layout
from kpx_spacy.store.output_folder import Store, open_store
from kpx_spacy.store.tsv import copy_as_tsv


@overload
def rank_corpus(
    corpus: CorpusSource, out: str | Path, *, dry_run: Literal[False] = False, **settings: Any
) -> Results: ...


@overload
def rank_corpus(
    corpus: CorpusSource, out: str | Path, *, dry_run: Literal[True], **settings: Any
) -> Estimate: ...


def rank_corpus(
    corpus: CorpusSource,
    out: str | Path,
    *,
    background: CorpusSource | None = None,
    pipeline: str | Language | None = None,
    dry_run: bool = False,
    **settings: Any,
) -> Results | Estimate:
    """Rank a corpus's idioms, phrases, key phrases and patterns, into the folder `out`.

    corpus: A file or folder, or an iterable of texts, Docs or `Document`s.
    background: The same, or a frequency list, to find key phrases against.
    pipeline: A spaCy pipeline, or its name, whose tags, lemmas and entities are used.
    dry_run: Only tokenise, and return the work that is left and its time.
    settings: The options of `kpx rank`, with underscores for hyphens.
    """
    checked = RankSettings(**settings)
    check_settings(checked)
    with open_store(Path(out)) as store, shared_database(store.scratch, checked.memory_bytes):
        job = take_in(corpus, background, pipeline, checked, store)
        if dry_run:
            return _rehearse(job)
        run = rank_lists(job, partial(_publish, store))
        results = Results(out, run | {"sources": _sources(corpus, background)})
        store.finish_run(results.run, _writers(results))
    return results


def _sources(corpus: CorpusSource, background: CorpusSource | None) -> dict[str, Any]:
    """For the report: the files' names, and whether a background can only be of the same files."""

    def name(source: CorpusSource | None) -> str | None:
        return Path(source).resolve().name if isinstance(source, str | os.PathLike) else None

    return {"corpus": name(corpus), "background": name(background), "is_split": background is None}


def _publish(store: Store, name: str, table: Path) -> None:
    store.write_early(layout.table_name(name), _tsv_writer(table))


def _tsv_writer(table: Path) -> Callable[[Path], None]:
    return partial(copy_as_tsv, table, mapped=in_threads)


def _writers(results: Results) -> dict[str, Callable[[Path], None]]:
    tables = {
        layout.table_name(name): _tsv_writer(results.table_file(name))
        for name in results.run["lists"]
    }
    return {**tables, layout.REPORT: partial(write_report, results)}


def _rehearse(job: Job) -> Estimate:
    start, scratch = time.perf_counter(), Path(tempfile.mkdtemp(dir=job.store.scratch))
    job.new_prober = partial(RehearsingProber, scratch=scratch)
    results = Results(job.store.out, rank_lists(job))
    for name, write in _writers(results).items():
        write(scratch / name)
    shutil.rmtree(results.run_folder)
    seconds = time.perf_counter() - start
    models = [
        prober.measure(name)
        for name, prober in (*job.probers.items(), *job.rough_probers.items())
        if isinstance(prober, RehearsingProber)
    ]
    size = results.run["corpus"]
    return Estimate(size["words"], size["documents"], models, seconds)
