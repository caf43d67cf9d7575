"""The parts of a corpus that dispersion is measured over."""

import numpy as np

from kpx_spacy.corpus.counting.tallies import DocumentCounts
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError
from kpx_spacy.measures.dispersion import Dispersion


class Parts:
    """Each document is a part, or else all those that agree in a `field`."""

    def __init__(self, corpus: StoredCorpus, field: str | None) -> None:
        self.corpus, self.of_document = corpus, np.arange(len(corpus.document_words))
        if field is not None:
            self.of_document, values = corpus.field_codes(field)
            if not any(values):
                raise KpxError(
                    f"No document has the field {field!r} for --dispersion-by. "
                    f"The fields are: {', '.join(corpus.field_names()) or 'none'}."
                )
        self.sizes = np.bincount(self.of_document, corpus.document_words)

    def dispersion(self, counts: DocumentCounts) -> Dispersion:
        parts = self.of_document[counts.document]
        return Dispersion(counts.item, parts, counts.n, self.sizes, n_items=len(counts.ids))
