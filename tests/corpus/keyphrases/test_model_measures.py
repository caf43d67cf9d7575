import math

import pytest
import spacy

from kpx_spacy import KpxError
from tests import oracle

SENTENCES = ["You need to blow off some steam.", "We blow off some time.", "So blow off."]
PHRASE = ("blow", "off", "some")


def finder(model):
    docs = list(spacy.blank("en").pipe(SENTENCES))
    oracles = [oracle.Oracle(model, doc) for doc in docs]
    return lambda phrase: [
        (sentence, at)
        for sentence, doc in zip(oracles, docs, strict=True)
        for at in range(len(doc))
        if tuple(token.text for token in doc[at : at + len(phrase)]) == phrase
    ]


@pytest.fixture
def ranked(keyphrases, tiny_model):
    settings = {"foreground_model": tiny_model(seed=1), "min_count": 2, "max_contexts": "all"}
    return lambda measure: keyphrases(SENTENCES, keyness=measure, **settings)


@pytest.mark.parametrize("kind", ["ideal", "simplified"])
def test_the_thesis_sum_and_its_informativeness(ranked, tiny_model, kind):
    (p, independent), (q, _) = (
        oracle.dependent_and_independent(finder(tiny_model(seed=seed)), PHRASE, kind)
        for seed in (1, 0)
    )
    keyness, phraseness = oracle.pkl(p, q), oracle.pkl(p, independent)
    table = ranked(f"thesis-{kind}")
    row = table.loc[" ".join(PHRASE)]
    expected = [keyness, phraseness, keyness + phraseness, 2]
    columns = ["keyness", "phraseness", "score", "contexts"]
    assert list(row[columns]) == pytest.approx(expected, rel=1e-3, abs=0)
    assert table.loc["blow", "phraseness"] == 0
    assert ranked(kind).loc[row.name, "score"] == pytest.approx(keyness, rel=1e-3, abs=0)


def test_the_log_ratio_of_a_phrase_masked_whole(ranked, tiny_model):
    p, q = (
        oracle.dependent_and_independent(finder(tiny_model(seed=seed)), PHRASE, "ideal")[1]
        for seed in (1, 0)
    )
    score = ranked("model-log-ratio").loc[" ".join(PHRASE), "score"]
    assert score == pytest.approx(math.log2(p / q), abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"keyness": "g3"}, "Unknown keyness measure"),
        ({"keyness": "llr"}, "--background"),
        ({"keyness": "ngram"}, "background corpus"),
        ({"keyness": "thesis-ideal"}, "--foreground-model"),
        ({"foreground_model": "bert"}, "different vocabularies"),
    ],
)
def test_what_is_missing_is_named_before_any_model_work(
    rank, tiny_model, tmp_path, settings, message
):
    if "foreground_model" in settings:
        settings = {"foreground_model": tiny_model("bert")}
    with pytest.raises(KpxError, match=message):
        rank(SENTENCES, tmp_path / "out", lists=["phrases", "keyphrases"], **settings)
    assert not (tmp_path / "out" / "store" / "scores").exists()
