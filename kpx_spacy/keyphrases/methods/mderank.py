"""MDERank (Zhang et al. 2022): how far the document's vector moves when a phrase is masked.

The vector is the mean state over short passages, so only those that hold a phrase are read again.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.arrays import concatenated_ranges
from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder, Passages, unit
from kpx_spacy.keyphrases.registry import register_method
from kpx_spacy.mlm.states import row_states

_PASSAGE_PIECES = 64


@register_method("mderank", is_slow=True)
def mderank(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    texts = [encoder.passages(document.text, _PASSAGE_PIECES) for document in documents]
    for document, passages, rows in zip(
        documents, texts, encoder.passage_states(texts), strict=True
    ):
        sums = np.array([row.sum(axis=0, dtype=np.float64) for row in rows])
        whole = sums.sum(axis=0)
        masked = np.tile(whole, (len(document), 1))
        copies = _masked_copies(document, passages, encoder.engine.aligner.mask_id)
        keys = list(copies)
        for number, states in row_states(encoder.engine, list(copies.values())):
            phrase, passage = keys[number]
            masked[phrase] += states[:, 0].sum(axis=0, dtype=np.float64) - sums[passage]
        yield 1 - unit(masked) @ unit(whole)


def _masked_copies(
    document: Candidates, passages: Passages, mask_id: int
) -> dict[tuple[int, int], np.ndarray]:
    """For each phrase and each passage that holds it, that passage with the phrase masked."""
    alignment, rows = passages.alignment, passages.rows()
    pieces, occurrences = concatenated_ranges(
        alignment.word_start[document.first], alignment.word_end[document.end - 1]
    )
    homes = np.searchsorted(passages.bounds, pieces, side="right") - 1
    copies: dict[tuple[int, int], np.ndarray] = {}
    for piece, phrase, home in zip(pieces, document.phrase[occurrences], homes, strict=True):
        copy = copies.setdefault((phrase, home), rows[home].copy())
        copy[piece - passages.bounds[home]] = mask_id
    return copies
