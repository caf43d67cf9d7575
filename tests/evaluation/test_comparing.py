import json
import time

import numpy as np
import pytest
import spacy
from scipy import stats
from typer.testing import CliRunner

from kpx_spacy import KpxError, compare_methods, evaluate_documents
from kpx_spacy.cli import app
from kpx_spacy.evaluation.bootstrap import paired_intervals
from tests.tagger.examples import PHRASES, toy_texts, trained

TEXTS = toy_texts(12, seed=2)
GOLDS = [[phrase for phrase in PHRASES if phrase in text] for text in TEXTS]
PAIRS = list(zip(TEXTS, GOLDS, strict=True))


def knows_all(texts):
    return [[phrase for phrase in PHRASES if phrase in text] for text in texts]


def knows_half(texts):
    return [[phrases[0], "boat"] for phrases in knows_all(texts)]


@pytest.fixture
def gold(tmp_path):
    records = [json.dumps({"text": text, "keyphrases": phrases}) for text, phrases in PAIRS]
    (path := tmp_path / "gold.jsonl").write_text("\n".join(records))
    return path


@pytest.fixture
def run(tiny_model):
    def invoke(*arguments):
        settings = ["--model", tiny_model("bert"), "--precision", "fp32", "--lang", "en"]
        command = ["compare", *map(str, [*arguments, *settings])]
        return CliRunner().invoke(app, command, catch_exceptions=False).stdout

    return invoke


def test_intervals_are_those_of_scipys_paired_bootstrap():
    random = np.random.default_rng(1)
    n_gold, hits = random.integers(6, 15, 200), random.integers(0, 6, 200)
    more_hits = hits + (random.random(200) < 0.2)

    def f1(own, wanted, axis):
        return 2 * own.sum(axis) / (10 + wanted).sum(axis)

    def lead(own, other, wanted, axis):
        return f1(own, wanted, axis) - f1(other, wanted, axis)

    def expected(statistic, *data):
        result = stats.bootstrap(data, statistic, paired=True, method="percentile", rng=random)
        return pytest.approx(list(result.confidence_interval), abs=0.002)

    counts = np.stack([np.c_[own, np.full(200, 10), n_gold] for own in (hits, more_hits)], axis=1)
    intervals, leads = paired_intervals(counts)
    assert intervals[0] == expected(f1, hits, n_gold)
    assert leads[1] == expected(lead, more_hits, hits, n_gold)
    # The intervals overlap, and yet the lead is certain.
    assert intervals[1, 0] < intervals[0, 1]
    assert leads[1, 0] > 0


def test_the_table_has_the_best_first_and_leads_over_the_first_named():
    comparison = compare_methods(
        [*PAIRS, ("red tape", [])], {"half": knows_half, "best": knows_all}, ks=[2, 1], lang="en"
    )
    lines = comparison.as_table().splitlines()
    assert lines[0] == "12 documents, and 1 left out for having no gold phrases."
    header, _, best, half = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines[3:])
    assert header[:5] == ["Method", "F1@1", "F1@2", "MAP", "F1@2 interval"]
    assert best[:-1] == [
        *("best", "66.7", "100.0", "100.0", "100.0 to 100.0", "+50.0", "+50.0 to +50.0")
    ]
    assert half[:-1] == ["half", "66.7", "50.0", "50.0", "50.0 to 50.0", "", ""]


def test_speed_leaves_out_the_first_call(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "process_time", lambda: now[0])

    def slow(texts):
        now[0] += len(texts) / 4 if now[0] else 100
        return knows_all(texts)

    comparison = compare_methods(PAIRS, {"slow": slow}, lang="en", cpu_time=True)
    assert comparison.methods["slow"].documents_per_second == 4


def test_methods_score_as_they_do_in_a_pipeline(run, gold, tiny_model):
    found = json.loads(run(gold, "--format=json", "--collection", gold, "--limit=6"))
    assert (found["baseline"], found["cut"]) == ("default", 10)
    assert {"topicrank", "cotagrank"} <= found["methods"].keys()
    assert not {"promptrank", "kgrank"} & found["methods"].keys()
    for method, settings in [("rva", {}), ("expandrank", {"collection": str(gold)})]:
        nlp, config = spacy.blank("en"), {"model": tiny_model("bert"), "precision": "fp32"}
        nlp.add_pipe("keyphrase_ranker", config=config | settings | {"method": method})
        rankings = [[entry.text for entry in doc._.keyphrases] for doc in nlp.pipe(TEXTS[:6])]
        assert (
            found["methods"][method]["scores"] == evaluate_documents(rankings, GOLDS[:6]).as_dict()
        )


def test_a_trained_tagger_is_named_by_its_folder(run, gold, tiny_model, tmp_path):
    nlp = trained(model=tiny_model())
    nlp.to_disk(folder := tmp_path / "model-best")
    found = json.loads(
        run(gold, "--method=topicrank", "--method", folder, "--k=1", "--format=json")
    )
    groups = [list(doc.spans["chunks"]) for doc in nlp.pipe(TEXTS)]
    best = [[max(spans, key=lambda span: span._.chunks_confidence).text] for spans in groups]
    [cut] = found["methods"][str(folder)]["scores"]["micro"]
    assert cut == evaluate_documents(best, GOLDS, ks=[1]).micro[1]._asdict()
    assert cut["precision"] > 0.8


@pytest.mark.parametrize("separator", [", ", " | "])
def test_a_table_gives_what_records_give(gold, tmp_path, separator):
    rows = [f"{separator.join(phrases)};{text}" for text, phrases in PAIRS]
    (path := tmp_path / "gold.csv").write_text("\n".join(["My data", "Keywords;Text", *rows]))
    found, expected = (
        compare_methods(file, {"half": knows_half}, lang="en", gold_column=column).methods["half"]
        for file, column in [(path, "keywords"), (gold, "keyphrases")]
    )
    assert found.scores == expected.scores


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": ["magic"]}, "neither the folder of a pipeline.*topicrank"),
        ({"methods": ["kgrank"]}, "--graph"),
        ({"methods": ["rva"], "graph": "links.csv"}, "serves only kgrank"),
        ({"methods": {"blank": spacy.blank("en")}}, "no phrase_tagger or keyphrase_ranker"),
        ({"methods": {"German": spacy.blank("de")}}, "is for 'de'"),
        ({"methods": {"short": lambda texts: [[]]}}, "one list of phrases for each text"),
        ({"text_column": "keyphrases"}, "each with a text and its phrases"),
        ({"gold": TEXTS}, "pairs of a text and a list"),
        ({"gold": [("A text.", [])]}, "No document has gold phrases"),
        ({"ks": [0]}, "at least 1"),
        ({"limit": 0}, "at least 1"),
    ],
)
def test_mistakes_are_explained(gold, settings, message):
    with pytest.raises(KpxError, match=message):
        compare_methods(**{"gold": gold, "lang": "en"} | settings)
