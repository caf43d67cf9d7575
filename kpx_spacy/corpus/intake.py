"""From what the user gave to a tokenised corpus and background in the store."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import pandas as pd
from spacy.language import Language
from spacy.tokens import Doc

from kpx_spacy.corpus.compute.cluster import connect
from kpx_spacy.corpus.compute.workers import Spread, on_cores
from kpx_spacy.corpus.documents import Document
from kpx_spacy.corpus.job import Job
from kpx_spacy.corpus.readers import CorpusReader
from kpx_spacy.corpus.readers.files import check_paths
from kpx_spacy.corpus.readers.frequency_lists import (
    FrequencyList,
    is_frequency_list,
    read_frequency_list,
)
from kpx_spacy.corpus.readers.reader import STANDARD_INPUT
from kpx_spacy.corpus.readers.records import as_text, flat_meta
from kpx_spacy.corpus.readers.selection import Selection
from kpx_spacy.corpus.settings import PROCESS_BYTES, RankSettings
from kpx_spacy.corpus.shards.lexicon import Lexicon
from kpx_spacy.corpus.storage.store import Store
from kpx_spacy.corpus.stored_corpus import StoredCorpus
from kpx_spacy.corpus.tokenising.language import load_language
from kpx_spacy.corpus.tokenising.spool import Spool
from kpx_spacy.corpus.tokenising.writing import write_shards
from kpx_spacy.errors import KpxError

log = logging.getLogger(__name__)

_TRAINED_WORKER_BYTES = 1_600_000_000

CorpusSource = str | os.PathLike[str] | Iterable[str | Doc | Document]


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
    documents, spool = read_documents(corpus, settings, notes), None
    if shares_source and isinstance(corpus, Iterator):
        spool = Spool(store.scratch / "documents")
        documents = spool.record(documents)
    documents = select_documents(documents, chosen)
    if shares_source and not chosen:
        documents = (document for document in documents if not chosen_background.matches(document))
    nlp, documents = load_language(settings.lang, pipeline, documents)
    spread = cluster.map if cluster else _on_own_cores(settings, bool(nlp.pipeline))
    files, background_files = write_shards(documents, nlp, store.folder, spread), []
    if shares_source or background is not None:
        source = corpus if background is None else background
        others = spool.replay(nlp.vocab) if spool else read_documents(source, settings, notes)
        if shares_source and not chosen_background:
            others = (document for document in others if not chosen.matches(document))
        background_files = write_shards(
            select_documents(others, chosen_background), nlp, store.folder, spread
        )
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


def _on_own_cores(settings: RankSettings, is_trained: bool = False) -> Spread:
    """A worker's share of the memory holds a process that tokenises and one that parses."""
    each = _TRAINED_WORKER_BYTES if is_trained else PROCESS_BYTES
    return partial(on_cores, at_most=(settings.memory_bytes - PROCESS_BYTES) // each)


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


def read_documents(
    source: CorpusSource, settings: RankSettings, notes: list[str]
) -> Iterator[Document]:
    if isinstance(source, str | os.PathLike):
        if source == "":  # As a path, that would be the working folder.
            raise KpxError("The path is empty. Name a file or a folder.")
        reader = CorpusReader(
            source,
            text_column=settings.text_column,
            skip_bad=settings.skip_bad,
            encoding=settings.encoding,
            spread=_on_own_cores(settings),
        )
        yield from reader
        notes += reader.log.lines()
        return
    # A table or a dict would yield its column names or keys as if they were the texts.
    if isinstance(source, pd.DataFrame | Mapping) or not isinstance(source, Iterable):
        raise KpxError(
            f"A {type(source).__name__} is no corpus. Give a path, or texts one after another, "
            'such as a list or a table\'s column: table["text"].'
        )
    for number, item in enumerate([source] if isinstance(source, Doc) else source, start=1):
        yield _as_if_read(item if isinstance(item, Document) else Document(str(number), item))


def _as_if_read(document: Document) -> Document:
    """With its id and fields as strings, and no character that a file's reader would replace."""
    content = document.content
    if isinstance(content, str):
        content = as_text(content).replace("\0", " ")
    elif not isinstance(content, Doc):
        raise KpxError(f"Item {document.id} is a {type(content).__name__}, not a text or a Doc.")
    return Document(as_text(document.id), content, flat_meta(document.meta))


def select_documents(documents: Iterable[Document], selection: Selection) -> Iterator[Document]:
    yield from filter(selection.matches, documents)
    selection.check()
