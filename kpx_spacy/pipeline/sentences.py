"""A Doc's words and sentences, as the scores define them. The Doc is left unchanged."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from kpx_spacy.arrays import running_total

_FINAL_MARKS = frozenset(Sentencizer.default_punct_chars)


@dataclass(frozen=True)
class Words:
    """The tokens of a Doc that are not whitespace, one entry each."""

    token: np.ndarray  # index in the Doc
    text: np.ndarray
    start_char: np.ndarray
    end_char: np.ndarray
    space_after: np.ndarray
    is_punct: np.ndarray
    starts_sentence: np.ndarray

    def __len__(self) -> int:
        return len(self.token)

    def sentence_slices(self) -> list[slice]:
        bounds = [*np.flatnonzero(self.starts_sentence).tolist(), len(self)]
        return [slice(start, end) for start, end in pairwise(bounds)]


def read_words(doc: Doc) -> Words:
    """Sentence bounds are the Doc's own, else follow final punctuation. A blank line ends one."""
    attributes: list[int | str] = ["ORTH", "IDX", "LENGTH", "IS_SPACE", "IS_PUNCT", "SENT_START"]
    orth, start, length, is_space, is_punct, sent_start = doc.to_array(attributes).T
    orths, form = np.unique(orth, return_inverse=True)
    forms = np.array([doc.vocab.strings[key] for key in orths.tolist()], dtype=object)
    token = np.flatnonzero(is_space == 0)
    start_char = start[token].astype(np.int64)
    end_char = start_char + length[token].astype(np.int64)
    space_after = end_char < np.append(start_char[1:], np.inf)
    is_punct = is_punct[token] == 1

    def since_last_word(per_token: np.ndarray) -> np.ndarray:
        return np.diff(running_total(per_token)[token + 1], prepend=0)

    if doc.has_annotation("SENT_START"):
        starts = since_last_word(sent_start == 1) > 0
    else:
        is_final = np.array([text in _FINAL_MARKS for text in forms], dtype=bool)[form[token]]
        starts = _after_final_marks(is_final, is_punct, space_after)
    line_breaks = np.array([_count_line_breaks(text) for text in forms], dtype=np.int64)
    starts |= since_last_word(line_breaks[form]) > 1
    starts[:1] = True
    return Words(token, forms[form[token]], start_char, end_char, space_after, is_punct, starts)


def _count_line_breaks(text: str) -> int:
    return len(f"{text}.".splitlines()) - 1 if text.isspace() else 0


def _after_final_marks(
    is_final: np.ndarray, is_punct: np.ndarray, space_after: np.ndarray
) -> np.ndarray:
    """Start a sentence at the first real word after a final mark, or at its opening quote."""
    real = np.flatnonzero(~is_punct & ~is_final)
    index = np.arange(len(is_final))
    last_mark = np.maximum.accumulate(np.where(is_final, index, -1))[real[1:]]
    last_space = np.maximum.accumulate(np.where(space_after, index, -1))[real[1:] - 1]
    starts = np.zeros(len(is_final), dtype=bool)
    starts[np.where(last_space >= last_mark, last_space + 1, real[1:])[last_mark > real[:-1]]] = 1
    return starts
