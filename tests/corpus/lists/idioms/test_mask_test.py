import math

import pytest
import spacy

from tests.corpus.texts import varied
from tests.oracle import Oracle


def test_each_members_gain_is_that_of_a_plain_pass(scripted, tiny_model):
    text, members = "We took the boat for granted.", [1, 4, 5]
    oracle = Oracle(tiny_model(), spacy.blank("en")(text))
    gains = [math.log2(oracle.p(word, [word]) / oracle.p(word, members)) for word in members]
    row = scripted([text]).idioms.iloc[0]
    words, bits = zip(*(part.split() for part in row["evidence"].split(" | ")), strict=True)
    assert words == ("took", "for", "granted")
    assert list(map(float, bits)) == pytest.approx(gains, abs=0.051)
    total = max((sum(gains) / 3 + min(gains)) / 2, 0)
    assert row["cohesion"] == pytest.approx(total / (total + 5), abs=1e-4)
    odds = row["confidence"] / (1 - row["confidence"])
    expected = math.log2(odds * row["mean_confidence"]) + 8 * row["cohesion"] + 2 * 1.5
    assert row["score"] == pytest.approx(expected)


def test_the_budget_goes_to_the_best_rows_unless_contexts_are_asked_for(scripted, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.lists.idioms.mask_test._LEAST_WORDS", 30)
    texts = varied("red tape", "maybe spilled the beans", times=3)
    table = scripted(texts).idioms
    assert table[["phrase", "contexts"]].values.tolist() == [
        ["red tape", 1],
        ["spill the beans", 0],
    ]
    assert table["evidence"][1] == ""
    assert scripted(texts, max_contexts=2).idioms["contexts"].tolist() == [2, 2]
    assert scripted(texts, max_contexts="all").idioms["contexts"].tolist() == [3, 3]
