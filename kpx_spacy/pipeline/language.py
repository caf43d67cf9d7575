"""The language of a corpus, and the spaCy pipeline that tokenises it."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from itertools import chain
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import find_matching_language

from kpx_spacy.errors import KpxError
from kpx_spacy.text.documents import Document

log = logging.getLogger(__name__)

_SAMPLE_DOCUMENTS = 200
_SAMPLE_CHARACTERS = 5_000_000
_PIECES, _PIECE_CHARACTERS, _PIECE_TOKENS = 400, 500, 100
_CERTAIN = 0.9
_NO_LANGUAGE = "zxx"  # figures and code
_MIXED_SHARE, _NOTABLE_SHARE = 0.2, 0.03


def load_language(
    lang: str | None, pipeline: str | Language | None, documents: Iterable[Document]
) -> tuple[Language, Iterator[Document]]:
    """The pipeline that is named, else a blank one for `lang` or for the language detected.

    Detection reads ahead, so go on with the documents that are returned. At their end,
    they raise if the corpus turns out to mix languages.
    """
    stream = iter(documents)
    if pipeline is not None:
        nlp = pipeline if isinstance(pipeline, Language) else _load_pipeline(pipeline)
        if lang is not None and lang.lower() != nlp.lang:
            raise KpxError(f"The pipeline is for {nlp.lang!r}, not {lang!r}. Leave out --lang.")
        return nlp, stream
    if lang is not None:
        return _blank_pipeline(lang.lower()), stream
    ahead = _read_ahead(stream)
    stated = getattr(ahead[0].content, "lang_", "") if ahead else ""
    if stated not in ("", "xx"):
        return _blank_pipeline(stated), _all_in(stated, chain(ahead, stream))
    sample = _Sample()
    for document in ahead:
        sample.add(document)
    if not ahead:
        raise KpxError("The corpus holds no text.")
    votes = sample.votes()
    lang = max(votes, key=votes.__getitem__, default="xx")
    log.info("Language: %s (detected; --lang sets another).", lang)
    # For a language without rules of its own, spaCy has general ones.
    has_rules = find_spec(f"spacy.lang.{lang}") or find_matching_language(lang)
    nlp = _blank_pipeline(lang if has_rules else "xx")
    if following := next(stream, None):
        return nlp, chain(ahead, _watched(chain([following], stream), sample, lang))
    _check_mixture(votes, lang)
    return nlp, iter(ahead)


def checked_background(documents: Iterable[Document], lang: str) -> Iterator[Document]:
    """At their end, they warn if much of them is not in the corpus's language."""
    sample = _Sample()
    yield from map(sample.add, documents)
    votes = sample.votes()
    for other, size in votes.items():
        if other not in (lang, _NO_LANGUAGE) and size >= _MIXED_SHARE * votes.total():
            log.warning(
                "About %.0f%% of the background is in %s, which makes common words look key. "
                "Choose it with --background or --background-where.",
                100 * size / votes.total(),
                other,
            )


def _all_in(lang: str, documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents:
        if (other := getattr(document.content, "lang_", "")) not in ("", "xx", lang):
            _check_mixture(Counter([other]), lang)
        yield document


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


class _Sample:
    """Pieces drawn evenly from all the text that has passed, so that its order does not matter."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._n_seen = 0
        self._random = random.Random(0)

    def add(self, document: Document) -> Document:
        content = document.content
        size = _PIECE_CHARACTERS if isinstance(content, str) else _PIECE_TOKENS
        for start in range(0, len(content), size):
            self._n_seen += 1
            if len(self.pieces) < _PIECES:
                self.pieces.append(str(content[start : start + size]))
            elif (place := self._random.randrange(self._n_seen)) < _PIECES:
                self.pieces[place] = str(content[start : start + size])
        return document

    def votes(self) -> Counter[str]:
        """The characters in each language."""
        votes: Counter[str] = Counter()
        doubtful = ""
        for piece in self.pieces:
            lang, probability = _identifier().classify(piece)
            if probability >= _CERTAIN:
                votes[lang] += len(piece)
            else:
                doubtful += f"{piece}\n"
        # These are judged together: a line alone is easily mistaken.
        if doubtful:
            lang, probability = _identifier().classify(doubtful)
            is_known = probability >= _CERTAIN or not votes
            votes[lang if is_known else votes.most_common(1)[0][0]] += len(doubtful)
        return votes


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _watched(documents: Iterator[Document], sample: _Sample, lang: str) -> Iterator[Document]:
    yield from map(sample.add, documents)
    _check_mixture(sample.votes(), lang)


def _check_mixture(votes: Counter[str], lang: str) -> None:
    for other, size in votes.most_common():
        share = size / votes.total()
        if other in (lang, _NO_LANGUAGE) or share < _NOTABLE_SHARE:
            continue
        if share >= _MIXED_SHARE:
            raise KpxError(
                f"The corpus mixes languages ({lang} and {other}), and one model would misjudge "
                "part of it. Take one at a time, by file or with `kpx rank --where`, or name the "
                "main one with --lang."
            )
        log.warning("About %.0f%% of the text is in %s, but read as %s.", 100 * share, other, lang)
