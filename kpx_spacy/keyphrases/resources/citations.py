"""The sentences in which documents cite others, or are cited."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from spacy.language import Language

from kpx_spacy.errors import KpxError
from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.resources.collection import Collection
from kpx_spacy.keyphrases.resources.corpus_words import tokenised
from kpx_spacy.keyphrases.resources.resource import Resource
from kpx_spacy.readers.links import read_citations

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Citations(Resource):
    setting: ClassVar[str] = "citations"

    # Those of a `Collection` with a passage for each context.
    keys: list[str]
    words: np.ndarray
    bounds: np.ndarray
    by_id: dict[str, list[int]]  # each document's contexts
    _has_warned = False

    @classmethod
    def read(cls, path: Path, nlp: Language) -> Self:
        by_id, texts = defaultdict(list), []
        for number, (ids, text) in enumerate(read_citations(path)):
            texts.append(text)
            for name in sorted(ids):
                by_id[name].append(number)
        contexts = Collection.of(tokenised(texts, nlp), passage_words=None)
        return cls(contexts.keys, contexts.words, contexts.bounds, dict(by_id))

    @cached_property
    def contexts(self) -> Collection:
        return Collection(self.keys, self.words, self.bounds)

    def of(self, document: Candidates) -> np.ndarray:
        """The numbers of its contexts."""
        if document.id is None:
            raise KpxError(
                'Citations are found by a document\'s id. Put it into doc.user_data["id"] before '
                "the component runs."
            )
        if document.id not in self.by_id and not self._has_warned:
            self._has_warned = True
            log.warning(
                "No citation names the document %r; they have ids such as %r. It and others "
                "like it are ranked by their own text alone.",
                document.id,
                next(iter(self.by_id)),
            )
        return np.array(self.by_id.get(document.id, []), dtype=np.int64)
