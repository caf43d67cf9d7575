import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import maximum_bipartite_matching
from sklearn import metrics

from kpx_spacy.errors import KpxError
from kpx_spacy.evaluation.matching import Matcher
from kpx_spacy.evaluation.ranked import evaluate_ranking

phrase_lists = st.lists(
    st.lists(st.sampled_from("abcd"), min_size=1, max_size=3).map(" ".join),
    min_size=1,
    max_size=25,
    unique=True,
)


def test_a_worked_example():
    scores = evaluate_ranking(["a", "x", "b", "y", "z", "c"], "abcd", ks=[2, 10])
    assert (scores.n_ranked, scores.n_gold, scores.n_found) == (6, 4, 3)
    assert scores.cuts[2] == pytest.approx((2, 1 / 2, 1 / 4, 1 / 3))
    assert scores.cuts[10] == pytest.approx((10, 3 / 10, 3 / 4, 3 / 7))
    assert scores.best == pytest.approx((6, 1 / 2, 3 / 4, 3 / 5))
    assert scores.r_precision == 2 / 4
    assert scores.average_precision == pytest.approx((1 + 2 / 3 + 3 / 6) / 4)


@given(ranking=phrase_lists, others=phrase_lists)
def test_scores_match_scikit_learn(ranking, others):
    gold, ks = {ranking[-1], *others}, range(1, len(ranking) + 1)
    scores = evaluate_ranking(ranking, gold, ks=ks)
    phrases = sorted({*ranking, *gold})
    cuts = np.array([[phrase in ranking[:k] for k in ks] for phrase in phrases] * 2)
    truth = np.array([[phrase in gold for _ in ks] for phrase in phrases] * 2)
    # Each cut is one label; a spare column keeps a single cut from being read as a binary task.
    *expected, _ = metrics.precision_recall_fscore_support(
        np.c_[truth, truth[:, 0]], np.c_[cuts, cuts[:, 0]]
    )
    expected = np.array(expected)[:, :-1].T
    assert np.array([cut[1:] for cut in scores.cuts.values()]) == pytest.approx(expected)
    assert scores.best.f1 == pytest.approx(expected[:, 2].max())
    of_found = metrics.average_precision_score([p in gold for p in ranking], [-k for k in ks])
    assert scores.average_precision_of_found == pytest.approx(of_found)
    assert scores.average_precision == pytest.approx(of_found * expected[-1, 1])


@pytest.mark.parametrize("ranking", [[], ["x", " "]])
@pytest.mark.parametrize("match", ["exact", "partial"])
def test_a_list_without_hits_scores_zero(ranking, match):
    scores = evaluate_ranking(ranking, ["a"], match=match, lang="en")
    assert scores.best.f1 == scores.r_precision == scores.average_precision_of_found == 0


@pytest.mark.parametrize(
    ("match", "expected"),
    [("exact", [1, 0, 0, 0, 0]), ("stemmed", [1, 1, 0, 0]), ("partial", [1, 1, 1, 0])],
)
def test_kinds_of_match(match, expected):
    ranking = ["Cafe\u0301  Noir", "wind farms", "café noir", "Wind farming", "blade", "rot"]
    hits = Matcher(match, "en").hits(ranking, ["café noir", "wind farm", "rotor blades"])
    assert hits.is_hit.tolist() == expected


@pytest.mark.parametrize(
    ("lang", "found", "gold"), [("de", "Häusern", "Haus"), ("fr", "éoliennes", "éolienne")]
)
def test_the_language_picks_the_stemmer(lang, found, gold):
    assert Matcher("stemmed", lang).hits([found], [gold]).is_hit.all()


@given(ranking=phrase_lists, gold=phrase_lists)
def test_partial_hits_are_the_largest_pairing_at_every_cut(ranking, gold):
    fits = np.array([[p in g or g in p for g in gold] for p in ranking])
    expected = [
        (maximum_bipartite_matching(sparse.csr_array(fits[:k])) >= 0).sum()
        for k in range(1, len(ranking) + 1)
    ]
    assert Matcher("partial", "en").hits(ranking, gold).is_hit.cumsum().tolist() == expected


@pytest.mark.parametrize(
    ("gold", "settings", "message"),
    [
        ([" "], {}, "no phrases"),
        (["a"], {"ks": [0]}, "at least 1"),
        (["a"], {"match": "fuzzy"}, "exact, stemmed, partial"),
        (["a"], {"match": "stemmed", "lang": "zh"}, "no stemmer"),
    ],
)
def test_bad_settings_are_named(gold, settings, message):
    with pytest.raises(KpxError, match=message):
        evaluate_ranking(["a"], gold, **settings)


def test_typography_hides_no_hit():
    ranking, gold = ["people’s choice", "red ta\xadpe"], ["people's choice", "red tape"]
    assert evaluate_ranking(ranking, gold, ks=[2]).cuts[2].precision == 1
