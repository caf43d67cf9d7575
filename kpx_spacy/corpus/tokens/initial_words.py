"""The words that have a capital letter for their place alone."""

import numpy as np

from kpx_spacy.corpus.tokens.columns import Tokens

_OPENERS, _LEAD_INS = "\"'„“‚‘«»‹›(", ":–—"


def initial_words(tokens: Tokens) -> np.ndarray:
    """The first word of each sentence, also of one that is quoted or follows a colon."""
    opens_quote = tokens.is_one_of(_OPENERS) & ~tokens.space_after
    openings = np.flatnonzero(tokens.starts_sentence | opens_quote | tokens.is_one_of(_LEAD_INS))
    words = np.append(np.flatnonzero(~tokens.is_punct), len(tokens))
    is_initial = np.zeros(len(tokens) + 1, dtype=bool)
    is_initial[words[np.searchsorted(words, openings)]] = True
    return is_initial[:-1]
