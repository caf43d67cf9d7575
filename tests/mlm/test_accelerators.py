"""What only an accelerator runs. All but the last test stand in for one."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from torch.nn.attention import varlen

from kpx_spacy.mlm import attention
from kpx_spacy.mlm.engine import Engine, shared_engine
from kpx_spacy.mlm.passes import Batch

BLOCKS = [np.random.default_rng(0).integers(5, 60, shape) for shape in [(2, 4), (1, 5), (3, 9)]]
BATCH = Batch(BLOCKS, np.array([1, 9, 20, 38]), np.array([7, 8, 9, 10]))


def documented_varlen(query, key, value, query_bounds, key_bounds, longest_query, longest_key):
    assert torch.backends.cuda.flash_sdp_enabled() and not torch.backends.cuda.cudnn_sdp_enabled()
    assert query_bounds.dtype == torch.int32
    assert query_bounds[-1] == key_bounds[-1] == len(query)
    assert longest_query == longest_key == query_bounds.diff().max()
    rows = []
    for start, end in pairwise(query_bounds.tolist()):
        scores = torch.einsum("qhd,khd->hqk", query[start:end], key[start:end])
        weights = (scores / query.shape[2] ** 0.5).softmax(-1)
        rows.append(torch.einsum("hqk,khd->qhd", weights, value[start:end]))
    return torch.cat(rows)


@torch.inference_mode()
def test_one_attention_call_for_all_rows_gives_the_same_scores(tiny_model, monkeypatch):
    forward = shared_engine(tiny_model(), device="cpu", precision="fp32").forward
    expected = forward.log_probs(BATCH)
    monkeypatch.setattr(attention, "has_flash_attention", lambda *_: True)
    monkeypatch.setattr(varlen, "varlen_attn", documented_varlen)
    torch.testing.assert_close(forward.log_probs(BATCH), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xmod"])
def test_a_batch_never_waits_for_a_value_from_the_device(tiny_model, monkeypatch, family):
    # The meta device has shapes and no values, so reading one back raises.
    monkeypatch.setattr(attention, "has_flash_attention", lambda *_: True)
    cpu = shared_engine(tiny_model(family), device="cpu", precision="bf16", lang="de")
    engine = Engine(cpu.model, cpu.identity, cpu.device)
    engine.device = torch.device("meta")
    assert engine.forward.log_probs(BATCH).shape == (4,)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("precision", ["bf16", "fp16"])
@pytest.mark.parametrize("family", ["bert", "xmod", "modernbert"])
@torch.inference_mode()
def test_cuda_agrees_with_fp32_on_the_cpu(tiny_model, family, precision):
    exact, rounded = (
        shared_engine(tiny_model(family), device=device, precision=name, lang="de").forward
        for device, name in [("cpu", "fp32"), ("cuda", precision)]
    )
    found = rounded.log_probs(BATCH).cpu()
    torch.testing.assert_close(found, exact.log_probs(BATCH), atol=0.05, rtol=0)
