"""From what the user gave to a tokenised corpus and background in the store."""

import logging
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from spacy.language import Language

from kpx_spacy.compute.cluster import connect
from kpx_spacy.compute.workers import on_cores_within
from kpx_spacy.corpus.job import Job
from kpx_spacy.corpus.tokens.lexicon import Lexicon
from kpx_spacy.corpus.tokens.spool import Spool
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.corpus.tokens.writing import write_shards
from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.language import load_language
from kpx_spacy.readers.any_corpus import CorpusSource, read_documents
from kpx_spacy.readers.files import check_paths
from kpx_spacy.readers.frequency_lists import (
    FrequencyList,
    is_frequency_list,
    read_frequency_list,
)
from kpx_spacy.readers.reader import STANDARD_INPUT
from kpx_spacy.readers.selection import Selection
from kpx_spacy.readers.source import ReadingOptions
from kpx_spacy.settings import PROCESS_BYTES, RankSettings
from kpx_spacy.store.output_folder import Store

log = logging.getLogger(__name__)

_TRAINED_WORKER_BYTES = 1_600_000_000


def take_in(
    corpus: CorpusSource,
    background: CorpusSource | None,
    pipeline: str | Language | None,
    settings: RankSettings,
    store: Store,
) -> Job:
    """Read and tokenise everything, so that bad input shows before any model runs."""
    chosen, chosen_background = map(Selection.parse, (settings.where, settings.background_where))
    shares_source = background is None and bool(chosen or chosen_background)
    frequency_list = None
    if isinstance(background, str | os.PathLike):
        frequency_list = _frequency_list(background, settings)
        background = None if frequency_list else background

    cluster = store.resources.enter_context(connect(settings.ray)) if settings.ray else None
    notes: list[str] = []
    options = ReadingOptions(settings.text_column, settings.skip_bad, settings.encoding)
    read = partial(read_documents, options=options, notes=notes, memory=settings.memory_bytes)
    documents, spool = read(corpus), None
    if shares_source and isinstance(corpus, Iterator):
        spool = Spool(store.scratch / "documents")
        documents = spool.record(documents)
    documents = chosen.select(documents)
    if shares_source and not chosen:
        documents = (document for document in documents if not chosen_background.matches(document))
    nlp, documents = load_language(settings.lang, pipeline, documents)
    worker_bytes = _TRAINED_WORKER_BYTES if nlp.pipeline else PROCESS_BYTES
    spread = cluster.map if cluster else on_cores_within(settings.memory_bytes, worker_bytes)
    files, background_files = write_shards(documents, nlp, store.folder, spread), []
    if shares_source or background is not None:
        source = corpus if background is None else background
        others = spool.replay(nlp.vocab) if spool else read(source)
        if shares_source and not chosen_background:
            others = (document for document in others if not chosen.matches(document))
        background_files = write_shards(chosen_background.select(others), nlp, store.folder, spread)
    notes = list(dict.fromkeys(notes))
    for note in notes:
        log.info("%s", note)

    tokens = [file.tokens(store.folder) for file in files + background_files]
    lexicon = Lexicon(tokens, str(nlp.lang), settings.case)
    foreground, others_stored = (
        StoredCorpus(store.folder, part, lexicon, settings.repeats) if part else None
        for part in (files, background_files)
    )
    if foreground is None or not foreground.n_words:
        raise KpxError("The corpus holds no words.")
    if background is not None and (others_stored is None or not others_stored.n_words):
        raise KpxError("The background holds no words.")
    name = f"{nlp.lang}_{nlp.meta['name']} {nlp.meta['version']}" if nlp.pipeline else None
    return Job(settings, store, foreground, frequency_list or others_stored, name, notes, cluster)


def _frequency_list(path: str | os.PathLike[str], settings: RankSettings) -> FrequencyList | None:
    """The background if it is a list. A wrong path shows here, before the corpus is read."""
    if not is_frequency_list(path, encoding=settings.encoding):
        if Path(path) != STANDARD_INPUT:
            check_paths([Path(path)])
        return None
    if settings.background_where:
        raise KpxError(
            f"{path} is a frequency list, which has no documents to choose from. "
            "Leave out --background-where, or name a corpus with --background."
        )
    return read_frequency_list(path, encoding=settings.encoding)
