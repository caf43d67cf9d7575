"""The `idiom_tagger` component."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example
from thinc.api import Model

from kpx_spacy.errors import KpxError
from kpx_spacy.idioms.citation import guess_roles
from kpx_spacy.idioms.dictionary import Dictionary
from kpx_spacy.idioms.grammar import Role
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.readers.phrase_lists import read_phrase_list
from kpx_spacy.tagger.component import PhraseTagger
from kpx_spacy.tagger.gaps import member_tokens
from kpx_spacy.tagger.idioms.finder import Idioms, idioms_of
from kpx_spacy.tagger.idioms.labels import IDIOM, LISTED, roles_key
from kpx_spacy.tagger.links import LinkGold, store_gaps
from kpx_spacy.tagger.shipped import IDIOM_HEADS

_DICTIONARY_FILE = "dictionary.json"


class IdiomTagger(PhraseTagger):
    """Puts idioms into `doc.spans[spans_key]`, with their members and citation forms.

    `dictionary` is a file or a list of entries. A saved pipeline holds the entries.
    """

    shipped = IDIOM_HEADS

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        head: Model,
        dictionary: str | Sequence[str] | None,
        **settings: Any,
    ) -> None:
        if not head.attrs["plan"].links:
            raise KpxError("idiom_tagger needs the head kpx.IdiomHead.v1.")
        super().__init__(nlp, name, head=head, allow_overlap=True, **settings)
        self._dictionary_source = dictionary
        self._dictionary: Dictionary | None = None

    @property
    def dictionary(self) -> Dictionary | None:
        """Read on first use: a pipeline that is being loaded brings the entries, not the file."""
        if self._dictionary is None and (source := self._dictionary_source):
            entries = read_phrase_list(Path(source)) if isinstance(source, str) else source
            self._dictionary = Dictionary(entries, str(self.nlp.lang))
        return self._dictionary

    @dictionary.setter
    def dictionary(self, dictionary: Dictionary) -> None:
        self._dictionary = dictionary

    def initialize(
        self,
        get_examples: Callable | None = None,
        *,
        nlp: Language | None = None,
        corpus: str | None = None,
    ) -> None:
        _ = self.dictionary
        super().initialize(get_examples, nlp=nlp, corpus=corpus)

    def find(self, batch: DocBatch) -> Idioms:
        return idioms_of(batch.text, self.score_links(batch), self.threshold, self.dictionary)

    def store(self, batch: DocBatch, found: Idioms) -> None:
        labels = np.where(found.is_listed, LISTED, IDIOM).tolist()
        citations = found.citation.tolist()
        batch.store_chunks(
            self.spans_key, str(self.attr), found, found.confidence, labels, citations
        )
        store_gaps(batch, self.spans_key, found)

    def _survey(self, examples: Iterable[Example]) -> tuple[list[str], int]:
        labels, min_words = super()._survey(examples)
        return [IDIOM] if labels else [], min_words

    def _gold(self, examples: Sequence[Example], batch: DocBatch) -> LinkGold:
        return LinkGold(examples, batch, self.spans_key, None, self.plan.max_words, self._roles)

    def _roles(self, span: Span) -> dict[int, int]:
        tokens = member_tokens(span)
        if (stated := span.doc.spans.get(roles_key(self.spans_key))) is None:
            guessed = guess_roles([token.text for token in tokens], str(self.nlp.lang))
            return {token.i: role for token, role in zip(tokens, guessed, strict=True)}
        return {token.i: Role.FIXED for token in tokens} | {
            word.start: Role[word.label_] for word in stated
        }

    def _getters(self) -> dict[str, Callable]:
        return super()._getters() | {_DICTIONARY_FILE: self._dump_entries}

    def _setters(self) -> dict[str, Callable]:
        return super()._setters() | {_DICTIONARY_FILE: self._load_entries}

    def _dump_entries(self) -> bytes:
        entries = self.dictionary.entries if self.dictionary else []
        return srsly.json_dumps({"source": self._dictionary_source, "entries": entries}).encode()

    def _load_entries(self, data: bytes) -> None:
        """Unless another dictionary was named when loading."""
        saved = srsly.json_loads(data)
        if saved["entries"] and saved["source"] == self._dictionary_source:
            self._dictionary = Dictionary(saved["entries"], str(self.nlp.lang))
