"""How much an occurrence of a frame looks like a construction, from 0 to 1."""

import numpy as np

from kpx_spacy.arrays import any_between
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.lists.patterns.frames import Frames
from kpx_spacy.text.function_words import is_conjunction, is_determiner, is_function_word


def frame_shape(frames: Frames, found: Occurrences) -> np.ndarray:
    """Each flaw halves it once or twice."""
    text, first, last = found.shard, found.start, found.last
    start, end = frames.slots(found)
    is_content = ~text.is_stop & ~text.is_punct
    is_plain_word = ~is_function_word(text) & ~text.is_punct
    joins_nouns = text.where_lower(text.language.links.__contains__)
    # Words that only happen to meet lie further apart than those of a construction.
    is_lexical = any_between(is_content, first, start) | any_between(is_content, end, found.end)
    halvings = (
        np.log2(end - start) * np.where(is_lexical, 1, 0.5)
        + ~any_between(is_plain_word, start, end)  # "in _ season" asks for an article
        + 2 * is_conjunction(text)[first] * ~is_conjunction(text)[end]  # "and _ eyes"
        + is_conjunction(text)[last] * is_content[first]  # "sat _ and"
        + is_content[first] * found.before(is_determiner(text))  # "future _ of" lacks its article
        + is_content[last] * found.after(is_content)  # "in _ previous" lacks its noun
        + 2 * joins_nouns[first] * found.before(is_content)  # "de la _ européenne" lacks its head
        + 2 * (text.continues_word[first] | found.after(text.continues_word) & is_content[last])
    )
    return 0.5**halvings
