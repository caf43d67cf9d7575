import logging

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from kpx_spacy.errors import KpxError
from kpx_spacy.tagger.augmenting import with_untidy_copy
from kpx_spacy.tagger.scoring import score_keyphrases
from tests.pipeline.results import assert_same
from tests.tagger.examples import (
    ATTENTION,
    BIO,
    CNN,
    PHRASES,
    SPAN,
    f_score,
    labelled,
    small,
    toy_texts,
    trained,
)

TEXT = "They need red tape and blow off some time."


@pytest.mark.parametrize(
    "head",
    [
        small(BIO),
        small(BIO, lstm=False, crf=False),
        small(SPAN, lstm=False),
        small(SPAN, ranking="margin", context_words=50),
        small(SPAN, ranking="softmax"),
    ],
)
def test_a_head_learns_phrases_and_their_labels(tiny_model, head):
    nlp = trained(model=tiny_model(), head=head)
    assert f_score(nlp) > 0.9
    doc = nlp(TEXT)
    assert {span.text: span.label_ for span in doc.spans["chunks"]} == {
        phrase: PHRASES[phrase] for phrase in ("red tape", "blow off")
    }


def test_the_attention_head_learns(tiny_model):
    scores = [
        f_score(trained(steps, model=tiny_model(), head=small(ATTENTION))) for steps in (0, 120)
    ]
    assert scores[1] > scores[0] + 0.3


def transformer_config(architecture, name):
    spans = {"@misc": "kpx.fitting_windows.v1", "max_bytes": 40}
    return {"@architectures": architecture, "name": name, "get_spans": spans}


@pytest.mark.parametrize("way", ["inline", "listener", "cnn"])
def test_an_encoder_is_trained_with_the_head_and_saved(tiny_model, tmp_path, way):
    nlp, tok2vec = spacy.blank("en"), CNN
    pooling = {"pooling": {"@layers": "reduce_mean.v1"}}
    if way == "inline":
        tok2vec = transformer_config("spacy-transformers.Tok2VecTransformer.v3", tiny_model())
        tok2vec |= pooling | {"tokenizer_config": {}}
    elif way == "listener":
        model = transformer_config("spacy-transformers.TransformerModel.v3", tiny_model())
        nlp.add_pipe("transformer", config={"model": model})
        tok2vec = {"@architectures": "spacy-transformers.TransformerListener.v1", **pooling}
    # With the head at a standstill, only the encoder can lower the loss.
    trained(0, nlp, tok2vec=tok2vec, head=small(learn_rate_factor=0.0))
    examples = [labelled(nlp, text) for text in ["", "We  cut\n red tape.", " ", *toy_texts(6)]]
    optimizer = Adam(0.01)
    losses = [nlp.update(examples, sgd=optimizer)["phrase_tagger"] for _ in range(15)]
    assert losses[-1] < 0.85 * losses[0]

    nlp.get_pipe("phrase_tagger").cfg["threshold"] = 0.0
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path, config={"components.phrase_tagger.threshold": 0.0})
    empty, doc = loaded.pipe(["", TEXT])
    assert_same(doc, nlp(TEXT))
    assert empty._.chunks_confidence == loaded("")._.chunks_confidence == []


def test_a_frozen_encoder_reads_each_text_once_if_there_is_room(tiny_model):
    def passes(**config):
        nlp = trained(4, model=tiny_model(), **config)
        engine = nlp.get_pipe("phrase_tagger").models["model"].engine
        before = engine.n_passes
        losses = nlp.update([labelled(nlp, text) for text in toy_texts(32)])
        return engine.n_passes - before, losses["phrase_tagger"]

    (kept, loss), (afresh, same_loss) = passes(), passes(cache_gb=0.0)
    assert (kept, afresh) == (0, 32)
    assert loss == pytest.approx(same_loss, rel=1e-2)


def test_only_what_is_labelled_teaches(tiny_model):
    nlp = trained(
        0, model=tiny_model(), head=small(SPAN, adversarial=0.0), threshold=0.0, allow_overlap=True
    )
    tagger = nlp.get_pipe("phrase_tagger").head.shims[0]._model
    tagger.standardise.sums *= 1e6
    tagger.labeller = None
    unlabelled = Example(nlp.make_doc("cold feet"), nlp.make_doc("cold feet"))
    partly = labelled(nlp, "We cut red tape")
    partly.reference.spans["chunks_negatives"] = [partly.reference[0:3]]
    p = {span.text: score for span, score in nlp("We cut red tape")._.chunks_confidence}
    loss = nlp.update([unlabelled, partly], sgd=False)["phrase_tagger"]
    assert loss == pytest.approx(-np.log(p["red tape"] * (1 - p["We cut red"])), rel=1e-4)


def test_gold_spans_follow_another_tokenisation(tiny_model, caplog):
    nlp = spacy.blank("en")
    tagger = nlp.add_pipe("phrase_tagger", config={"model": tiny_model(), "head": small()})
    doc = Doc(nlp.vocab, ["red-tape", "ca", "me", "a", "b", "c", "d"], [1, 0, 1, 1, 1, 1, 0])
    doc.spans["chunks"] = [doc[0:1], doc[0:2], doc[3:7]]
    with caplog.at_level(logging.WARNING):
        nlp.initialize(lambda: [Example(nlp.make_doc(doc.text), doc)])
    assert (tagger.facts.min_words, tagger.labels) == (3, ("CHUNK",))
    assert "2 of 3 training spans cannot be learnt" in caplog.text


def test_averaged_weights_are_used_and_put_back(tiny_model):
    nlp = trained(0, model=tiny_model(), threshold=0.0)
    optimizer = Adam(0.05, use_averages=True)
    for text in toy_texts(20):
        nlp.update([labelled(nlp, text)], sgd=optimizer)
    latest = nlp.get_pipe("phrase_tagger").to_bytes()
    with nlp.use_params(optimizer.averages):
        assert nlp.get_pipe("phrase_tagger").to_bytes() != latest
    assert nlp.get_pipe("phrase_tagger").to_bytes() == latest


def test_training_data_without_the_spans_is_refused(tiny_model):
    with pytest.raises(KpxError, match=r"No training Doc has a span in doc.spans\['mine'\]"):
        trained(model=tiny_model(), spans_key="mine")


def test_a_new_label_is_refused(tagger):
    example = labelled(tagger, TEXT)
    example.reference.spans["chunks"][0] = example.reference.char_span(0, 9, "NEW")
    with pytest.raises(KpxError, match="no label 'NEW'"):
        tagger.update([example])


def test_the_default_model_is_not_trained_on_another_language():
    nlp = spacy.blank("en")
    nlp.add_pipe("phrase_tagger")
    text = "Das Projekt ist ihm ein Dorn im Auge, und sie lebt nach wie vor von red tape. " * 20
    with pytest.raises(KpxError, match=r"--nlp\.lang de"):
        nlp.initialize(lambda: [labelled(nlp, text)])


def test_untidy_copies_keep_their_phrases():
    nlp, copies = spacy.blank("en"), set()
    example = labelled(nlp, "Oh, we don't blow off red tape!")
    fix_random_seed(0)
    for _ in range(40):
        original, copy = with_untidy_copy(nlp, example, level=1.0)
        assert original is example and not copy.predicted.spans
        assert [span.text for span in copy.reference.spans["chunks"]] == ["blow off", "red tape"]
        copies.add(copy.text.strip())
    assert {"oh, we don't blow off red tape!", "oh we do n't blow off red tape"} < copies
    assert len(list(with_untidy_copy(nlp, example, level=0.0))) == 1


def test_key_phrases_are_scored_as_a_set():
    nlp = spacy.blank("en")
    example = Example(*(nlp("Solar panels, a solar panel, wind, tides") for _ in range(2)))
    example.y.spans["keys"] = [example.y[0:2], example.y[4:6], example.y[7:8], example.y[9:10]]
    example.x.spans["keys"] = [example.x[4:6], example.x[3:5]]
    assert score_keyphrases([example], spans_key="keys") == pytest.approx(
        {"spans_keys_p": 1 / 2, "spans_keys_r": 1 / 3, "spans_keys_f": 2 / 5}
    )
