"""Which of a model's pieces belong to which word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import tokenizers

from kpx_spacy.arrays import any_between, running_total
from kpx_spacy.text.words import Sentence


@dataclass(frozen=True)
class Alignment:
    """The pieces of some sentences laid end to end. Words are numbered straight through.

    Word `w` has the pieces `ids[word_start[w]:word_end[w]]`, in a sentence that has
    `ids[sentence_start[w]:sentence_end[w]]`. Neighbours can share a piece; a word can have none.
    """

    ids: np.ndarray
    word_start: np.ndarray
    word_end: np.ndarray
    sentence_start: np.ndarray
    sentence_end: np.ndarray
    is_known: np.ndarray  # per word: it has pieces, and none is the unknown token

    @property
    def n_pieces(self) -> np.ndarray:
        """The number of pieces of each word."""
        return self.word_end - self.word_start


class Aligner:
    """Tokenises sentences as they are written, and aligns by character offsets."""

    def __init__(self, model: str) -> None:
        # Imported late: the corpus job uses this module even when it runs no model.
        from kpx_spacy.mlm.known_models import engine_tokenizer

        tokenizer = engine_tokenizer(model)
        self.mask_id: int = tokenizer.mask_token_id
        self.max_length: int = tokenizer.model_max_length
        self._unknown_id: int | None = tokenizer.unk_token_id
        self._backend = plain_backend(tokenizer)
        framed = self._backend.encode("a")
        text = np.flatnonzero(np.logical_not(framed.special_tokens_mask))
        self.prefix: list[int] = framed.ids[: text[0]]
        self.suffix: list[int] = framed.ids[text[-1] + 1 :]

    def vocabulary(self) -> set[str]:
        return set(self._backend.get_vocab())

    def pieces(self, ids: np.ndarray) -> list[str]:
        """The pieces as the model's vocabulary spells them."""
        return [str(self._backend.id_to_token(piece)) for piece in ids.tolist()]

    def word(self, piece: int) -> str:
        """The piece as text. Empty for punctuation, and for what can only continue a word."""
        text = self._backend.decode([piece]).strip()
        if not any(map(str.isalnum, text)):
            return ""
        spaced, opening = (
            self._backend.encode(it, add_special_tokens=False).ids for it in (f" {text}", text)
        )
        # A sentence's first word has no space, and SentencePiece may keep the space apart.
        if len(spaced) == 1:
            return text if [piece] in (spaced, opening) else ""
        return text if spaced == opening and spaced[1:] == [piece] else ""

    def align(self, sentences: Sequence[Sentence]) -> Alignment:
        texts, gaps = [], []
        word_sizes: list[int] = []
        for words, spaces in sentences:
            written = [" ".join(word.split()) for word in words]
            parts = (w + " " if space else w for w, space in zip(written, spaces, strict=True))
            texts.append("".join(parts).removesuffix(" "))
            word_sizes += map(len, written)
            gaps += [*spaces[:-1], True][: len(words)]
        # Offsets below count into all the sentences, each followed by a space.
        joined = "".join(text + " " for text in texts if text)
        char_start = running_total(np.add(word_sizes, gaps))[:-1]
        char_end = char_start + np.array(word_sizes, dtype=np.int64)
        text_start = running_total([len(text) + 1 if text else 0 for text in texts])[:-1]

        encodings = self._backend.encode_batch(texts, add_special_tokens=False)
        n_pieces = [len(encoding) for encoding in encodings]
        ids = np.fromiter(chain.from_iterable(e.ids for e in encodings), dtype=np.int64)
        offsets = np.array([pair for e in encodings for pair in e.offsets], dtype=np.int64)
        piece_start, piece_end = offsets.reshape(-1, 2).T + np.repeat(text_start, n_pieces)
        # Tokenizers place a piece that is only a space differently; it joins the next word.
        is_space = np.frombuffer(joined.encode("utf-32-le"), dtype="<u4") == ord(" ")
        piece_start += is_space[piece_start]
        piece_end = np.maximum.accumulate(np.maximum(piece_end, piece_start + 1))

        bounds = running_total(n_pieces)
        n_words = [len(sentence.words) for sentence in sentences]
        sentence_start, sentence_end = np.repeat([bounds[:-1], bounds[1:]], n_words, axis=1)
        word_start = np.searchsorted(piece_end, char_start, side="right")
        word_end = np.searchsorted(np.maximum.accumulate(piece_start), char_end, side="left")
        word_start = np.clip(word_start, sentence_start, sentence_end)
        word_end = np.clip(word_end, word_start, sentence_end)
        has_unknown = any_between(ids == self._unknown_id, word_start, word_end)
        is_known = (word_end > word_start) & ~has_unknown
        return Alignment(ids, word_start, word_end, sentence_start, sentence_end, is_known)


def plain_backend(tokenizer: Any) -> tokenizers.Tokenizer:
    """It neither pads nor cuts, and reads a literal "<mask>" in the user's text as text."""
    backend, specials = tokenizer.backend_tokenizer, tokenizer.all_special_tokens
    backend.no_padding()
    backend.no_truncation()
    backend.encode_special_tokens = True
    if isinstance(backend.model, tokenizers.models.Unigram):
        # SentencePiece vocabularies also hold them as ordinary pieces. No piece spans a split.
        ends = "|".join(f"(?<={re.escape(text[:-1])}){re.escape(text[-1])}" for text in specials)
        split = tokenizers.pre_tokenizers.Split(tokenizers.Regex(ends), "merged_with_next")
        steps = [step for step in (backend.pre_tokenizer, split) if step is not None]
        backend.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(steps)
    return backend
