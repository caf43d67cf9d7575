"""Sentences and models to time on."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import tokenizers
import torch
import transformers

from kpx_spacy.mlm.alignment import Sentence

_VOCABULARY_SIZE = 50_265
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

    return [
        Sentence(words.text[part].tolist(), words.space_after[part].tolist())
        for words in map(read_words, spacy.blank(lang).pipe(texts))
        for part in words.sentence_slices()
    ]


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


def random_sentences(n_words: int) -> list[Sentence]:
    """Made-up sentences of 8 to 40 words for `save_random_model`."""
    rng = np.random.default_rng(0)
    lengths = rng.integers(8, 41, size=max(1, n_words // 24))
    return [
        Sentence(
            [f"w{word}" for word in rng.integers(5, _VOCABULARY_SIZE, length)], [True] * length
        )
        for length in lengths
    ]


def save_random_model(folder: Path) -> str:
    """A model of distilroberta's size with random weights, for machines without the hub."""
    specials = {
        "cls_token": "<s>",
        "pad_token": "<pad>",
        "sep_token": "</s>",
        "unk_token": "<unk>",
        "mask_token": "<mask>",
    }
    words = [*specials.values(), *(f"w{word}" for word in range(5, _VOCABULARY_SIZE))]
    vocabulary = {word: index for index, word in enumerate(words)}
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="<unk>"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    backend.post_processor = tokenizers.processors.BertProcessing(("</s>", 2), ("<s>", 0))
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **specials).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    config = transformers.RobertaConfig(
        vocab_size=_VOCABULARY_SIZE, num_hidden_layers=6, max_position_embeddings=514
    )
    transformers.RobertaForMaskedLM(config).save_pretrained(folder)
    return str(folder)
