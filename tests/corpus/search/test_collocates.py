import math
from collections import Counter

import pytest
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder
from scipy.stats import chi2_contingency

from kpx_spacy import KpxError
from kpx_spacy.corpus.search import collocates
from tests.corpus.texts import SPEECHES, sentences_of


def neighbours(sentences, node, window, side):
    """For each side, the sentence and place of each neighbour of each match."""
    found, n_matches = {"left": [], "right": []}, 0
    for number, words in enumerate(sentences):
        for start in range(len(words)):
            if words[start : start + len(node)] == node:
                n_matches, end = n_matches + 1, start + len(node)
                left, right = range(start)[-window:], range(end, len(words))[:window]
                found["left"] += [(number, n) for n in left if side != "right"]
                found["right"] += [(number, n) for n in right if side != "left"]
    return found, n_matches


@pytest.mark.parametrize(
    ("node", "window", "side", "party"),
    [
        ("rain", 5, "both", None),
        ("rain", 1, "left", None),
        ("boat", 3, "right", "Green"),
        ("some more", 4, "both", None),
    ],
)
def test_counts_and_measures_agree_with_plain_loops(speeches, node, window, side, party):
    texts = [text for text in SPEECHES if party in (None, text.meta["party"])]
    sentences = [words for text in texts for words in sentences_of(text)]
    # A comma between a phrase's words stops it, and the plain loops see none.
    options = {"window": window, "side": side, "min_count": 1, "where": party and f"party={party}"}
    query = "(some more|some , more)" if " " in node else node
    table = speeches.collocates(query, **options)

    found, n_matches = neighbours(sentences, node.split(), window, side)
    places = found["left"] + found["right"]
    left, right, inside = (
        Counter(sentences[number][n] for number, n in own)
        for own in (found["left"], found["right"], set(places))
    )
    everywhere = Counter(word for words in sentences for word in words)
    n_words = everywhere.total()
    assert sorted(table["collocate"]) == sorted(inside)
    assert table["log_dice"].is_monotonic_decreasing
    for row in table.to_dict("records"):
        word = row.pop("collocate")
        seen, expected = left[word] + right[word], len(places) * everywhere[word] / n_words
        f1, n1 = inside[word], inside.total()
        f2, n2 = everywhere[word] - f1, n_words - n1
        test = chi2_contingency([[f1, n1 - f1], [f2, n2 - f2]], False, "log-likelihood")
        assert row == pytest.approx(
            {
                "frequency": seen,
                "left": left[word],
                "right": right[word],
                "corpus_frequency": everywhere[word],
                "expected": expected,
                "log_dice": 14 + math.log2(2 * seen / (n_matches + everywhere[word])),
                "pmi": math.log2(seen / expected),
                "t_score": (seen - expected) / math.sqrt(seen),
                "G2": math.copysign(test.statistic, f1 / n1 - f2 / n2),
                "log_ratio": math.log2(f1 / n1 / (f2 / n2)),
                **{"f1": f1, "N1": n1, "f2": f2, "N2": n2},
            }
        )


def test_the_next_word_scores_as_nltks_bigram(counts_only):
    texts = ["Strong tea is strong tea, they say", "Strong winds shake weak tea and strong men"]
    table = counts_only(texts).collocates("strong", window=1, side="right").set_index("collocate")
    finder = BigramCollocationFinder.from_documents(
        text.lower().replace(",", "").split() for text in texts
    )
    measures = {"pmi": "pmi", "t_score": "student_t", "G2": "likelihood_ratio"}
    for word in ("tea", "winds", "men"):
        for ours, theirs in measures.items():
            score = finder.score_ngram(getattr(BigramAssocMeasures, theirs), "strong", word)
            assert table.loc[word, ours] == pytest.approx(score)


def test_the_minimum_count_the_measure_and_top_choose_the_rows(speeches):
    everything = speeches.collocates("rain", min_count=1, measure="frequency")
    least = int(everything["frequency"].median())
    table = speeches.collocates("rain", min_count=least, measure="llr")
    assert set(table["collocate"]) == set(everything.query("frequency >= @least")["collocate"])
    assert table["G2"].is_monotonic_decreasing
    assert speeches.collocates("rain", min_count=least, measure="llr", top=3).equals(table[:3])
    absent = speeches.collocates("snow")
    assert absent.empty and list(absent) == list(table)


def test_collocates_are_the_types_of_the_lists(counts_only):
    results = counts_only(["Der Weg geht’s an.", "Wie geht's, sagt der Weg."], lang="de")
    counts = results.collocates("Weg").set_index("collocate")["frequency"]
    assert counts[["der", "geht's"]].tolist() == [2, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 0}, "from 1 to 100"),
        ({"side": "up"}, "both, left, right"),
        ({"measure": "mi3"}, "log-dice"),
        ({"min_count": 0}, "at least 1"),
        ({"window": 100}, "too many neighbours"),
    ],
)
def test_bad_options_name_their_cause(speeches, monkeypatch, options, message):
    monkeypatch.setattr(collocates, "_FEW_PAIRS", 0)
    with pytest.raises(KpxError, match=message):
        speeches.collocates("s*", **options)
