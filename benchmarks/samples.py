"""Sentences and models to time on."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import torch
import transformers

from kpx_spacy.text.words import Sentence

_VOCABULARY_SIZE = 50_265
_SPECIAL_PIECES = {"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "<mask>": 4}
_LONGEST_SENTENCE = 80


def read_texts(path: str | Path | None = None) -> list[str]:
    """A corpus's texts; by default, addresses on which nothing was tuned."""
    from kpx_spacy.readers import CorpusReader
    from kpx_spacy.readers.demo import addresses

    documents = CorpusReader(path) if path else addresses(1961, 1977)
    return [str(document.content) for document in documents]


def first_words(texts: Iterable[str], n_words: int) -> str:
    """One text of so many words."""
    text = "\n\n".join(texts)
    return text[: list(islice(re.finditer(r"\S+", text), n_words))[-1].end()]


def split_sentences(texts: Iterable[str], lang: str) -> list[Sentence]:
    import spacy

    from kpx_spacy.pipeline.sentences import read_words

    docs = spacy.blank(lang).pipe(texts)
    return [sentence for doc in docs for sentence in read_words(doc).sentences()]


def written(sentence: Sentence) -> str:
    return "".join(word + " " * space for word, space in zip(*sentence, strict=True)).strip()


def sample_sentences(
    texts: Iterable[str], lang: str, n_words: int, seed: int = 0
) -> list[Sentence]:
    """Sentences drawn at random, with about `n_words` words in all.

    The baselines cannot crop a context, so the few very long sentences are passed over.
    """
    sentences = [s for s in split_sentences(texts, lang) if len(s.words) <= _LONGEST_SENTENCE]
    order = np.random.default_rng(seed).permutation(len(sentences))
    total = np.cumsum([len(sentences[index].words) for index in order])
    return [sentences[index] for index in order[: np.searchsorted(total, n_words) + 1]]


def save_random_model(folder: Path, texts: Iterable[str]) -> str:
    """A model of distilroberta's size with random weights, and pieces learnt from `texts`."""
    tokenizer = transformers.RobertaTokenizer(vocab=_SPECIAL_PIECES, merges=[])
    tokenizer.train_new_from_iterator(texts, _VOCABULARY_SIZE, show_progress=False).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    # With the usual 0.02, a word's probability would hardly depend on its neighbours.
    config = transformers.RobertaConfig(
        vocab_size=_VOCABULARY_SIZE,
        num_hidden_layers=6,
        max_position_embeddings=514,
        initializer_range=0.05,
    )
    transformers.RobertaForMaskedLM(config).save_pretrained(folder)
    return str(folder)
