"""The corpus job from a tokenised corpus to ranked lists in the store."""

import logging
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from kpx_spacy import __version__
from kpx_spacy.corpus.counting.filters import NothingPasses, stop_list_entries
from kpx_spacy.corpus.job import Job
from kpx_spacy.corpus.lists.comparing import check_background, compared
from kpx_spacy.corpus.lists.saving import LEADING_COLUMNS, save_list
from kpx_spacy.corpus.lists.terms.ranking import check_keyphrase_inputs
from kpx_spacy.corpus.scoring.forecast import forecast
from kpx_spacy.corpus.slots.best_rows import save_slots, slot_work
from kpx_spacy.corpus.tokens.repeats import describe_repeats
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.settings import LISTS, RankSettings
from kpx_spacy.store import layout
from kpx_spacy.wording import counted

log = logging.getLogger(__name__)


def _ranking(name: str) -> ModuleType:
    return import_module(f"kpx_spacy.corpus.lists.{LISTS[name].package}.ranking")


def check_settings(settings: RankSettings) -> None:
    """Refuse what can be refused before the corpus is read."""
    for name in LISTS:
        if check := getattr(_ranking(name), "check", None):
            check(settings)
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


def rank_lists(job: Job, publish: Callable[[str, Path], None] | None = None) -> dict[str, Any]:
    """Write each list into a new run folder, and return the run's record for the manifest.

    The quickest list comes first, and `publish` gets the name and file of each that has rows.
    """
    _check_named_model(job)
    check_keyphrase_inputs(job)
    check_background(job)
    folder, corpus = job.store.new_run_folder(), job.corpus
    n_parts = len(job.parts.sizes)
    size = counted(corpus.n_words, "word"), counted(len(corpus.document_words), "document")
    log.info("Corpus: %s in %s.", *size)
    if corpus.duplicates.summary["words"]:
        log.info("%s", describe_repeats(corpus.duplicates.summary, corpus.repeats))
    if n_addresses := sum(int(shard.is_address.sum()) for shard in corpus):
        job.reading_notes.append(f"Web addresses and handles ({n_addresses:,}) are in no phrase.")
        log.info("%s", job.reading_notes[-1])
    work = {name: _ranking(name).planned_work(job) for name in LISTS if name in job.settings.lists}
    if publish and log.isEnabledFor(logging.INFO):
        log.info("%s", forecast([*work.values(), slot_work(job, work)], corpus.n_words))
    methods: dict[str, dict[str, Any]] = {name: {} for name in work}
    for name in sorted(work, key=lambda name: work[name].operations):
        try:
            ranking = _ranking(name)
            ranked = compared(job, ranking.rank(job), getattr(ranking, "shortlist", ranking.rank))
        except NothingPasses as reason:
            methods[name] = {"rows": 0, "why_empty": str(reason)}
            empty = pd.DataFrame(columns=["rank", *LEADING_COLUMNS])
            empty.to_parquet(layout.list_file(folder, name), index=False)
        else:
            n_rows = save_list(ranked, folder, name)
            methods[name] = {"rows": n_rows, **ranked.method}
            del ranked  # The next list needs the memory.
            if publish and n_rows:
                publish(name, layout.list_file(folder, name))
    if not any(method["rows"] for method in methods.values()):
        reasons = (f"No {name}: {method['why_empty']}" for name, method in methods.items())
        raise NothingPasses("\n".join(reasons))
    save_slots(job, folder)
    background = job.background
    return {
        "folder": folder.name,
        "version": __version__,
        "lang": corpus.lexicon.lang,
        "pipeline": job.pipeline,
        "settings": job.settings.model_dump(mode="json"),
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
            | {"device": prober.devices.name, "tuned_path": prober.engine.is_fast}
            | {"finetuning": _finetuning(name), "screened_in_int8": name in job.rough_probers}
            for name, prober in job.probers.items()
        },
        "lists": methods,
    }


def _finetuning(model: str) -> dict[str, Any] | None:
    """How `kpx finetune` made the model, if it did."""
    from kpx_spacy.mlm.finetune.folder import ModelFolder

    record = ModelFolder(Path(model)).record()
    return {key: record[key] for key in ("settings", "report")} if "settings" in record else None


def _size(corpus: StoredCorpus) -> dict[str, int]:
    return {
        "documents": len(corpus.document_words),
        "words": corpus.n_words,
        "distinct_words": corpus.n_distinct_words,
    }
