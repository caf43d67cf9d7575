import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.alignment import Alignment, Sentence
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.mlm.probes import Probe
from kpx_spacy.mlm.states import (
    piece_states,
    row_attention,
    row_states,
    sentence_windows,
    word_means,
)
from kpx_spacy.pipeline.saved_model import ModelSlot
from tests.tiny_models import FAMILIES

ROWS = [np.random.default_rng(n).integers(5, 60, n) for n in (9, 3, 14, 9, 1)]


def sentence(text):
    return Sentence(text.split(), [True] * len(text.split()))


def assert_like_transformers(engine, tolerance):
    model = transformers.AutoModel.from_pretrained(engine.model, attn_implementation="eager")
    if engine.identity.adapter:
        model.set_default_language(engine.identity.adapter)
    states = dict(row_states(engine, ROWS, [1, 0, -1]))
    attention = dict(row_attention(engine, ROWS, 2))
    for number, row in enumerate(ROWS):
        ids = torch.tensor([[*engine.aligner.prefix, *row, *engine.aligner.suffix]])
        with torch.no_grad():
            output = model(ids, output_hidden_states=True, output_attentions=True)
        layers = [output.hidden_states[1], output.hidden_states[0], output.last_hidden_state]
        np.testing.assert_allclose(states[number], torch.stack(layers, 2)[0], atol=tolerance)
        np.testing.assert_allclose(
            attention[number], torch.cat(output.attentions[:2]), atol=tolerance
        )


@pytest.mark.parametrize("family", FAMILIES)
def test_states_and_attention_are_those_of_transformers(tiny_model, family):
    assert_like_transformers(shared_engine(tiny_model(family), precision="fp32", lang="de"), 1e-4)


@pytest.mark.pretrained
def test_a_sentence_encoder_gives_states_but_no_probabilities(tmp_path):
    slot = ModelSlot("sentence-transformers/all-MiniLM-L6-v2", needs_head=False, precision="fp32")
    slot.to_disk(tmp_path / "saved")
    slot.from_disk(tmp_path / "saved")
    assert_like_transformers(slot.engine, 1e-3)
    alignment = slot.engine.aligner.align([sentence("two words")])
    with pytest.raises(KpxError, match="no trained masked-word head"):
        slot.engine.log_probs(alignment, Probe((0,), 0).at(np.arange(2)))


@given(st.lists(st.integers(0, 90), min_size=1, max_size=5), st.integers(1, 40))
def test_each_piece_belongs_to_one_window_inside_its_sentence(lengths, size):
    ends = np.cumsum(lengths)
    starts = ends - lengths
    alignment = Alignment(np.zeros(ends[-1]), starts, ends, starts, ends, starts >= 0)
    windows = sentence_windows(alignment, size)
    assert [piece for *_, a, b in windows for piece in range(a, b)] == list(range(ends[-1]))
    for start, end, own_start, own_end in windows:
        assert start <= own_start < own_end <= end <= start + size
        assert ((starts <= start) & (end <= ends)).any()


def test_a_long_sentence_is_read_to_its_end(tiny_model):
    engine = shared_engine(tiny_model(), precision="fp32")
    alignment = engine.aligner.align([sentence("We cut"), sentence("blow off steam " * 400)])
    states = piece_states(engine, alignment)
    [(_, last)] = row_states(engine, [alignment.ids[-engine.max_pieces :]])
    np.testing.assert_allclose(states[-1], last[engine.text_positions][-1], atol=1e-4)
    assert np.abs(states).sum(axis=2).all()
    expected = [
        states[a:b].mean(0) for a, b in zip(alignment.word_start, alignment.word_end, strict=True)
    ]
    np.testing.assert_allclose(word_means(states, alignment), expected, atol=1e-5)


def test_no_text_has_no_states(tiny_model):
    engine = shared_engine(tiny_model(), precision="fp32")
    alignment = engine.aligner.align([Sentence([" "], [False])])
    assert not word_means(piece_states(engine, alignment), alignment).any()
