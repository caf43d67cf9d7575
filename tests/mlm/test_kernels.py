"""The products and the output head, beside their plain definitions in double precision."""

import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.baselines import every_window_npmi
from kpx_spacy.mlm import dense, logits
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.dense import Dense, joined
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.mlm.logits import Decoder, target_log_probs
from kpx_spacy.text.words import Sentence


def plain_log_probs(scores, targets):
    return scores.double().log_softmax(1)[range(len(targets)), targets] / math.log(2)


@pytest.mark.parametrize("activation", [None, "gelu", "relu"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("uses_onednn", [False, True])
@torch.inference_mode()
def test_each_kernel_gives_the_product(monkeypatch, uses_onednn, dtype, activation):
    can_run = dense._prefers_onednn(torch.device("cpu"), dtype) or dtype == torch.float32
    if uses_onednn and not (can_run and torch.backends.mkldnn.is_available()):
        pytest.skip("oneDNN has no such kernel on this CPU")
    monkeypatch.setattr(dense, "_prefers_onednn", lambda *_: uses_onednn)
    torch.manual_seed(0)
    layers, rows = [torch.nn.Linear(40, 25), torch.nn.Linear(40, 8)], torch.randn(19, 40)
    expected = torch.cat([layer(rows) for layer in layers], dim=1)
    expected = getattr(F, activation)(expected) if activation else expected
    found = Dense(joined(layers), dtype, activation)(rows)
    assert found.dtype == dtype
    torch.testing.assert_close(found.float(), expected, atol=8 * torch.finfo(dtype).eps, rtol=0)


@given(st.integers(0, 1000), st.integers(1, 7))
def test_logits_in_parts_give_the_softmax(seed, n_parts):
    random = np.random.default_rng(seed)
    scores = torch.from_numpy(random.normal(0, 30, (9, 15))).float()
    targets = torch.from_numpy(random.integers(15, size=9))
    found = target_log_probs(scores.clone().tensor_split(n_parts, dim=1), targets)
    assert found.numpy() == pytest.approx(plain_log_probs(scores, targets), rel=1e-4, abs=1e-9)


def test_probabilities_close_to_one_keep_their_digits():
    log_prob = target_log_probs([torch.tensor([[40.0, 0.0, 0.0]])], torch.tensor([0]))
    assert log_prob.item() == pytest.approx(-2 * math.exp(-40) / math.log(2), rel=1e-5, abs=0)


@torch.inference_mode()
def test_large_logits_keep_their_differences_in_bf16(monkeypatch):
    monkeypatch.setattr(logits, "_PIECES_AT_ONCE", 33)
    torch.manual_seed(0)
    layer, targets = torch.nn.Linear(16, 100), torch.arange(100)
    hidden = torch.randn(100, 16).bfloat16().float()
    layer.weight[:, 0], hidden[:, 0] = 1, 60
    layer.bfloat16().float()
    scores = layer(hidden)
    expected = plain_log_probs(scores, targets)
    found = target_log_probs(Decoder(layer, torch.bfloat16)(hidden, targets), targets)
    assert (plain_log_probs(scores.bfloat16(), targets) - expected).abs().max() > 0.1
    assert (found - expected).abs().max() < 0.005


@pytest.mark.pretrained
@pytest.mark.parametrize(
    ("lang", "text"),
    [("en", "You need to blow off some steam"), ("de", "Das Projekt ist ihm ein Dorn im Auge")],
)
def test_a_real_model_in_bf16_agrees_with_fp32(lang, text):
    sentences = [Sentence(text.split(), [True] * len(text.split()))]
    engines = (shared_engine(default_model(lang), precision=name) for name in ("bf16", "fp32"))
    rounded, exact = (every_window_npmi(e.aligner, e.log_probs, sentences) for e in engines)
    assert 0 < np.abs(rounded - exact).max() < 0.05
