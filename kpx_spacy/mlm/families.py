"""What each BERT-like family calls its weights. The fast path computes with these alone."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from kpx_spacy.mlm.known_models import engine_config
from kpx_spacy.mlm.loading import load_encoder, plain_tensors


class Linear(NamedTuple):
    weight: Tensor
    bias: Tensor


class Norm(NamedTuple):
    weight: Tensor
    bias: Tensor
    eps: float

    def __call__(self, hidden: Tensor) -> Tensor:
        return F.layer_norm(hidden, self.weight.shape, *self)


class Embeddings(NamedTuple):
    pieces: Tensor
    segment: Tensor | float
    positions: Tensor
    norm: Norm

    def __call__(self, ids: Tensor, places: Tensor) -> Tensor:
        pieces = F.embedding(ids, self.pieces).add_(self.segment)
        return self.norm(pieces.add_(F.embedding(places, self.positions)))


class AdapterWeights(NamedTuple):
    """An X-MOD language adapter."""

    norm: Norm | None
    residual_is_normed: bool
    down: Linear
    up: Linear


class LayerWeights(NamedTuple):
    query_key_value: list[Linear]
    attention_out: Linear
    attention_norm: Norm
    up: Linear
    down: Linear
    output_norm: Norm
    adapter: AdapterWeights | None


class HeadWeights(NamedTuple):
    dense: Linear
    activation: str
    norm: Norm
    decoder: Linear


class EncoderWeights(NamedTuple):
    embeddings: Embeddings
    layers: list[LayerWeights]
    n_heads: int
    activation: str
    final_norm: Norm | None  # only where norms come before each block
    head: HeadWeights | None


@dataclass(frozen=True)
class _Names:
    """The defaults are BERT's."""

    model: str = "bert"
    layer: str = "encoder.layer"
    query_key_value: tuple[str, ...] = tuple(
        f"attention.self.{part}" for part in ("query", "key", "value")
    )
    attention_out: str = "attention.output.dense"
    attention_norm: str = "attention.output.LayerNorm"
    up: str = "intermediate.dense"
    down: str = "output.dense"
    output_norm: str = "output.LayerNorm"
    head_dense: str = "cls.predictions.transform.dense"
    head_norm: str = "cls.predictions.transform.LayerNorm"
    decoder: str = "cls.predictions.decoder"


_ROBERTA = _Names(
    "roberta", head_dense="lm_head.dense", head_norm="lm_head.layer_norm", decoder="lm_head.decoder"
)
_DISTILBERT = _Names(
    model="distilbert",
    layer="transformer.layer",
    query_key_value=("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    attention_out="attention.out_lin",
    attention_norm="sa_layer_norm",
    up="ffn.lin1",
    down="ffn.lin2",
    output_norm="output_layer_norm",
    head_dense="vocab_transform",
    head_norm="vocab_layer_norm",
    decoder="vocab_projector",
)
_FAMILIES = {"bert": _Names(), "distilbert": _DISTILBERT} | dict.fromkeys(
    ["camembert", "roberta", "xlm-roberta", "xmod"], _ROBERTA
)


def has_fast_path(config: Any) -> bool:
    return config.model_type in _FAMILIES and not getattr(config, "is_decoder", False)


class _Reader:
    """Picks weights from a model's tensors, in fp32 on a device. A missing one is a `KeyError`."""

    def __init__(self, tensors: Mapping[str, Tensor], config: Any, device: torch.device) -> None:
        self._config, self._device, self._names = config, device, _FAMILIES[config.model_type]
        # A model that was saved without a head has no prefix.
        prefix = f"{self._names.model}."
        self._tensors = {name.removeprefix(prefix): value for name, value in tensors.items()}

    def encoder(self, adapter: str | None) -> EncoderWeights:
        config, names, embeddings = self._config, self._names, self._embeddings()
        activation = config.activation if names is _DISTILBERT else config.hidden_act
        layers = (f"{names.layer}.{number}" for number in range(config.num_hidden_layers))
        has_head = f"{names.head_dense}.weight" in self._tensors
        return EncoderWeights(
            embeddings,
            [self._layer(layer, adapter) for layer in layers],
            config.num_attention_heads,
            activation,
            self._norm("encoder.LayerNorm") if adapter and config.pre_norm else None,
            self._head(embeddings.pieces, activation) if has_head else None,
        )

    def _embeddings(self) -> Embeddings:
        config, names = self._config, self._names
        pieces = self._tensor("embeddings.word_embeddings.weight")
        positions = self._tensor("embeddings.position_embeddings.weight")
        sizes = config.vocab_size, config.hidden_size, config.max_position_embeddings
        if (*pieces.shape, len(positions)) != sizes:
            raise KeyError("embeddings of the config's sizes")
        segments = "embeddings.token_type_embeddings.weight"
        return Embeddings(
            pieces,
            0.0 if names is _DISTILBERT else self._tensor(segments)[0],
            positions[config.pad_token_id + 1 :] if names is _ROBERTA else positions,
            self._norm("embeddings.LayerNorm"),
        )

    def _layer(self, layer: str, adapter: str | None) -> LayerWeights:
        names = self._names
        return LayerWeights(
            [self._linear(f"{layer}.{name}") for name in names.query_key_value],
            self._linear(f"{layer}.{names.attention_out}"),
            self._norm(f"{layer}.{names.attention_norm}"),
            self._linear(f"{layer}.{names.up}"),
            self._linear(f"{layer}.{names.down}"),
            self._norm(f"{layer}.{names.output_norm}"),
            self._adapter(f"{layer}.output", adapter) if adapter else None,
        )

    def _adapter(self, output: str, language: str) -> AdapterWeights:
        config, norm = self._config, None
        if config.adapter_layer_norm:
            norm = self._norm(f"{output}.adapter_layer_norm")
        elif config.adapter_reuse_layer_norm:
            norm = self._norm(f"{output}.LayerNorm")
        down, up = (self._linear(f"{output}.adapter_modules.{language}.dense{n}") for n in (1, 2))
        return AdapterWeights(norm, config.ln_before_adapter, down, up)

    def _head(self, pieces: Tensor, activation: str) -> HeadWeights:
        names = self._names
        weight, bias = f"{names.decoder}.weight", f"{names.decoder}.bias"
        # Of two tensors that are tied, a file holds one.
        is_tied = self._config.tie_word_embeddings and weight not in self._tensors
        bias = bias if bias in self._tensors else bias.replace(".decoder", "")
        return HeadWeights(
            self._linear(names.head_dense),
            "gelu" if names is _ROBERTA else activation,
            self._norm(names.head_norm),
            Linear(pieces if is_tied else self._tensor(weight), self._tensor(bias)),
        )

    def _norm(self, name: str) -> Norm:
        return Norm(*self._linear(name), getattr(self._config, "layer_norm_eps", 1e-12))

    def _linear(self, name: str) -> Linear:
        return Linear(self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias"))

    def _tensor(self, name: str) -> Tensor:
        return self._tensors[name].to(self._device, torch.float32)


def load_encoder_weights(name: str, adapter: str | None, device: torch.device) -> EncoderWeights:
    """Straight from the file, as importing transformers' models takes seconds.

    transformers still downloads, reads other formats and old names, and finds what is wrong.
    """
    config = engine_config(name)
    with suppress(KeyError):
        return _Reader(plain_tensors(name, config), config, device).encoder(adapter)
    model, has_head = load_encoder(name)
    tensors = (model if has_head else model.base_model).state_dict()
    return _Reader(tensors, config, device).encoder(adapter)
