"""From texts to their keyphrases: word classes, candidates, a method's scores, and a choice."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from kpx_spacy.errors import KpxError, check_range
from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.class_probe import probe_for
from kpx_spacy.keyphrases.diversity import choose_diverse
from kpx_spacy.keyphrases.encoder import Encoder
from kpx_spacy.keyphrases.registry import find_method
from kpx_spacy.mlm.engine import Engine
from kpx_spacy.text.spelling import lowered
from kpx_spacy.text.variants import phrase_key
from kpx_spacy.text.word_classes import classes_from_tags, is_tagged
from kpx_spacy.text.words import Words

Ranked = list[tuple[str, float, list[tuple[int, int]]]]
"""Best first: a phrase, its score, and the character offsets of each occurrence."""

# Diversity chooses among this many times as many phrases as are wanted.
_SHORTLIST_FACTOR = 5


class Ranker:
    def __init__(
        self,
        method: str,
        lang: str,
        stop_words: Collection[str] = (),
        *,
        stop_phrases: Iterable[str] = (),
        top_n: int = 15,
        diversity: float = 0.0,
        max_words: int = 5,
    ) -> None:
        check_range("top_n", top_n, 1)
        check_range("max_words", max_words, 1)
        if not 0 <= diversity <= 1:
            raise KpxError(f"diversity must be from 0 to 1, not {diversity}.")
        self.name, self.method, self.lang = method, find_method(method), lang
        self.top_n, self.diversity, self.max_words = top_n, diversity, max_words
        self._stop_words = stop_words
        listed = [*stop_phrases, *(entry for entry in stop_words if " " in entry)]
        self._stop_keys = {phrase_key(phrase, lang) for phrase in listed}

    def rank(
        self,
        texts: Sequence[Words],
        ids: Sequence[str | None],
        engine: Engine,
        t5: object = None,
        resource: object = None,
    ) -> list[Ranked]:
        encoder = Encoder(engine)
        documents = self.candidates(texts, engine)
        named = zip(documents, ids, strict=True)
        filled = [replace(document, id=name) for document, name in named if len(document)]
        extras = [resource] if self.method.resource else []
        scores = list(self.method.score(filled, t5 or encoder, *extras)) if filled else []
        _check_scores(filled, scores)
        ranked = map(self._choose, filled, scores, [encoder] * len(filled), strict=True)
        return [next(ranked) if len(document) else [] for document in documents]

    def candidates(self, texts: Sequence[Words], engine: Engine) -> list[Candidates]:
        texts = [text.with_whole_compounds() for text in texts]
        judged = self._judge([text for text in texts if not is_tagged(text)], engine)
        return [
            Candidates.find(
                text,
                classes_from_tags(text) if is_tagged(text) else next(judged),
                self.max_words,
                self._is_excluded,
            )
            for text in texts
        ]

    def _judge(self, texts: list[Words], engine: Engine) -> Iterator[str]:
        yield from probe_for(engine, self.lang).classes(texts, engine)

    def _is_excluded(self, phrase: str) -> bool:
        is_stop_word = lowered(phrase, self.lang) in self._stop_words and not (
            len(phrase) > 1 and phrase.isupper()
        )
        return is_stop_word or phrase_key(phrase, self.lang) in self._stop_keys

    def _choose(self, document: Candidates, scores: np.ndarray, encoder: Encoder) -> Ranked:
        scores = np.asarray(scores, dtype=np.float64)
        order = np.argsort(-scores, kind="stable")
        if self.diversity:
            order = order[: _SHORTLIST_FACTOR * self.top_n]
            vectors = encoder.embed([document.phrases[number] for number in order])
            order = order[choose_diverse(scores[order], vectors, self.diversity, self.top_n)]
        text = document.text
        starts, ends = text.start_char[document.first], text.end_char[document.end - 1]
        spans: dict[int, list] = {number: [] for number in order[: self.top_n].tolist()}
        for number, *bounds in np.stack([document.phrase, starts, ends], axis=1).tolist():
            if number in spans:
                spans[number].append(tuple(bounds))
        return [(document.phrases[n], float(scores[n]), own) for n, own in spans.items()]


def _check_scores(documents: list[Candidates], scores: list[np.ndarray]) -> None:
    has_shape = [np.shape(own) for own in scores] == [(len(document),) for document in documents]
    if not has_shape or not all(np.isfinite(own).all() for own in scores):
        raise KpxError("A keyphrase method must give each document one finite score per phrase.")
