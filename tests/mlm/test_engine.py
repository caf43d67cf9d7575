import math
import subprocess
import sys

import numpy as np
import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.mlm.general import GeneralForward
from kpx_spacy.mlm.loading import load_masked_model
from kpx_spacy.mlm.passes import Frame, plan_passes
from kpx_spacy.mlm.probes import Probe, masked_words, target_words, whole_windows
from kpx_spacy.text.words import Sentence
from tests.oracle import Oracle

DOC = spacy.blank("en")("You need to blow off some zesty steam, they said.")
SENTENCE = Sentence([token.text for token in DOC], [bool(token.whitespace_) for token in DOC])
masks = st.sets(st.integers(0, len(DOC) - 1), min_size=1).map(sorted).map(tuple)


def plain(words):
    return Sentence(words, [True] * len(words))


def each_word(n_words):
    return Probe((0,), 0).at(np.arange(n_words))


@pytest.fixture(scope="module")
def engine(tiny_model):
    return shared_engine(tiny_model(), precision="fp32")


@given(masks, st.integers(0, 10**6))
def test_a_probe_holds_its_mask_and_target(masked, start):
    probe = Probe(masked, masked[-1]).at(np.array([start]))
    assert (masked_words(probe)[0] - start).tolist() == list(masked)
    assert target_words(probe) == start + masked[-1]
    assert (target_words(whole_windows(probe)) - start).tolist() == list(masked)


@given(st.lists(masks, min_size=1, max_size=4))
def test_masks_with_gaps_match_the_oracle(engine, windows):
    oracle = Oracle(engine.model, DOC)
    wanted = [(word, masked) for masked in windows for word in masked]
    alignment = engine.aligner.align([plain(["We", "cut"]), SENTENCE])
    probes = np.concatenate([Probe(masked, word).at(np.array([2])) for word, masked in wanted])
    expected = [math.log2(oracle.p(word, masked)) for word, masked in wanted]
    assert engine.log_probs(alignment, probes) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xlm-roberta"])
def test_the_fast_path_matches_the_general_one(tiny_model, family):
    engine = shared_engine(tiny_model(family), precision="fp32")
    alignment = engine.aligner.align(
        [plain(["We", "cut"]), SENTENCE, plain(["red", "tape", "came"])]
    )
    aligner = engine.aligner
    frame = Frame(aligner.prefix, aligner.suffix, aligner.mask_id, 128)
    passes = plan_passes(alignment, each_word(len(DOC) + 5), frame)
    batch = passes.batch(0, len(passes.row_bounds) - 1)
    general = GeneralForward(load_masked_model(engine.model), torch.float32)
    assert len(batch.blocks) == 3
    with torch.inference_mode():
        expected = general.logits(batch).log_softmax(1)[range(len(batch.targets)), batch.targets]
        for forward in (engine.forward, general):
            found = forward.log_probs(batch) * math.log(2)
            torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


def test_repeated_sentences_and_probes_are_scored_once(engine):
    alignment = engine.aligner.align([plain(["red", "tape", "came"])] * 50)
    before = engine.n_passes
    log_probs = engine.log_probs(alignment, np.tile(each_word(150), 2))
    assert engine.n_passes - before == 3
    assert (log_probs.reshape(-1, 3) == log_probs[:3]).all()


def test_a_long_sentence_gives_each_word_its_surroundings(engine):
    words = np.random.default_rng(0).choice(["the", "red", "tape", "of"], 600).tolist()
    alignment = engine.aligner.align([plain(words)])
    passes = plan_passes(alignment, each_word(600), Frame([0], [2], engine.aligner.mask_id, 128))
    assert set(np.diff(passes.row_bounds)) == {130}
    inner = (passes.piece_probes > 80) & (passes.piece_probes < 520)
    places = passes.read_positions[passes.piece_reads[inner]] % 130
    assert places.min() > 50 and places.max() < 80
    assert np.isfinite(engine.log_probs(alignment, each_word(600))).all()


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA"), RuntimeError("MPS backend out of memory")]
)
def test_out_of_memory_shrinks_the_batch(engine, monkeypatch, error):
    alignment = engine.aligner.align([SENTENCE])
    expected, forward = engine.log_probs(alignment, each_word(len(DOC))), engine.forward.log_probs

    def with_little_memory(batch):
        if sum(block.size for block in batch.blocks) > 70:
            raise error
        return forward(batch)

    monkeypatch.setattr(engine.forward, "log_probs", with_little_memory)
    monkeypatch.setattr(engine, "token_budget", 4096)
    assert engine.log_probs(alignment, each_word(len(DOC))) == pytest.approx(expected, abs=1e-5)
    assert engine.token_budget <= 140


def test_a_row_that_cannot_fit_raises(engine, monkeypatch):
    def without_memory(batch):
        raise torch.OutOfMemoryError("full")

    monkeypatch.setattr(engine.forward, "log_probs", without_memory)
    monkeypatch.setattr(engine, "token_budget", 4096)
    with pytest.raises(KpxError, match="ran out of memory"):
        engine.log_probs(engine.aligner.align([SENTENCE]), each_word(3))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"device": "tpu"}, "Unknown device"),
        ({"device": "cuda:99"}, "finds no device"),
        ({"precision": "int4"}, "Unknown precision"),
        ({"adapter": "de_CH"}, "only X-MOD"),
    ],
)
def test_bad_settings_name_their_cause(tiny_model, settings, message):
    with pytest.raises(KpxError, match=message):
        shared_engine(tiny_model(), **settings)


def test_an_xmod_adapter_follows_the_language(tiny_model):
    assert shared_engine(tiny_model("xmod"), lang="de").identity.adapter == "de_CH"
    with pytest.raises(KpxError, match="needs an adapter, one of: de_CH"):
        shared_engine(tiny_model("xmod"), lang="sv")


def test_the_engine_runs_without_spacy(tiny_model):
    program = f"""
import sys
sys.modules["spacy"] = sys.modules["thinc"] = None
from benchmarks.baselines import Baseline, every_window_npmi
from kpx_spacy.text.words import Sentence
from kpx_spacy.mlm.engine import shared_engine
engine = shared_engine({tiny_model()!r}, precision="fp32")
sentences = [Sentence("We cut the zesty red tape now".split(), [True] * 7)]
scorers = [engine, *(Baseline(engine.model, engine.device, careful=c) for c in (False, True))]
ours, *others = (every_window_npmi(s.aligner, s.log_probs, sentences) for s in scorers)
print(len(ours), abs(ours - others).max() < 1e-4)
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert output.stdout.split() == ["20", "True"], output.stderr
