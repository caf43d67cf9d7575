import json

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from kpx_spacy.cli.evaluate import evaluate
from kpx_spacy.errors import KpxError
from kpx_spacy.store.tsv import write_tsv

GERMAN = ["erneuerbare Energien", "Windkraftanlagen", "öffentliche Ausschreibungen", "Häusern"]


@pytest.fixture
def run(tmp_path):
    app = typer.Typer()
    app.command()(evaluate)

    def invoke(ranking, gold, *options, files=("result.tsv", "gold.txt")):
        write_tsv(pd.DataFrame({"phrase": ranking, "score": 1}), tmp_path / "result.tsv")
        (tmp_path / "gold.txt").write_text("\n".join(gold), "utf-8")
        arguments = [*(str(tmp_path / name) for name in files), *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    return invoke


def test_the_table_shows_each_cut(run):
    output = run(["=x", "other", "null", "007"], ["007", "=X", "null", "absent"], "--k=1", "--k=2")
    assert [line.split() for line in output.splitlines()[2:6]] == [
        ["1", "1.0000", "0.2500", "0.4000"],
        ["2", "0.5000", "0.2500", "0.3333"],
        ["4", "0.7500", "0.7500", "0.7500", "best", "F1"],
        ["R-precision:", "0.7500"],
    ]


def test_stemming_detects_the_language(run):
    scores = json.loads(run(GERMAN * 3, ["Haus"], "--match=stemmed", "--format=json"))
    assert scores["best"] == {"k": 4, "precision": 0.25, "recall": 1, "f1": 0.4}
    assert [cut["k"] for cut in scores["cuts"]] == [10, 50, 100, 200]


def test_short_lists_need_their_language_named(run):
    with pytest.raises(KpxError, match="--lang"):
        run(["farms"], ["farm"], "--match=stemmed")
    assert "find 1 of 1" in run(["farms"], ["farm"], "--match=stemmed", "--lang=EN")


def test_swapped_files_are_explained(run):
    with pytest.raises(KpxError, match="column 'phrase'"):
        run(["a"], ["a"], files=("gold.txt", "result.tsv"))
