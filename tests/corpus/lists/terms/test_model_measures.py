import json
import math
import shutil

import pytest
import spacy

from kpx_spacy import KpxError
from tests import oracle
from tests.corpus.lists.terms.naive import finder

SENTENCES = ["You need to blow off some steam.", "We blow off some time.", "So blow off."]
PHRASE = ("blow", "off", "some")
DOCS = list(spacy.blank("en").pipe(SENTENCES))


@pytest.fixture
def ranked(keyphrases, tiny_model):
    settings = {"foreground_model": tiny_model(seed=1), "min_count": 2, "max_contexts": "all"}
    return lambda measure: keyphrases(SENTENCES, keyness=measure, **settings)


@pytest.mark.parametrize("kind", ["ideal", "simplified"])
def test_the_thesis_sum_and_its_informativeness(ranked, tiny_model, kind):
    (p, independent), (q, _) = (
        oracle.dependent_and_independent(finder(tiny_model(seed=seed), DOCS), PHRASE, kind)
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
        oracle.dependent_and_independent(finder(tiny_model(seed=seed), DOCS), PHRASE, "ideal")[1]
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


def test_the_base_model_is_the_one_that_finetuning_recorded(rank, tiny_model, tmp_path):
    folder, base = shutil.copytree(tiny_model(seed=1), tmp_path / "model"), str(tiny_model())
    record = {"fingerprint": "", "files": {}, "report": {"base_model": base}}
    (folder / "finetuning.json").write_text(json.dumps(record))
    settings = {"model": None, "foreground_model": folder, "keyness": "ideal", "max_words": 1}
    assert set(rank(SENTENCES, lists="keyphrases", **settings).run["models"]) == {str(folder), base}
