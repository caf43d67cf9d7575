"""The choice of a device and a precision, on simulated cards, and memory that runs out."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import torch

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm import seq2seq
from kpx_spacy.mlm.devices import choose_device, choose_precision
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.mlm.loading import load_tokenizer

BUILDS = ["sm_75", "sm_80", "sm_90a", "sm_100", "compute_120"]


@pytest.fixture
def cards(monkeypatch):
    """A list to which to add each card's compute capability."""
    cards, current = [], [0]

    def properties(device):
        index = torch.device(device).index if isinstance(device, torch.device) else device
        major, minor = cards[current[-1] if index is None else index]
        return SimpleNamespace(major=major, minor=minor, name=f"card {major}.{minor}")

    @contextmanager
    def select(device):
        current.append(device.index or 0)
        yield
        current.pop()

    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    for name, stand_in in {
        "is_available": lambda: True,
        "device_count": cards.__len__,
        "current_device": lambda: current[-1],
        "device": select,
        "get_device_properties": properties,
        "get_arch_list": lambda: BUILDS,
    }.items():
        monkeypatch.setattr(torch.cuda, name, stand_in)
    return cards


@pytest.mark.parametrize("capability", [(7, 5), (8, 9), (9, 0), (10, 3), (13, 0)])
def test_auto_takes_a_card_that_pytorch_has_code_for(cards, capability):
    cards.append(capability)
    assert choose_device().type == choose_device("cuda").type == "cuda"


@pytest.mark.parametrize("capability", [(6, 1), (7, 0), (11, 0)])
def test_auto_passes_over_any_other_card_and_says_so_once(cards, caplog, capability):
    cards.append(capability)
    assert choose_device().type == choose_device().type == "cpu"
    assert caplog.text.count("has no kernels for the card") == 1
    with pytest.raises(KpxError, match="has no kernels for the card"):
        choose_device("cuda")


def test_each_card_gets_a_precision_that_it_has(cards):
    cards += [(8, 0), (7, 5)]
    found = [choose_precision("auto", choose_device(name)) for name in ("cuda:0", "cuda:1")]
    assert found == ["bf16", "fp16"]


@pytest.mark.parametrize(
    ("has_flag", "onednn_agrees", "precision"),
    [(True, True, "bf16"), (False, True, "fp32"), (True, False, "fp32")],
)
def test_auto_takes_bf16_only_where_it_is_native(monkeypatch, has_flag, onednn_agrees, precision):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has_flag)
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: onednn_agrees)
    assert choose_precision("auto", torch.device("cpu")) == precision


def test_a_model_that_does_not_fit_is_explained(tiny_model, monkeypatch):
    def without_memory(*_, **__):
        raise torch.OutOfMemoryError("full")

    engine, tokenizer = shared_engine(tiny_model(seed=7)), load_tokenizer(tiny_model())
    monkeypatch.setattr(torch.Tensor, "to", without_memory)
    monkeypatch.setattr(seq2seq, "load_t5", lambda _: (torch.nn.Linear(1, 1), tokenizer))
    for load in (engine.load, lambda: seq2seq.Seq2Seq("t5")):
        with pytest.raises(KpxError, match="ran out of memory"):
            load()
