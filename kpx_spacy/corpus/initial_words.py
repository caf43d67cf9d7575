"""The words that have a capital letter for their place alone."""

import numpy as np
import pyarrow as pa

from kpx_spacy.arrays import running_total
from kpx_spacy.corpus.strings import is_one_of

_OPENERS, _LEAD_INS = "\"'„“‚‘«»‹›(", ":–—"


def initial_words(tokens: pa.Table) -> np.ndarray:
    """The first word of each sentence, also of one that is quoted or follows a colon."""
    text = tokens["text"]
    opens_quote = is_one_of(text, list(_OPENERS)) & ~tokens["space_after"].to_numpy()
    opens = tokens["starts_sentence"].to_numpy() | opens_quote | is_one_of(text, list(_LEAD_INS))
    words = np.flatnonzero(~tokens["is_punct"].to_numpy())
    is_initial = np.zeros(tokens.num_rows, dtype=bool)
    is_initial[words] = np.diff(running_total(opens)[words + 1], prepend=0) > 0
    return is_initial
