import itertools

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from kpx_spacy import KpxError
from kpx_spacy.corpus.lists.terms import default_measure, topicality
from kpx_spacy.corpus.lists.terms.default_measure import best_cut
from kpx_spacy.text.general_language import general_probabilities
from tests.corpus.lists.terms.prose import EVERYDAY, documents

TERMS = ["rotor blade", "nacelle", "three-bladed turbine", "anemometer", "yaw bearing"]


@pytest.fixture(autouse=True)
def even_topicality(monkeypatch, request):
    """A random model's word vectors mean nothing."""
    if "model" not in request.node.name:
        monkeypatch.setattr(
            default_measure, "word_vectors", lambda words, _: np.zeros((len(words), 1))
        )


def test_terms_lead_and_fragments_do_not(keyphrases):
    table = keyphrases(documents(TERMS))
    assert set(table.index[:5]) == set(TERMS)
    assert table.loc["rotor blade", "score"] > 5 * table.loc["rotor", "score"]
    assert {"bladed turbine", "the nacelle", "nacelle of", "the"}.isdisjoint(table.index)
    assert table[["f2", "N2", "G2", "log_ratio"]].isna().all(axis=None)


def test_the_score_follows_from_its_columns_on_the_named_model_alone(rank, tiny_model):
    results = rank(documents(TERMS), lists="keyphrases")
    table, cut = results.keyphrases, results.run["lists"]["keyphrases"]["cut"]
    odds = table[["topicality", "phraseness", "spread"]].prod(axis=1)
    likely = 2 * odds[:cut].min()
    lead = (odds - likely).clip(lower=0)
    kept = ((table["keyness"] + 1.4427 / table["distinct"] ** 0.5) / 6).clip(0.001, 1)
    expected = odds.clip(upper=likely) + lead / (1 + lead / 4) * kept * table["neighbours"] ** 0.5
    np.testing.assert_allclose(table["score"], expected, rtol=1e-4)
    assert table["above_cut"].tolist() == [place < cut for place in range(len(table))]
    assert 0 < cut < len(table)
    assert list(results.run["models"]) == [str(tiny_model())]


def test_an_encoder_takes_the_place_of_the_model_and_needs_no_adapter(rank, tiny_model):
    settings = {"model": tiny_model("xmod"), "adapter": "de_CH", "encoder": tiny_model("bert")}
    results = rank(documents(TERMS, n_documents=1), lists="keyphrases", **settings)
    assert list(results.run["models"]) == [str(tiny_model("bert"))]


def test_the_cut_has_the_best_expected_f1():
    odds = np.random.default_rng(0).lognormal(-2, 2, 300)
    chances = np.sort(odds / (1 + odds))[::-1]
    n_terms = chances.sum() / 0.9
    best = max(range(1, 301), key=lambda k: 2 * chances[:k].sum() / (k + n_terms))
    assert np.sum(odds >= best_cut(odds)) == best


def test_a_term_that_occurs_once_is_ranked_unless_the_corpus_is_too_large(keyphrases, monkeypatch):
    corpus = [*documents(TERMS, n_documents=20), "There is a slip ring."]
    assert keyphrases(corpus).loc["slip ring", "frequency"] == 1
    assert "slip ring" not in keyphrases(corpus, min_count=2).index
    monkeypatch.setattr("kpx_spacy.corpus.lists.terms.ranking._MOST_OCCURRENCES_FOR_ALL", 100)
    assert keyphrases(corpus)["distinct"].min() == 2


def test_of_two_rare_words_the_one_near_the_core_wins(keyphrases, monkeypatch):
    rng = np.random.default_rng(0)
    filler = ["".join(rng.choice(list("bdfgkmnpaeiou"), 8)) for _ in range(300)]
    parts = ["rotor", "stator", "yaw", "pitch"], ["bearing", "hub", "shaft", "gearbox"]
    terms = [" ".join(pair) for pair in itertools.product(*parts)]
    corpus = documents(terms, n_documents=20)
    corpus += [f"It was a {word}." for word in ["zzalpha", "zzomega", *filler]]
    monkeypatch.setattr(default_measure, "_CORE_TERMS", 16)
    for near, far in itertools.permutations(["zzalpha", "zzomega"]):
        topical = {near, *parts[0], *parts[1]}

        def vectors(words, _, topical=topical):
            return np.array([[word in topical, word not in topical] for word in words], dtype=float)

        monkeypatch.setattr(default_measure, "word_vectors", vectors)
        score = keyphrases(corpus)["score"]
        assert score[near] > 2 * score[far]


def test_the_model_reads_only_its_budget_of_words(keyphrases, monkeypatch):
    read = []
    monkeypatch.setattr(default_measure, "_EMBEDDED_WORDS", 6)
    monkeypatch.setattr(
        default_measure, "word_vectors", lambda words, _: read.extend(words) or np.eye(len(words))
    )
    table = keyphrases(documents(TERMS))
    assert len(read) == 6
    assert set(EVERYDAY.split()) <= set(table.index)


def test_a_frequency_counts_also_what_is_not_well_formed(rank):
    results = rank(["The IT staff met. We saw it staff the desk."], lists="keyphrases")
    assert results.keyphrases.set_index("phrase").loc["IT staff", "frequency"] == 2
    assert len(results.kwic("IT staff")) == 2


@pytest.mark.usefixtures("small_shards")
def test_every_frequency_is_that_of_a_plain_count(keyphrases):
    corpus = documents(TERMS)
    table = keyphrases(corpus)
    counted = keyphrases(corpus, keyness="tf-idf", min_count=1)
    assert table["frequency"].equals(counted["frequency"][table.index])


def test_german_inflections_are_one_row(keyphrases):
    text = "Das Tor fiel. Zwei Tore fielen. Nach den Toren kam das Tor zur Ruhe."
    row = keyphrases([text], lang="de").loc["Tor"]
    assert (row["frequency"], row["forms"]) == (4, "Tor | Tore | Toren")


def test_links_and_possessives_stand_only_inside_a_row(keyphrases):
    text = "L'énergie de l'éolienne et la prise en charge d'un taux de change."
    french = set(keyphrases([text], lang="fr").index)
    assert {"énergie de l'éolienne", "prise en charge", "taux de change", "énergie"} <= french
    assert not [row for row in french if row.lower().startswith(("l'", "d'", "de ", "en "))]
    english = set(keyphrases(["It is Parkinson's disease, by the rule of law."]).index)
    assert english == {"Parkinson", "disease", "Parkinson's disease", "rule", "law", "rule of law"}


@pytest.mark.pretrained
def test_the_default_model_tells_verbs_from_terms(keyphrases):
    text = '"Where is the croquet ground?" said Alice. The Mock Turtle sighed. "Here," said Alice.'
    rows = set(keyphrases([text], model=None).index)
    assert {"Alice", "Mock Turtle", "croquet ground"} <= rows
    assert not [row for row in rows if "said" in row or "sighed" in row]


@pytest.mark.pretrained
def test_beyond_the_default_model_s_sample_a_word_takes_after_its_ending(keyphrases, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.lists.terms.candidates.JUDGED_WORDS", 150)
    verbs = ["inspected", "corrected", "detected", "protected", "rejected", "selected", "collected"]
    nouns = ["rotor", "stator", "sensor", "motor", "reactor", "tractor", "monitor", "capacitor"]
    corpus = [f"They {verb} the {noun}." for verb in verbs for noun in nouns]
    corpus += [f"They {verb} the pump." for verb in ("painted", "twisted", "tested", "lifted")]
    assert set(keyphrases(corpus, model=None).index) == {*nouns, "pump"}


def test_a_foreground_model_adds_a_column_and_leaves_the_order(keyphrases, tiny_model):
    corpus = documents(TERMS, n_documents=2, n_sentences=3)
    table = keyphrases(corpus, foreground_model=tiny_model(seed=1), max_words=2)
    assert list(table.index) == list(keyphrases(corpus, max_words=2).index)
    assert table["model_keyness"].notna().all()
    assert (table["contexts"] == table["distinct"].clip(upper=2)).all()


def test_topicality_equals_least_squares_and_plain_cosines():
    rng = np.random.default_rng(0)
    vectors, values = rng.normal(size=(300, 8)), rng.normal(size=300)

    def standardised(values):
        return ((values - np.mean(values)) / np.std(values)).clip(-3, 3)

    # A ridge regression is least squares with a made-up case for each weight.
    cases, wanted = np.r_[vectors, 10**0.5 * np.eye(8)], np.r_[values - values.mean(), np.zeros(8)]
    fitted = vectors @ np.linalg.lstsq(cases, wanted)[0]
    np.testing.assert_allclose(topicality.predicted(vectors, values), standardised(fitted))
    nearest = [
        sum(sorted((own @ vectors[k]) * (k != n) for k in range(40))[-5:])
        for n, own in enumerate(vectors)
    ]
    found = topicality.nearness(vectors, np.arange(300) < 40)
    np.testing.assert_allclose(found, standardised(np.array(nearest)))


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
    assert set(table.index[:3]) == {"rotor blade", "three-bladed turbine", "anemometer"}
    assert table.loc["yaw bearing", "keyness"] < 0
    alone = keyphrases(documents(TERMS))
    assert table["above_cut"].sort_index().equals(alone["above_cut"].sort_index())
    always = ["f2", "N2", "G2", "log_ratio", "log_ratio_low", "log_ratio_high", "range1", "range2"]
    assert table[always].notna().all(axis=None)


def test_tags_decide_what_is_a_candidate(keyphrases):
    tags = {"rotor": "NOUN", "blade": "NOUN", "oscillates": "VERB", "wildly": "ADV"}
    nlp = spacy.blank("en")
    plain = documents(["rotor blade", "oscillates wildly"], n_documents=2)
    tagged = [
        Doc(nlp.vocab, words := [t.text for t in nlp(text)], pos=[tags.get(w, "X") for w in words])
        for text in plain
    ]
    assert set(keyphrases(tagged).index) == {"rotor blade", "rotor", "blade"}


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
