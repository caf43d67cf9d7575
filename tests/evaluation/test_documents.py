import json

import pandas as pd
import pytest
import srsly
import typer
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer
from typer.testing import CliRunner

from kpx_spacy.cli.evaluate import evaluate
from kpx_spacy.errors import KpxError
from kpx_spacy.evaluation.documents import evaluate_documents
from kpx_spacy.evaluation.files import evaluate_files

PREDICTED = {"a": ["wind farms", "Wind farm", "sea", "birds"], "b": ["tax"], "c": ["rain"]}
GOLD = {"a": ["wind farm", "bird", "absent, sadly"], "b": ["carbon tax"], "c": []}
PHRASES = st.lists(st.sampled_from("abcdefgh"), unique=True)


def test_a_worked_example():
    scores = evaluate_documents(PREDICTED.values(), GOLD.values(), ks=[2, 5])
    assert (scores.n_documents, scores.n_without_gold) == (2, 1)
    assert scores.micro[2] == pytest.approx((2, 1 / 3, 1 / 4, 2 / 7))
    assert scores.macro[5] == pytest.approx((5, 1 / 3, 1 / 3, 1 / 3))
    assert scores.mean_average_precision == pytest.approx((1 + 2 / 3) / 3 / 2)


@given(st.lists(st.tuples(PHRASES, PHRASES.filter(bool)), min_size=1), st.integers(1, 9))
def test_scores_agree_with_scikit_learn(documents, k):
    rankings, golds = zip(*documents, strict=True)
    scores = evaluate_documents(rankings, golds, ks=[k], match="exact")
    as_matrix = MultiLabelBinarizer(classes=list("abcdefgh")).fit_transform
    matrices = as_matrix(golds), as_matrix([ranking[:k] for ranking in rankings])
    for cut, average in [(scores.micro[k], "micro"), (scores.macro[k], "samples")]:
        expected = precision_recall_fscore_support(*matrices, average=average, zero_division=0)
        assert cut[1:] == pytest.approx(expected[:3])


@pytest.fixture
def result(tmp_path):
    records = [
        {"id": name, "keyphrases": [{"text": phrase, "score": 1} for phrase in phrases]}
        for name, phrases in PREDICTED.items()
    ]
    srsly.write_jsonl(path := tmp_path / "result.jsonl", records)
    return path


def write_gold(path, rows):
    if path.suffix == ".jsonl":
        srsly.write_jsonl(path, rows)
    else:
        pd.DataFrame(rows).to_csv(path, index=False, encoding="utf-16")
    return path


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("shuffled.jsonl", [{"id": name, "keyphrases": GOLD[name]} for name in "cab"]),
        ("no-ids.jsonl", [{"text": "words", "keyphrases": gold} for gold in GOLD.values()]),
        ("cells.csv", [{"ID": name, "Keyphrases": "; ".join(GOLD[name])} for name in "bac"]),
        ("pandas.csv", [{"id": name, "keyphrases": GOLD[name]} for name in "bac"]),
    ],
)
def test_gold_files_as_people_save_them_score_the_same(result, tmp_path, name, rows):
    expected = evaluate_documents(PREDICTED.values(), GOLD.values())
    assert evaluate_files(result, write_gold(tmp_path / name, rows), lang="en") == expected


def test_the_command_prints_micro_and_macro(result, tmp_path):
    rows = [{"id": name, "tags": gold} for name, gold in GOLD.items()]
    files = [str(result), str(write_gold(tmp_path / "gold.jsonl", rows))]
    (app := typer.Typer()).command()(evaluate)

    def run(*options):
        command = [*files, "--gold-column=tags", "--lang=en", *options]
        return CliRunner().invoke(app, command, catch_exceptions=False).stdout

    assert run("--k=2").splitlines()[2].split() == ["2", "0.3333", "0.2500", "0.2857", "micro"]
    assert "1 left out" in run()
    assert [cut["k"] for cut in json.loads(run("--format=json"))["macro"]] == [5, 10, 15]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": name, "keyphrases": ["x"]} for name in "ab"], "has the document 'c'"),
        ([{"id": name, "keyphrases": ["x"]} for name in "abcc"], "2 documents with the id 'c'"),
        ([{"keyphrases": ["x"]}], "3 documents and the gold file 1"),
        ([{"id": name, "keyphrases": []} for name in "abc"], "No document has gold"),
        ([{"id": "a", "text": "words"}], "no column 'keyphrases'"),
    ],
)
def test_files_that_do_not_fit_are_explained(result, tmp_path, rows, message):
    with pytest.raises(KpxError, match=message):
        evaluate_files(result, write_gold(tmp_path / "gold.jsonl", rows), lang="en")


def test_a_result_without_keyphrases_is_explained(result):
    result.write_text('{"keyphrases": []}\n{"keyphrases": "wind"}\n')
    with pytest.raises(KpxError, match='line 2: expected a JSON record with a list "keyphrases"'):
        evaluate_files(result, result, lang="en")
