"""What the chunker knows of words without asking the model."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import wordfreq

from kpx_spacy.mlm.alignment import Alignment
from kpx_spacy.text.spelling import LANGUAGES_THAT_CAPITALISE_NOUNS, folded

# Every language of wordfreq has the small list, which ends at once in a million words.
_WORD_LIST, RAREST_ZIPF = "small", 3.0
# Typical values, for languages that lack a frequency list or stop words.
_STOP_WORD_ZIPF, _ONE_PIECE_ZIPF = 6.0, 4.7


@dataclass(frozen=True)
class WordFacts:
    """One entry for each word of some sentences."""

    lang: str
    kinds: list[str]  # a stop word is a kind of its own; other words go by their ending, as "-ly"
    kind: np.ndarray  # into `kinds`
    starts_sentence: np.ndarray
    space_after: np.ndarray
    is_symbol: np.ndarray  # no letter and no digit
    has_digit: np.ndarray
    is_capitalised: np.ndarray  # in a language where that hints at a name
    is_stop: np.ndarray
    zipf: np.ndarray  # log10 of the frequency in a billion words
    alignment: Alignment

    def __len__(self) -> int:
        return len(self.kind)

    @classmethod
    def read(
        cls,
        words: np.ndarray,
        space_after: np.ndarray,
        starts_sentence: np.ndarray,
        alignment: Alignment,
        lang: str,
        stop_words: Collection[str],
    ) -> Self:
        numbers: dict[str, int] = {}
        form = np.array(
            [numbers.setdefault(folded(word), len(numbers)) for word in words], dtype=int
        )
        forms = list(numbers)
        is_stop = np.array([text in stop_words for text in forms], dtype=bool)[form]
        if lang in wordfreq.available_languages(_WORD_LIST):
            # Not `zipf_frequency`, which needs further packages to tokenise some scripts.
            known = wordfreq.get_frequency_dict(lang, _WORD_LIST)
            per_billion = np.array([known.get(text, 0) * 1e9 for text in forms])
            zipf = np.log10(np.maximum(per_billion, 10**RAREST_ZIPF))[form]
            if not stop_words:
                is_stop = zipf >= _STOP_WORD_ZIPF
        else:
            is_whole = alignment.n_pieces == 1
            zipf = np.select([is_stop, is_whole], [_STOP_WORD_ZIPF, _ONE_PIECE_ZIPF], RAREST_ZIPF)
        is_symbol = np.array([not any(map(str.isalnum, text)) for text in forms], dtype=bool)[form]
        is_upper = np.array([word[0].isupper() for word in words], dtype=bool)
        kinds = [text if text in stop_words else _ending(text) for text in forms]
        distinct_kinds = sorted(set(kinds))
        return cls(
            lang=lang,
            kinds=distinct_kinds,
            kind=np.array([bisect_left(distinct_kinds, kind) for kind in kinds], dtype=int)[form],
            starts_sentence=starts_sentence,
            space_after=space_after,
            is_symbol=is_symbol,
            has_digit=np.array([any(map(str.isdigit, text)) for text in forms], dtype=bool)[form],
            is_capitalised=is_upper & (lang not in LANGUAGES_THAT_CAPITALISE_NOUNS),
            is_stop=is_stop & ~is_symbol,
            zipf=zipf,
            alignment=alignment,
        )


def _ending(word: str) -> str:
    """A hint at the part of speech, or "" for none."""
    return f"-{word[-2:]}" if len(word) > 3 and word.isalpha() else ""
