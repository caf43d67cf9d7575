import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from tests.oracle import Oracle, span_phraseness
from tests.tiny_models import FAMILIES

ENGLISH = "distilbert/distilroberta-base"
GERMAN = "google-bert/bert-base-german-cased"


def pipeline(model, lang="en", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("mlm_phraseness", config={"model": model, "precision": "fp32", **config})
    return nlp


def assert_matches_oracle(doc, model, max_words, adapter=None, tolerance=None, **settings):
    oracle = Oracle(model, doc, adapter)
    for start in range(len(doc)):
        for end in range(start + 2, min(start + max_words, len(doc)) + 1):
            score = doc[start:end]._.phraseness
            if oracle.measurable(start, end):
                expected = span_phraseness(oracle, start, end, **settings)
                assert score == pytest.approx(expected, **tolerance or {"abs": 1e-4}), (start, end)
            else:
                assert score is None


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_matches_the_oracle(tiny_model, family):
    adapter = "fr_CH" if family.startswith("xmod") else None
    nlp = pipeline(tiny_model(family), adapter=adapter, max_words=4)
    doc = nlp("You cannot blow off zesty steam (now).")
    assert_matches_oracle(doc, tiny_model(family), 4, adapter)
    assert nlp.get_pipe("mlm_phraseness").models["model"].engine.is_fast == (family != "modernbert")


@pytest.mark.parametrize("subphrases", ["none", "bonus", "malus"])
@pytest.mark.parametrize(
    ("measure", "direction"),
    [
        ("npmi", "left_to_right"),
        ("npmi", "right_to_left"),
        ("pmi", "both"),
        ("pkl", "both"),
        ("ideal", "both"),
        ("simplified", "both"),
    ],
)
def test_every_measure_matches_the_oracle(tiny_model, measure, direction, subphrases):
    settings = {"measure": measure, "direction": direction, "subphrases": subphrases}
    doc = pipeline(tiny_model("bert"), max_words=5, **settings)("We cut the red tapes now.")
    # A random model's probabilities are tiny, so only a relative tolerance tests anything.
    tolerance = {"rel": 5e-3, "abs": 0}
    assert_matches_oracle(doc, tiny_model("bert"), 5, tolerance=tolerance, **settings)


@pytest.mark.pretrained
@pytest.mark.parametrize(
    ("lang", "model", "text", "published"),
    [
        ("en", ENGLISH, "You need to blow off some steam.", {(3, 5): 0.6101, (3, 7): 0.3888}),
        ("de", GERMAN, "Das Projekt ist ihm ein Dorn im Auge.", {(5, 8): 0.9996, (1, 3): -0.1152}),
        ("en", ENGLISH, "A zeitgeisty red herring.", {}),
        ("de", GERMAN, "Sie lebt in Saus und Braus.", {}),
    ],
)
def test_default_models_match_reference_values_and_the_oracle(lang, model, text, published):
    doc = pipeline(None, lang, max_words=4)(text)
    for (start, end), npmi in published.items():
        assert doc[start:end]._.phraseness == pytest.approx(npmi, abs=1e-4)
    assert_matches_oracle(doc, model, 4, tolerance={"abs": 1e-3})


@pytest.mark.pretrained
def test_modernbert_matches_the_oracle():
    model = "answerdotai/ModernBERT-base"
    assert_matches_oracle(pipeline(model, max_words=2)("A red herring."), model, 2)


@pytest.mark.parametrize("family", ["roberta", "xmod", "modernbert"])
@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_reduced_precision_stays_close(tiny_model, family, precision):
    text = "We cut the red tape."
    exact, reduced = (
        {
            span.text: score
            for span, score in pipeline(tiny_model(family), precision=p)(text)._.phraseness
        }
        for p in ("fp32", precision)
    )
    assert reduced == pytest.approx(exact, abs=0.01)
    assert reduced != exact


def test_ranked_spans_are_best_first_and_agree_with_the_spans(tiny_model):
    doc = pipeline(tiny_model())("You need to blow off steam.")
    scores = [score for _, score in doc._.phraseness]
    assert len(scores) == 6 + 5 + 4 + 3 + 2
    assert scores == sorted(scores, reverse=True)
    assert all(span._.phraseness == score for span, score in doc._.phraseness)
    assert doc[0:1]._.phraseness is None
    assert doc[0:7]._.phraseness is None


def test_seven_words_take_27_passes(tiny_model):
    nlp = pipeline(tiny_model())
    engine = nlp.get_pipe("mlm_phraseness").models["model"].engine
    before = engine.n_passes
    nlp("You need to blow off some steam")
    assert engine.n_passes - before == 27


@pytest.fixture(scope="module")
def nlp(tiny_model):
    return pipeline(tiny_model(), max_words=3)


texts = st.lists(
    st.sampled_from(
        ["red", "tape", ".", " ", " ", "\n", "\n\n", "é", "can't", "😀", "<mask>", '"']
    ),
    max_size=12,
).map("".join)


@given(st.lists(texts, min_size=1, max_size=4))
def test_a_batch_gives_the_scores_of_each_text_alone(nlp, batch):
    for text, doc in zip(batch, nlp.pipe(batch), strict=True):
        alone, together = (
            {(s.start, s.end): v for s, v in d._.phraseness} for d in (nlp(text), doc)
        )
        assert together == pytest.approx(alone, abs=1e-5)
        assert all(-1 <= score <= 1 for score in together.values())
