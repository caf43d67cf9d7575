"""The default models' settings and tokenizers, read without transformers.

Importing that and building a tokenizer takes it longer than the rest of a first result. It may
amend what a model's files say, so this serves only commits at which a test finds no difference.
"""

import json
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, NamedTuple

import tokenizers

from kpx_spacy.mlm.loading import cached_commit, cached_file, load_config, load_tokenizer

_MASK_AND_UNKNOWN = {
    "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b": ("<mask>", "<unk>"),  # distilroberta-base
    "0b061b4f7ce140d10dce6b6bd8a77da8ec80931b": ("[MASK]", "[UNK]"),  # bert-base-german-cased
    "45c032ab32cc946ad88a166f7cb282f58c753c2e": ("[MASK]", "[UNK]"),  # multilingual DistilBERT
}
_DISTILBERT_NAMES = {
    "dim": "hidden_size",
    "n_heads": "num_attention_heads",
    "n_layers": "num_hidden_layers",
}


class _Tokenizer(NamedTuple):
    """As much of transformers' as the engine reads."""

    backend_tokenizer: tokenizers.Tokenizer
    mask_token_id: int | None
    unk_token_id: int | None
    all_special_tokens: list[str]
    model_max_length: int = 512


def engine_config(name: str) -> Any:
    """Like `load_config`, with the settings that the fast path reads."""
    if cached_commit(name) in _MASK_AND_UNKNOWN and (file := cached_file(name, "config.json")):
        # A damaged file gets its message below.
        with suppress(OSError, ValueError):
            stated = json.loads(file.read_bytes())
            settings = {_DISTILBERT_NAMES.get(key, key): value for key, value in stated.items()}
            return SimpleNamespace(settings, tie_word_embeddings=True)
    return load_config(name)


def engine_tokenizer(name: str) -> Any:
    """Like `load_tokenizer`, for an `Aligner`."""
    specials = _MASK_AND_UNKNOWN.get(cached_commit(name) or "")
    if specials and (file := cached_file(name, "tokenizer.json")):
        with suppress(Exception):  # tokenizers raises this very class.
            backend = tokenizers.Tokenizer.from_file(str(file))
            mask, unknown = map(backend.token_to_id, specials)
            added = [token.content for token in backend.get_added_tokens_decoder().values()]
            return _Tokenizer(backend, mask, unknown, added)
    return load_tokenizer(name)
