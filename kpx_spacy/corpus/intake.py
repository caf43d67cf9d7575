"""From what the user gave to a tokenised corpus and background in the store."""

import logging
import os
from collections.abc import Iterator
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path

from spacy.language import Language

from kpx_spacy.compute.cluster import connect
from kpx_spacy.compute.workers import on_cores_within
from kpx_spacy.corpus.job import Job
from kpx_spacy.corpus.tokens.lexicon import CorpusLexicon
from kpx_spacy.corpus.tokens.listed_words import tokenised_like
from kpx_spacy.corpus.tokens.spool import Spool
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.corpus.tokens.writing import write_shards
from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.language import checked_background, load_language
from kpx_spacy.readers.any_corpus import CorpusSource, opened, read_documents
from kpx_spacy.readers.files import check_paths
from kpx_spacy.readers.frequency_lists import (
    FrequencyList,
    is_frequency_list,
    read_frequency_list,
)
from kpx_spacy.readers.reader import STANDARD_INPUT
from kpx_spacy.readers.selection import Selection
from kpx_spacy.readers.sides import kept_apart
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
    options = ReadingOptions(settings.text_column, settings.skip_bad, settings.encoding)
    wants_background = background is not None or bool(chosen_background)
    frequency_list = _frequency_list(background, settings)
    lists = [settings.stop_list, settings.dictionary, background if frequency_list else None]
    open_side = partial(opened, options=options, memory=settings.memory_bytes)
    corpus, background = kept_apart(
        open_side(corpus),
        None if frequency_list or background is None else open_side(background),
        [path for path in lists if isinstance(path, str | os.PathLike)],
    )
    shares_source = background is None and not frequency_list and bool(chosen or chosen_background)
    if wants_background and not (frequency_list or shares_source) and background is None:
        raise KpxError(
            "The background is the corpus itself. Name another, or compare a part with the rest, "
            "as in --where year=2020."
        )

    cluster = store.resources.enter_context(connect(settings.ray)) if settings.ray else None
    notes: list[str] = []
    read = partial(read_documents, options=options, notes=notes)
    documents, spool = read(corpus), None
    if shares_source and isinstance(corpus, Iterator):
        spool = Spool(store.scratch / "documents")
        documents = spool.record(documents)
    documents = chosen.select(documents)
    if shares_source and not chosen:
        documents = filterfalse(chosen_background.matches, documents)
    nlp, documents = load_language(settings.lang, pipeline, documents)
    first = list(islice(documents, 1))
    documents = chain(first, documents)
    worker_bytes = _TRAINED_WORKER_BYTES if nlp.pipeline else PROCESS_BYTES
    spread = cluster.map if cluster else on_cores_within(settings.memory_bytes, worker_bytes)
    files, background_files = write_shards(documents, nlp, store.folder, spread, notes), []
    if shares_source or background is not None:
        source = corpus if background is None else background
        others = chosen_background.select(spool.replay(nlp.vocab) if spool else read(source))
        if shares_source and chosen:
            others = filterfalse(chosen.matches, others)
        if settings.lang is None and pipeline is None and nlp.lang != "xx":
            others = checked_background(others, str(nlp.lang))
        background_files = write_shards(others, nlp, store.folder, spread, notes)
    notes = list(dict.fromkeys(notes))
    for note in notes:
        log.info("%s", note)

    tokens = [file.tokens(store.folder) for file in files + background_files]
    lexicon = CorpusLexicon(tokens, str(nlp.lang), settings.case)
    foreground, others_stored = (
        StoredCorpus(store.folder, part, lexicon, settings.repeats) if part else None
        for part in (files, background_files)
    )
    if foreground is None or not foreground.n_words:
        raise KpxError("The corpus holds no words.")
    if wants_background and not frequency_list and not (others_stored and others_stored.n_words):
        raise KpxError("The background holds no words outside the corpus.")
    if frequency_list:
        has_own_tokens = not isinstance(first[0].content, str)
        frequency_list = tokenised_like(
            foreground, frequency_list, nlp, has_own_tokens=has_own_tokens
        )
    name = f"{nlp.lang}_{nlp.meta['name']} {nlp.meta['version']}" if nlp.pipeline else None
    return Job(settings, store, foreground, frequency_list or others_stored, name, notes, cluster)


def _frequency_list(path: CorpusSource | None, settings: RankSettings) -> FrequencyList | None:
    """The background if it is a list. A wrong path shows here, before the corpus is read."""
    if not isinstance(path, str | os.PathLike):
        return None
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
