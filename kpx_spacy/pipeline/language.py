"""The language of a corpus, and the spaCy pipeline that tokenises it."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import chain

import spacy
from spacy.language import Language
from spacy.util import find_matching_language

from kpx_spacy.errors import KpxError
from kpx_spacy.text.documents import Document

log = logging.getLogger(__name__)

_SAMPLE_DOCUMENTS = 200
_SAMPLE_CHARACTERS = 5_000_000
_CHARACTERS_PER_DOCUMENT = 3_000
_NOTABLE_SHARE = 0.2


def load_language(
    lang: str | None, pipeline: str | Language | None, documents: Iterable[Document]
) -> tuple[Language, Iterator[Document]]:
    """The pipeline that is named, else a blank one for `lang` or for the language detected.

    Detection reads ahead, so go on with the documents that are returned.
    """
    stream = iter(documents)
    if pipeline is not None:
        nlp = pipeline if isinstance(pipeline, Language) else _load_pipeline(pipeline)
        if lang is not None and lang.lower() != nlp.lang:
            raise KpxError(f"The pipeline is for {nlp.lang!r}, not {lang!r}. Leave out --lang.")
        return nlp, stream
    if lang is not None:
        return _blank_pipeline(lang.lower()), stream
    sample = _read_ahead(stream)
    stated = getattr(sample[0].content, "lang_", "") if sample else ""
    lang = stated if stated not in ("", "xx") else _detect(sample)
    return _blank_pipeline(lang), chain(sample, stream)


def _load_pipeline(name: str) -> Language:
    try:
        return spacy.load(name)
    except OSError as error:
        raise KpxError(
            f"The spaCy pipeline {name!r} is not installed. Get it with "
            f"`python -m spacy download {name}`, or leave out --pipeline."
        ) from error


def _blank_pipeline(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        raise KpxError(
            f"spaCy cannot tokenise the language {lang!r}. Give a code such as en or de with "
            f"--lang, or xx for rules that suit most languages. ({error})"
        ) from error


def _read_ahead(documents: Iterator[Document]) -> list[Document]:
    sample, size = [], 0
    for document in documents:
        sample.append(document)
        size += len(document.content)
        if len(sample) >= _SAMPLE_DOCUMENTS or size >= _SAMPLE_CHARACTERS:
            break
    return sample


def _detect(sample: list[Document]) -> str:
    import py3langid

    texts = [_middle(str(document.content)) for document in sample]
    # Short documents are judged together: a line alone is easily mistaken.
    votes: Counter[str] = Counter()
    pending = ""
    for number, text in enumerate(texts, start=1):
        pending += f"{text}\n"
        if len(pending) >= 500 or number == len(texts):
            votes[py3langid.classify(pending)[0]] += len(pending)
            pending = ""
    if not votes:
        raise KpxError("The corpus holds no text.")
    (lang, _), *others = votes.most_common()
    log.info("Language: %s (detected; --lang sets another).", lang)
    for other, size in others:
        if size >= _NOTABLE_SHARE * votes.total():
            raise KpxError(
                f"The corpus mixes languages ({lang} and {other}), and one model would misjudge "
                "part of it. Take one at a time with --where, or name the main one with --lang."
            )
    # For a language without rules of its own, spaCy has general ones.
    return lang if find_spec(f"spacy.lang.{lang}") or find_matching_language(lang) else "xx"


def _middle(text: str) -> str:
    """Front matter is often in another language."""
    start = max(0, (len(text) - _CHARACTERS_PER_DOCUMENT) // 2)
    return text[start : start + _CHARACTERS_PER_DOCUMENT]
