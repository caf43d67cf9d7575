"""Where each BERT-like family keeps its weights. The tuned path computes with these alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from torch import nn


@dataclass(frozen=True)
class AdapterWeights:
    """An X-MOD language adapter."""

    norm: nn.Module | None
    residual_is_normed: bool
    down: nn.Linear
    up: nn.Linear


@dataclass(frozen=True)
class LayerWeights:
    query_key_value: list[nn.Linear]
    attention_out: nn.Linear
    attention_norm: nn.Module
    up: nn.Linear
    down: nn.Linear
    output_norm: nn.Module
    adapter: AdapterWeights | None = None


@dataclass(frozen=True)
class EncoderWeights:
    embeddings: nn.Module  # called with `input_ids` and `position_ids`
    first_position: int
    layers: list[LayerWeights]
    n_heads: int
    activation: str
    head_dense: nn.Linear
    head_activation: str
    head_norm: nn.Module
    decoder: nn.Linear
    final_norm: nn.Module | None = None  # only where norms come before each block


def _bert_layer(layer: Any) -> LayerWeights:
    attention = layer.attention
    return LayerWeights(
        query_key_value=[attention.self.query, attention.self.key, attention.self.value],
        attention_out=attention.output.dense,
        attention_norm=attention.output.LayerNorm,
        up=layer.intermediate.dense,
        down=layer.output.dense,
        output_norm=layer.output.LayerNorm,
    )


def _bert(model: Any, adapter: str | None) -> EncoderWeights:
    head = model.cls.predictions
    return EncoderWeights(
        embeddings=model.bert.embeddings,
        first_position=0,
        layers=[_bert_layer(layer) for layer in model.bert.encoder.layer],
        n_heads=model.config.num_attention_heads,
        activation=model.config.hidden_act,
        head_dense=head.transform.dense,
        head_activation=model.config.hidden_act,
        head_norm=head.transform.LayerNorm,
        decoder=head.decoder,
    )


def _distilbert(model: Any, adapter: str | None) -> EncoderWeights:
    layers = [
        LayerWeights(
            query_key_value=[layer.attention.q_lin, layer.attention.k_lin, layer.attention.v_lin],
            attention_out=layer.attention.out_lin,
            attention_norm=layer.sa_layer_norm,
            up=layer.ffn.lin1,
            down=layer.ffn.lin2,
            output_norm=layer.output_layer_norm,
        )
        for layer in model.distilbert.transformer.layer
    ]
    return EncoderWeights(
        embeddings=model.distilbert.embeddings,
        first_position=0,
        layers=layers,
        n_heads=model.config.n_heads,
        activation=model.config.activation,
        head_dense=model.vocab_transform,
        head_activation=model.config.activation,
        head_norm=model.vocab_layer_norm,
        decoder=model.vocab_projector,
    )


def _roberta(model: Any, adapter: str | None) -> EncoderWeights:
    return EncoderWeights(
        embeddings=model.roberta.embeddings,
        first_position=model.config.pad_token_id + 1,
        layers=[_bert_layer(layer) for layer in model.roberta.encoder.layer],
        n_heads=model.config.num_attention_heads,
        activation=model.config.hidden_act,
        head_dense=model.lm_head.dense,
        head_activation="gelu",
        head_norm=model.lm_head.layer_norm,
        decoder=model.lm_head.decoder,
    )


def _xmod(model: Any, adapter: str | None) -> EncoderWeights:
    encoder, layers = model.roberta.encoder, []
    for layer in encoder.layer:
        output, module = layer.output, layer.output.adapter_modules[adapter]
        norm = output.adapter_layer_norm
        if norm is None and output.adapter_reuse_layer_norm:
            norm = output.LayerNorm
        weights = AdapterWeights(norm, output.ln_before_adapter, module.dense1, module.dense2)
        layers.append(replace(_bert_layer(layer), adapter=weights))
    final_norm = encoder.LayerNorm if model.config.pre_norm else None
    return replace(_roberta(model, adapter), layers=layers, final_norm=final_norm)


_FAMILIES: dict[str, Callable[[Any, str | None], EncoderWeights]] = {
    "bert": _bert,
    "camembert": _roberta,
    "distilbert": _distilbert,
    "roberta": _roberta,
    "xlm-roberta": _roberta,
    "xmod": _xmod,
}


def has_tuned_path(config: Any) -> bool:
    return config.model_type in _FAMILIES and not getattr(config, "is_decoder", False)


def encoder_weights(model: Any, adapter: str | None) -> EncoderWeights:
    return _FAMILIES[model.config.model_type](model, adapter)
