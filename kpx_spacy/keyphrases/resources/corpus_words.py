"""The words of a corpus or a results folder, some documents at a time."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.masked_model_pipe import doc_batches
from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.readers.reader import CorpusReader
from kpx_spacy.store.layout import ShardFile, store_folder
from kpx_spacy.store.manifest import manifest_if_ours, read_manifest
from kpx_spacy.store.shard_files import read_stored
from kpx_spacy.text.lexicon import Lexicon
from kpx_spacy.text.words import Words

log = logging.getLogger(__name__)

_DOCUMENTS_AT_ONCE = 1000


def corpus_words(path: Path, nlp: Language) -> Iterator[Words]:
    if manifest_if_ours(path):
        yield from _stored_words(path, str(nlp.lang))
        return
    reader = CorpusReader(path)
    yield from tokenised((document.content for document in reader), nlp)
    for line in reader.log.lines():
        log.warning("%s: %s", path, line)


def tokenised(texts: Iterable[str | Doc], nlp: Language) -> Iterator[Words]:
    docs = (nlp.tokenizer(text) if isinstance(text, str) else text for text in texts)
    for batch in doc_batches(docs, _DOCUMENTS_AT_ONCE):
        yield Words.concatenated([read_words(doc, nlp.lang) for doc in batch])


def _stored_words(out: Path, lang: str) -> Iterator[Words]:
    if (run := read_manifest(out)["run"]) is None:
        raise KpxError(f"No run has finished in {out}. Run `kpx rank` again: it resumes.")
    if run["lang"] != lang:
        raise KpxError(f"The results in {out} are for the language {run['lang']!r}, not {lang!r}.")
    for shard in run["shards"]:
        tokens = ShardFile(*shard).tokens(store_folder(out))
        yield Words(partial(_column, tokens), Lexicon(lang))


def _column(tokens: Path, name: str) -> np.ndarray:
    return read_stored(tokens, [name])[name].to_numpy()
