import math
from pathlib import Path

import numpy as np
import pytest
import spacy

from kpx_spacy import FinetuneSettings, finetune_corpus
from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.keyness_evidence import KEYNESS_MEASURES, Keyness
from tests.oracle import Oracle, dependent_and_independent, pkl


def naive_keyness(foreground, background, words, measure):
    def probabilities(oracle):
        if len(words) == 1:
            return [oracle.p(words[0], words)] * 2
        kind = "simplified" if measure == "simplified" else "ideal"
        return dependent_and_independent(lambda part: [(oracle, part[0])], words, kind)

    (p, p_whole), (q, q_whole) = probabilities(foreground), probabilities(background)
    if measure == "gain":
        return math.log2(p_whole / q_whole) / len(words)
    return math.log2(p_whole / q_whole) if measure == "log_ratio" else pkl(p, q)


@pytest.mark.parametrize("family", ["bert", "roberta", "xmod"])
@pytest.mark.parametrize("measure", KEYNESS_MEASURES)
def test_every_span_matches_the_oracle(pipeline, tiny_model, family, measure):
    doc = pipeline("mlm_keyness", family=family, measure=measure, max_words=4)("We cut red tapes.")
    adapter = "en_XX" if family == "xmod" else None
    oracles = [Oracle(tiny_model(family, seed), doc, adapter) for seed in (1, 0)]
    expected = {
        (start, end): naive_keyness(*oracles, range(start, end), measure)
        for start in range(len(doc))
        for end in range(start + 1, min(start + 4, len(doc)) + 1)
    }
    # A random model's probabilities are tiny, so only a relative tolerance tests anything.
    scores = {(span.start, span.end): score for span, score in doc._.keyness}
    assert scores == pytest.approx(expected, rel=2e-3, abs=0)
    assert doc[1:2]._.keyness == scores[1, 2]
    assert doc[0:5]._.keyness is None


def test_simplified_averages_a_words_probability_over_its_pairs():
    pairs = {0: [[0.5, 0.2]], 1: [[0.6, 0.25]]}
    score = Keyness("simplified").score(
        lambda offset, size: np.log2(pairs[offset]), lambda *_: np.log2([[0.1, 0.1]]), 3
    )
    assert score == pytest.approx([pkl(0.5 * 0.4 * 0.25, 0.001)])


@pytest.mark.parametrize("measure", KEYNESS_MEASURES)
def test_a_model_is_not_key_against_itself(pipeline, tiny_model, measure):
    doc = pipeline("mlm_keyness", foreground=tiny_model("roberta"), measure=measure)("Cold feet.")
    assert [score for _, score in doc._.keyness] == [0] * 6


def test_the_foreground_is_required():
    with pytest.raises(KpxError, match=r"foreground.*kpx finetune"):
        spacy.blank("en").add_pipe("mlm_keyness")


def test_the_background_follows_the_language():
    pipe = spacy.blank("de").add_pipe("mlm_keyness", config={"foreground": "finetuned"})
    assert pipe.models["background"].source == default_model("de")


def test_the_background_is_the_model_that_was_finetuned(tiny_model, tmp_path, monkeypatch):
    base = Path(tiny_model(seed=1))
    monkeypatch.chdir(base.parent)
    texts = [f"We cut {'red ' * n}tape and blow off some steam." for n in range(30)]
    settings = FinetuneSettings(model=base.name, block_pieces=32, max_steps=1)
    finetune_corpus(texts, tmp_path / "tuned", settings, lang="en")
    monkeypatch.chdir(tmp_path)
    pipe = spacy.blank("en").add_pipe("mlm_keyness", config={"foreground": "tuned"})
    assert Path(pipe.models["background"].source).samefile(base)


def test_different_vocabularies_are_refused_whatever_the_error_handler(pipeline, tiny_model):
    nlp = pipeline("mlm_keyness", background=tiny_model("bert"))
    with pytest.raises(KpxError, match=r"different vocabularies.*finetuned from"):
        nlp("Cold feet.")
    nlp.set_error_handler(spacy.util.ignore_error)
    with pytest.raises(KpxError, match="different vocabularies"):
        list(nlp.pipe(["Cold feet."]))
