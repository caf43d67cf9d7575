"""PromptRank (Kong et al. 2023): how readily T5 says that the document talks about a phrase.

The paper reads 512 pieces. In a longer text, a phrase is judged by the passage that brings it up.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import cut_into_passages
from kpx_spacy.keyphrases.registry import register_method
from kpx_spacy.mlm.seq2seq import Seq2Seq

_OPENING, _CLOSING = 'Book:"', '"'
# The authors' code puts the start token in the place of "This".
_PROMPT = "book mainly talks about"
_PASSAGE_PIECES = 500
_LENGTH_POWER = 0.6
_POSITION_CONSTANT, _MAX_WORDS = 1.2e8, 512


@register_method("promptrank", english_model="google-t5/t5-base", needs_t5=True, is_slow=True)
def promptrank(documents: Sequence[Candidates], t5: Seq2Seq) -> Iterator[np.ndarray]:
    opening, closing, prompt = t5.pieces([_OPENING, _CLOSING, _PROMPT])
    for document in documents:
        text, firsts = document.text, document.first[document.first_occurrence]
        ids, piece_of_word, bounds = _read(document, t5)
        homes = np.searchsorted(bounds[1:-1], piece_of_word[firsts], side="right")
        phrases = t5.pieces([phrase.lower() for phrase in document.phrases])
        log_probs = np.zeros(len(document))
        for home in np.unique(homes):
            own = np.flatnonzero(homes == home)
            source = [*opening, *ids[bounds[home] : bounds[home + 1]], *closing]
            log_probs[own] = t5.log_probs(source, prompt, [phrases[number] for number in own])
        lengths = np.array([max(len(pieces), 1) for pieces in phrases])
        lateness = firsts / len(text) + _POSITION_CONSTANT / min(len(text), _MAX_WORDS) ** 3
        yield lateness * log_probs / lengths**_LENGTH_POWER


def _read(document: Candidates, t5: Seq2Seq) -> tuple[list[int], np.ndarray, list[int]]:
    """The text's pieces, the first piece of each word, and the bounds of the passages."""
    text = document.text
    ids, ends = t5.pieces_with_ends(text.string)
    piece_of_word = np.searchsorted(ends, text.start_char, side="right")
    sentence_ends = np.append(piece_of_word[text.sentence_bounds[1:-1]], len(ids))
    return ids, piece_of_word, cut_into_passages(sentence_ends, _PASSAGE_PIECES)
