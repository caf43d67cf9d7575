"""int8 beside fp32."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from benchmarks.baselines import every_window_npmi
from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.dense import Dense
from kpx_spacy.mlm.devices import INT8, choose_precision, has_quick_int8
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.mlm.families import Linear
from kpx_spacy.mlm.probes import Probe
from kpx_spacy.text.words import Sentence
from tests.tiny_models import FAMILIES, TRAINING_TEXT

pytestmark = pytest.mark.usefixtures("allows_int8")
CPU = torch.device("cpu")


def sentences(*texts):
    return [Sentence(text.split(), [True] * len(text.split())) for text in texts]


def each_word(engine, *texts):
    alignment = engine.aligner.align(sentences(*texts))
    return engine.log_probs(alignment, Probe((0,), 0).at(np.arange(len(alignment.word_start))))


def relative_error(found, expected):
    return float((found - expected).std() / expected.std(dim=0).median())


def test_outsized_dimensions_leave_the_others_their_digits():
    torch.manual_seed(0)
    layer, rows = Linear(torch.randn(50, 256), torch.randn(50)), torch.randn(128, 256)
    rows[:, 7] = 300 + 40 * rows[:, 7]
    layer.weight[:, 7] /= 40
    dense = Dense(layer, torch.int8)
    dense(rows[:64])
    assert relative_error(dense(rows[64:]), F.linear(rows[64:], *layer)) < 0.025


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_products_do_not_overflow(sign):
    layer = Linear(torch.full((16, 256), 2.0 * sign), torch.zeros(16))
    found = Dense(layer, torch.int8, follows_activation=True)(torch.full((16, 256), 3.0))
    assert found.numpy() == pytest.approx(6 * 256 * sign, rel=1e-5)


@pytest.mark.parametrize("follows_activation", [False, True])
def test_rows_of_zeros_give_the_bias(follows_activation):
    layer = Linear(torch.ones(3, 8), torch.arange(3.0))
    found = Dense(layer, torch.int8, follows_activation=follows_activation)(torch.zeros(4, 8))
    assert found.tolist() == [[0, 1, 2]] * 4


@pytest.mark.parametrize("family", sorted(FAMILIES.keys() - {"modernbert"}))
def test_a_score_is_close_to_fp32_and_the_same_in_any_batch(tiny_model, family):
    rough, exact = (
        shared_engine(tiny_model(family), device="cpu", precision=name, lang="de")
        for name in (INT8, "fp32")
    )
    text = "We cut the red tape"
    alone = each_word(rough, text)
    assert 0 < np.abs(alone - each_word(exact, text)).max() < 0.15
    assert each_word(rough, text, *TRAINING_TEXT[:3])[: len(alone)] == pytest.approx(
        alone, abs=1e-5
    )


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ({"avx2": True}, True),
        ({"avx2": True, "avx512_vnni": True, "avx512_bf16": True}, True),
        ({"avx2": True, "amx_bf16": True}, False),
        ({"neon": True}, False),
    ],
)
def test_the_choice_follows_the_cpu(monkeypatch, features, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert has_quick_int8(CPU) is expected
    assert not has_quick_int8(torch.device("cuda"))


def test_no_user_gets_int8_for_scores_to_cite():
    with pytest.raises(KpxError, match="precision"):
        choose_precision(INT8, CPU)


@pytest.mark.pretrained
@pytest.mark.parametrize(
    ("lang", "text"),
    [("en", "You need to blow off some steam"), ("de", "Das Projekt ist ihm ein Dorn im Auge")],
)
def test_a_real_model_ranks_much_as_in_fp32(lang, text):
    engines = (
        shared_engine(default_model(lang), device="cpu", precision=name) for name in (INT8, "fp32")
    )
    rough, exact = (every_window_npmi(e.aligner, e.log_probs, sentences(text)) for e in engines)
    assert np.corrcoef(rough, exact)[0, 1] > 0.98
    assert np.abs(rough - exact).mean() < 0.04
