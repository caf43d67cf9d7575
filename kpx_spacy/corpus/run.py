"""The corpus job from a tokenised corpus to ranked lists in the store."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from kpx_spacy import __version__
from kpx_spacy.corpus.filters import stop_list_entries
from kpx_spacy.corpus.job import Job, NothingPasses, RankedList
from kpx_spacy.corpus.keyphrases import (
    check_keyphrase_inputs,
    check_keyphrase_settings,
    rank_keyphrases,
)
from kpx_spacy.corpus.patterns import rank_patterns
from kpx_spacy.corpus.phrases import check_phrase_settings, rank_phrases
from kpx_spacy.corpus.repeats import describe_repeats
from kpx_spacy.corpus.settings import RankSettings
from kpx_spacy.corpus.stored_corpus import StoredCorpus
from kpx_spacy.wording import counted

log = logging.getLogger(__name__)

_RANKERS: dict[str, Callable[[Job], RankedList]] = {
    "phrases": rank_phrases,
    "keyphrases": rank_keyphrases,
    "patterns": rank_patterns,
}
_LEADING_COLUMNS = ["phrase", "score", "frequency", "documents"]
_OCCURRENCES = pa.schema((name, pa.int32()) for name in ("rank", "shard", "start", "end"))


def check_settings(settings: RankSettings) -> None:
    """Refuse what can be refused before the corpus is read."""
    check_phrase_settings(settings)
    check_keyphrase_settings(settings)
    stop_list_entries(settings)
    if (settings.device, settings.precision) != ("auto", "auto"):
        from kpx_spacy.mlm.devices import choose_device, choose_precision

        # A cluster's devices are not this machine's.
        for name in ["cpu"] if settings.ray else settings.devices:
            choose_precision(settings.precision, choose_device(name))


def _check_named_model(job: Job) -> None:
    """Before the counting, and before lists that need no model."""
    if job.settings.model is not None:
        from kpx_spacy.mlm.loading import load_config

        load_config(str(job.settings.model))


def rank_lists(job: Job) -> dict[str, Any]:
    """Write each list into a new run folder, and return the run's record for the manifest."""
    _check_named_model(job)
    check_keyphrase_inputs(job)
    folder, corpus = job.store.new_run_folder(), job.corpus
    n_parts = len(set(job.document_parts))
    size = counted(corpus.n_words, "word"), counted(len(corpus.documents), "document")
    log.info("Corpus: %s in %s.", *size)
    if corpus.duplicates.summary["words"]:
        log.info("%s", describe_repeats(corpus.duplicates.summary, corpus.repeats))
    methods: dict[str, dict[str, Any]] = {}
    for name in (name for name in _RANKERS if name in job.settings.lists):
        try:
            ranked = _RANKERS[name](job)
        except NothingPasses as reason:
            methods[name] = {"rows": 0, "why_empty": str(reason)}
            empty = pd.DataFrame(columns=["rank", *_LEADING_COLUMNS])
            empty.to_parquet(folder / f"{name}.parquet", index=False)
        else:
            methods[name] = {"rows": len(ranked.table), **ranked.method}
            _save(ranked, folder, name)
    if not any(method["rows"] for method in methods.values()):
        reasons = (f"No {name}: {method['why_empty']}" for name, method in methods.items())
        raise NothingPasses("\n".join(reasons))
    background = job.background
    return {
        "folder": folder.name,
        "version": __version__,
        "lang": corpus.lexicon.lang,
        "pipeline": job.pipeline,
        "settings": json.loads(json.dumps(asdict(job.settings), default=str)),
        "shards": list(corpus.files),
        "background_shards": list(background.files) if isinstance(background, StoredCorpus) else [],
        "corpus": {**_size(corpus), "parts": n_parts},
        "background": _size(background)
        if isinstance(background, StoredCorpus)
        else background and {"words": background.total},
        "duplicates": corpus.duplicates.summary,
        "reading_notes": job.reading_notes,
        "models": {
            name: prober.engine.identity._asdict()
            | {"device": prober.devices.name, "tuned_path": prober.engine.is_tuned}
            for name, prober in job.probers.items()
        },
        "lists": methods,
    }


def _size(corpus: StoredCorpus) -> dict[str, int]:
    return {
        "documents": len(corpus.documents),
        "words": corpus.n_words,
        "distinct_words": corpus.n_distinct_words,
    }


def _save(ranked: RankedList, folder: Path, name: str) -> None:
    """Write a list best first, and every occurrence of its rows."""
    table = ranked.table.sort_values(
        ["score", "frequency", "phrase"], ascending=[False, False, True]
    )
    table = table[[*_LEADING_COLUMNS, *table.columns.drop(_LEADING_COLUMNS)]]
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    table.to_parquet(folder / f"{name}.parquet", index=False)
    ranks = np.zeros(len(ranked.types), dtype=np.int32)
    ranks[table.index] = table["rank"]
    with pq.ParquetWriter(folder / f"{name}.occurrences.parquet", _OCCURRENCES) as writer:
        for found in ranked.types.occurrences(table.index.to_numpy(), with_repeats=True):
            columns = [
                ranks[found.type],
                np.full(len(found), found.shard.number),
                found.start,
                found.end,
            ]
            writer.write_table(pa.table(columns, schema=_OCCURRENCES))
