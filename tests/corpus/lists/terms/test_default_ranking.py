import itertools

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from kpx_spacy import KpxError
from kpx_spacy.corpus.lists.terms.topicality import topic_deviations
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.text.general_language import general_probabilities
from tests.corpus.lists.terms.prose import documents
from tests.oracle import load

TERMS = ["rotor blade", "nacelle", "three-bladed turbine", "IL-6", "yaw bearing"]


@pytest.fixture(autouse=True)
def even_topicality(monkeypatch, request):
    """A random model's word vectors mean nothing."""
    if "model" not in request.node.name:
        monkeypatch.setattr(
            "kpx_spacy.corpus.lists.terms.default_measure.topic_deviations",
            lambda w, *_: np.zeros(len(w)),
        )


def test_terms_lead_and_fragments_do_not(keyphrases):
    table = keyphrases(documents(TERMS))
    assert set(table.index[:5]) == set(TERMS)
    assert table.loc["rotor blade", "score"] > 10 * table.loc["rotor", "score"]
    assert {"bladed turbine", "the nacelle", "nacelle of", "the"}.isdisjoint(table.index)
    assert table[["f2", "N2", "G2", "log_ratio"]].isna().all(axis=None)


def test_the_score_is_the_product_of_its_columns_and_no_text_meets_the_model(
    keyphrases, tiny_model
):
    engine = shared_engine(str(tiny_model()), precision="fp32")
    passes = engine.n_passes
    table = keyphrases(documents(TERMS))
    factors = table[["keyness", "topicality", "phraseness", "spread"]]
    np.testing.assert_allclose(table["score"], factors.prod(axis=1))
    assert table["topicality"].std() > 0
    assert engine.n_passes == passes


def test_a_foreground_model_adds_a_column_and_leaves_the_order(keyphrases, tiny_model):
    corpus = documents(TERMS, n_documents=2, n_sentences=3)
    table = keyphrases(corpus, foreground_model=tiny_model(seed=1), max_words=2)
    assert list(table.index) == list(keyphrases(corpus, max_words=2).index)
    assert table["model_keyness"].notna().all()
    assert (table["contexts"] == table["distinct"].clip(upper=2)).all()


def test_topicality_equals_plain_cosines_of_the_model_vectors(tiny_model, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.lists.terms.topicality._WORDS_AT_ONCE", 2)
    words, weights = ["steam", "nacelle", "boat", "rain", "sail"], np.array([3.0, 1, 0, 0, 2])
    tokenizer, model = load(tiny_model())
    table = model.get_input_embeddings().weight.detach().double().numpy()
    pieces = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    vectors = np.array([table[ids].mean(axis=0) for ids in pieces])
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ (weights @ vectors)
    found = topic_deviations(words, weights, shared_engine(str(tiny_model())))
    np.testing.assert_allclose(found, (cosines - cosines.mean()) / cosines.std(), atol=1e-4)


FOOTER = "Copyright Zephyrex Holdings, unauthorised redistribution prohibited"
FOOTERS = {
    "own paragraph": lambda text, n: f"{text}\n\n{FOOTER}.",
    "page number": lambda text, n: f"{text}\n\nZephyrex Holdings, page {n + 1}",
    "glued to the end": lambda text, n: f"{text[:-1]}\n{FOOTER}",
    "glued into each page": lambda text, n: text.replace(" rest. ", f" rest\n{FOOTER} {n}\n", 3),
}


def test_a_footer_changes_little_and_stays_out(keyphrases):
    parts = ["rotor", "stator", "yaw", "pitch", "gearbox"], ["bearing", "hub", "shaft", "brake"]
    terms = [" ".join(pair) for pair in itertools.product(*parts)]
    corpus = documents([*terms, "airfoil", "vortex", "torque", "chord"], n_documents=20)
    clean = set(keyphrases(corpus, max_words=3).index[:50])
    for name, add in FOOTERS.items():
        top = keyphrases([add(text, n) for n, text in enumerate(corpus)], max_words=3).index[:50]
        assert len(clean.intersection(top)) >= 46, name
        assert not [phrase for phrase in top if set(phrase.split()) & set(FOOTER.split())], name


def test_what_the_background_shares_is_not_key(keyphrases):
    background = documents(["nacelle", "yaw bearing", "fruit tree"], seed=1)
    table = keyphrases(documents(TERMS), background=background)
    assert set(table.index[:3]) == {"rotor blade", "three-bladed turbine", "IL-6"}
    assert table.loc["yaw bearing", "score"] < 0
    always = ["f2", "N2", "G2", "log_ratio", "log_ratio_low", "log_ratio_high", "range1", "range2"]
    assert table[always].notna().all(axis=None)


def test_tags_favour_noun_phrases(keyphrases):
    tags = {"rotor": "NOUN", "blade": "NOUN", "oscillates": "VERB", "wildly": "ADV"}
    nlp = spacy.blank("en")
    plain = documents(["rotor blade", "oscillates wildly"], n_documents=2)
    tagged = [
        Doc(nlp.vocab, words := [t.text for t in nlp(text)], pos=[tags.get(w, "X") for w in words])
        for text in plain
    ]
    phraseness = keyphrases(tagged)["phraseness"]
    assert phraseness["rotor blade"] == 4 * phraseness["oscillates wildly"]


@pytest.mark.parametrize("text", ["Carbon tax", "tea tea tea", "机器学习改变世界。"])
def test_a_tiny_text_gives_finite_scores_with_the_model(keyphrases, text):
    table = keyphrases([text], lang="en" if text.isascii() else "zh")
    assert np.isfinite(table["score"]).all()
    assert all(phrase in text for phrase in table.index)
    assert table["dp"].isna().all()


def test_only_stop_words_is_explained(keyphrases):
    with pytest.raises(KpxError, match="stop word"):
        keyphrases(["of the"])


def test_a_language_without_word_frequencies_falls_back_on_length(rank):
    short, long = general_probabilities(["eta", "aerosorgailua"], "eu")
    assert short > long > 0
    results = rank(["Haize errota handia da. Errota zaharra da."], lang="eu", lists="keyphrases")
    assert results.run["lists"]["keyphrases"]["reference"] == "word length"
    assert "Haize errota" in set(results.keyphrases["phrase"])


def test_punctuation_lets_in_no_half_of_a_hyphenated_word(rank):
    table = rank(["A coal-fired plant closed."], lists="keyphrases", punctuation=True).keyphrases
    found = set(table["phrase"])
    assert "coal-fired plant" in found
    assert not found & {"-fired", "-fired plant", "coal-"}
