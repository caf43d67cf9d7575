"""The default ranking of phrases."""

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from kpx_spacy import KpxError
from kpx_spacy.measures.phraseness import cohesion
from tests.corpus.texts import varied


@pytest.fixture
def units(rank):
    def run(corpus, **settings):
        return rank(corpus, **{"min_count": 5} | settings).phrases.set_index("phrase")

    return run


def test_stumps_are_folded_into_their_unit(units):
    table = units(varied("on behalf of", "at the same time", "on top", times=8))
    assert {"on behalf of", "at the same time"} <= set(table.index)
    assert not {"behalf of", "on behalf", "same time", "the same time"} & set(table.index)
    assert set(table.loc["on behalf of", "parts"].split(" | ")) == {"on behalf", "behalf of"}


def test_a_part_that_also_stands_alone_keeps_its_row(units):
    assert {"as well", "as well as"} <= set(units(varied("as well", "as well as")).index)


def test_an_article_that_follows_does_not_extend_a_unit(units):
    phrases = units(varied("in spite of the", times=8)).index
    assert "in spite of" in phrases and "in spite of the" not in phrases


def test_a_stump_whose_unit_is_too_long_loses_its_freedom(units):
    table = units(varied("weapons of mass destruction", "red tape", times=9), max_words=2)
    assert table.loc["mass destruction", "freedom"] == pytest.approx(1 - 9 * 8 / (9 * 10))
    assert table.loc["red tape", "freedom"] > 0.8


def test_plain_grammar_is_left_to_the_named_measures(units):
    grammar = {"has been", "these are", "the top", "doesn't"}
    texts = varied("red tape", *sorted(grammar))
    assert not grammar & set(units(texts).index)
    assert grammar <= set(units(texts, phraseness="npmi").index)
    with pytest.raises(KpxError, match="plain grammar"):
        units([f"{number} has been" for number in range(6)])


def test_the_score_is_the_product_of_its_columns(units):
    row = units(varied("red tape", "cold feet")).loc["red tape"]
    bonus = 1 + (row["exclusivity"] + row["at_edge"]) / 4
    assert row["score"] == pytest.approx(row["cohesion"] * row["freedom"] * bonus)


def test_cohesion_by_hand():
    # 6 bits gained; 2 missing over two pieces, counted double; 2 further words.
    assert cohesion(*np.array([-2.0, -8.0, 3, 2])) == pytest.approx(6 / (6 + 2 + 2))
    assert cohesion(*np.array([-8.0, -2.0, 3, 2])) == 0


def test_lemmas_unite_inflected_forms(rank):
    vocab, lemmas = spacy.blank("en").vocab, {"made": "make", "making": "make"}
    texts = varied("made sure", times=4) + varied("making sure", times=3, seed=1)
    sentences = [text.rstrip(".").split() for text in texts]
    docs = [Doc(vocab, words, lemmas=[lemmas.get(w, w) for w in words]) for words in sentences]
    results = rank(docs, min_count=6)
    row = results.phrases.set_index("phrase").loc["made sure"]
    assert (row["frequency"], row["forms"]) == (7, "made sure | making sure")
    assert len(results.kwic("made sure")) == 7
    by_form = rank(docs, min_count=3, phraseness="npmi").phrases["phrase"]
    assert {"made sure", "making sure"} <= set(by_form)


def test_forms_are_united_without_a_tagger(rank):
    texts = varied("get rid of", times=4) + varied("getting rid of", times=3, seed=1)
    results = rank(texts, min_count=6)
    row = results.phrases.set_index("phrase").loc["get rid of"]
    assert (row["frequency"], row["forms"]) == (7, "get rid of | getting rid of")
    assert len(results.kwic("get rid of")) == len(results.kwic("{get} rid")) == 7
    for apart in ({"group_by": "form"}, {"phraseness": "count-pmi"}):
        table = rank(texts, min_count=3, **apart).phrases.set_index("phrase")
        assert table.loc[["get rid of", "getting rid of"], "frequency"].tolist() == [4, 3]


def test_a_language_without_lemmas_keeps_its_forms(rank):
    results = rank(varied("getting rid of"), lang="xx")
    assert "forms" not in results.phrases
    with pytest.raises(KpxError, match="needs lemmas"):
        results.kwic("get rid", by="lemma")


@pytest.mark.pretrained
def test_split_words_get_a_fair_chance(units):
    texts = [
        "Sie lebten jahrelang in Saus und Braus, bis das alte Haus verkauft war.",
        "Wer in Saus und Braus feiert, braucht das alte Haus nicht.",
        "Er will in Saus und Braus leben und das alte Haus behalten.",
    ]
    table = units(texts, lang="de", model=None, min_count=3)
    assert table.index[0] == "in Saus und Braus"
    assert table["cohesion"].iloc[0] > 0.5


def test_a_phrase_that_occurs_once_gives_way_to_a_better_one_that_it_overlaps(rank):
    texts = ["zesty steam blew cold feet off red tape boats", *varied("red tape")]
    results = rank(texts, min_count=1)
    found = results.occurrences("phrases", 0).merge(results.phrases, on="rank")
    once = found.query("frequency == 1 and freedom > 0")
    assert len(once) > 1 and (once["start"].to_numpy()[1:] >= once["end"].to_numpy()[:-1]).all()
    assert set(found.query("freedom == 0")["score"]) == {0}
    assert found.query("frequency > 1")["freedom"].min() > 0


def test_a_formula_of_common_words_is_listed_and_plain_grammar_is_not(rank):
    texts = [f"{text[:-1]}, thank you." for text in varied("she ran", "we came")]
    phrases = set(rank(texts + varied("you", "she", times=9), min_count=5).phrases["phrase"])
    assert "thank you" in phrases and not phrases & {"she ran", "we came"}
    assert "es gibt" in set(rank(varied("es gibt", times=12), lang="de").phrases["phrase"])


def test_a_stump_is_bound_to_all_forms_of_its_preposition(units):
    texts = varied("en faveur de", "en faveur du", "en faveur des", "par hasard", times=3)
    table = units(texts + varied("par hasard", seed=1), lang="fr")
    assert table.loc["en faveur", "freedom"] < 0.3 < 0.8 < table.loc["par hasard", "freedom"]


def test_a_negated_verb_is_no_unit(units):
    table = units(varied("ne mange pas", "par hasard"), lang="fr")
    assert "par hasard" in table.index and "ne mange pas" not in table.index
