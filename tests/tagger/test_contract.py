"""What spaCy promises of any component, and the inputs that break others."""

import pickle
import shutil

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from kpx_spacy.errors import KpxError
from kpx_spacy.tagger import rows
from tests.pipeline.results import TEXTS, assert_same, results
from tests.tagger.examples import ATTENTION, BIO, CNN, SPAN, small, trained
from tests.tiny_models import save_tiny_model

HARD_TEXTS = ["", " ", "\n", "Word", "<mask> [MASK] </s> red tape", "\u200b\u00ad 😀 e\u0301 机器"]


@pytest.mark.parametrize("head", [small(BIO), small(SPAN, ranking="margin"), small(ATTENTION)])
@pytest.mark.parametrize("family", ["bert", "xmod"])
def test_a_batch_gives_what_each_text_gives_alone(tiny_model, monkeypatch, head, family):
    nlp = trained(2, model=tiny_model(family), head=head, threshold=0.0, allow_overlap=True)
    texts = [TEXTS[0], *HARD_TEXTS, TEXTS[2], "ab" * 2000 + " cold feet", "red tape " * 150]
    alone = [results(nlp(text)) for text in texts]
    assert [bool(found) for found in alone[:5]] == [True, False, False, False, False]
    monkeypatch.setattr(rows, "_WORDS_PER_GROUP", 20)
    for doc, expected in zip(nlp.pipe(texts), alone, strict=True):
        assert "chunks" in doc.spans
        assert results(doc) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "before", ["It rained. " * 400, "they need " * 2500, "\r\n" * 1000], ids=["many", "one", "none"]
)
def test_the_end_of_a_long_text_is_tagged(tagger, before):
    doc = tagger(f"{before}They need some  red tape.")
    assert doc.spans["chunks"][-1].text == "red tape"


def test_a_ranking_gives_every_occurrence_its_phrases_best_score(tiny_model):
    settings = {"model": tiny_model(), "threshold": 0.0, "allow_overlap": True}
    nlp = trained(head=small(SPAN, ranking="margin"), **settings)
    ranked = nlp("They need red tape. Red tape came.")._.chunks_confidence
    assert [span.text for span, _ in ranked[:2]] == ["red tape", "Red tape"]
    assert ranked[0][1] == ranked[1][1] > ranked[2][1]


def test_predict_changes_nothing_and_set_annotations_does(tagger):
    pipe, docs = tagger.get_pipe("phrase_tagger"), list(map(tagger.make_doc, TEXTS))
    found = pipe.predict(docs)
    assert not any(doc.spans for doc in docs)
    pipe.set_annotations(docs, found)
    assert_same(docs[2], tagger(TEXTS[2]))
    assert not any(tagger.analyze_pipes()["problems"].values())


def test_only_the_doc_at_fault_reaches_the_error_handler(tiny_model, monkeypatch):
    nlp = trained(0, model=tiny_model())
    pipe, failures = nlp.get_pipe("phrase_tagger"), []
    score_spans = pipe.score_spans
    monkeypatch.setattr(
        pipe,
        "score_spans",
        lambda b: 1 / all("cold" not in d.text for d in b.docs) and score_spans(b),
    )
    nlp.set_error_handler(lambda name, _, docs, error: failures.append(docs[0].text))
    assert [doc.text for doc in nlp.pipe(TEXTS)] == TEXTS[::2]
    assert failures == [TEXTS[1]]


def test_docs_keep_their_chunks_as_bytes(tagger):
    doc = tagger(TEXTS[2])
    stored = DocBin().from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes())
    for copy in (Doc(tagger.vocab).from_bytes(doc.to_bytes()), *stored.get_docs(tagger.vocab)):
        assert_same(copy, doc)


def test_a_saved_pipeline_needs_no_other_folder(tmp_path):
    model = save_tiny_model("bert", tmp_path / "model", seed=21)
    nlp = trained(5, model=model, threshold=0.0)
    expected, config, data = results(nlp(TEXTS[0])), nlp.config, nlp.to_bytes()
    nlp.to_disk(tmp_path / "saved")
    del nlp
    shutil.rmtree(model)
    assert_same(spacy.load(tmp_path / "saved")(TEXTS[0]), expected)
    assert_same(spacy.util.load_model_from_config(config).from_bytes(data)(TEXTS[0]), expected)
    with pytest.raises(KpxError, match="was trained as"):
        spacy.load(tmp_path / "saved", config={"components.phrase_tagger.head.lstm": False})


def test_a_pipeline_can_be_pickled_and_sourced(tagger):
    expected, other = tagger(TEXTS[2]), spacy.blank("en")
    assert_same(pickle.loads(pickle.dumps(tagger))(TEXTS[2]), expected)
    other.add_pipe("phrase_tagger", source=tagger)
    other.initialize()
    assert_same(other(TEXTS[2]), expected)


def test_it_shares_the_model_but_no_span_group(tiny_model):
    nlp = trained(0, model=tiny_model())
    config = {"model": tiny_model(), "precision": "fp32"}
    with pytest.raises(KpxError, match="spans_key"):
        nlp.add_pipe("mlm_chunker", config=config)
    nlp.add_pipe("mlm_chunker", config=config | {"spans_key": "others"})
    tagger, chunker = (pipe.models["model"].engine for _, pipe in nlp.pipeline)
    assert tagger is chunker


@pytest.mark.parametrize(
    ("lang", "config", "reason"),
    [
        ("fr", {}, "no head for the language 'fr'"),
        ("en", {}, "reads distilbert/distilroberta-base, not"),
        ("en", {"head": small()}, "default settings"),
        ("en", {"tok2vec": CNN, "model": None}, "default settings"),
    ],
)
def test_an_untrained_tagger_says_how_to_train_it(tiny_model, lang, config, reason):
    nlp = spacy.blank(lang)
    nlp.add_pipe("phrase_tagger", config={"model": tiny_model()} | config)
    for use in (lambda: nlp("A text."), nlp.initialize):
        with pytest.raises(KpxError, match=f"{reason}.*spacy train"):
            use()
    nlp.set_error_handler(spacy.util.ignore_error)
    with pytest.raises(KpxError, match=reason):
        list(nlp.pipe(["A text."]))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"threshold": 1.5}, "from 0 to 1"),
        ({"head": small(max_words=0)}, "max_words must be from 1 to 32"),
        ({"head": small(depths=[2, 4])}, "depths are shares"),
        ({"head": small(SPAN, ranking="best")}, "Unknown ranking"),
        ({"head": small(ATTENTION), "tok2vec": CNN}, "frozen model"),
        ({"model": "some/name", "tok2vec": CNN}, "inside tok2vec"),
    ],
)
def test_bad_settings_are_refused_at_once(config, message):
    with pytest.raises(KpxError, match=message):
        spacy.blank("en").add_pipe("phrase_tagger", config=config)


@pytest.mark.pretrained
def test_english_works_at_once_and_from_disk(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("phrase_tagger")
    texts = [
        "By the way, the real estate agent never showed up.",
        "by the way the real estate agent never showed up lol",
    ]
    for doc in nlp.pipe(texts):
        found = [span.text.lower() for span in doc.spans["chunks"]]
        assert (found[0], found[-1]) == ("by the way", "showed up")
        assert found[1].startswith("real estate")
    nlp.to_disk(tmp_path)
    assert_same(spacy.load(tmp_path)(texts[0]), nlp(texts[0]))


@pytest.mark.pretrained
def test_german_works_at_once():
    nlp = spacy.blank("de")
    nlp.add_pipe("phrase_tagger")
    doc = nlp("Nach wie vor wohnt Clara Schumann in einem alten Haus.")
    assert [span.text for span in doc.spans["chunks"]] == ["Nach wie vor", "Clara Schumann"]
