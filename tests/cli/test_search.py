import csv
import io
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

from kpx_spacy import Document, rank_corpus
from kpx_spacy.cli import app

PHRASES = ["-x flag", "--help me", "=SUM(A1) total", '"so" called', "it's 100% [ok]", "red tape"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    texts = [f"{word} {phrase} here." for word in ("So", "And\x1b[2J") for phrase in PHRASES]
    corpus = [Document(f"d\t{number}\n", text) for number, text in enumerate(texts)]
    out = tmp_path_factory.mktemp("results")
    rank_corpus(corpus, out, lang="en", phraseness="count-pmi", lists=["phrases"])
    return str(out)


@pytest.mark.parametrize("phrase", PHRASES)
def test_the_phrase_stays_text_and_each_occurrence_is_one_line(folder, phrase):
    result = CliRunner().invoke(app, ["kwic", folder, phrase], catch_exceptions=False)
    lines = [line[1:] for line in csv.reader(result.stdout.splitlines(), "excel-tab")]
    cell = f"'{phrase}" if phrase[0] in "-=" else phrase
    assert lines == [["So", cell, "here."], ["And [2J", cell, "here."]]


def test_no_cell_is_a_formula(tmp_path):
    corpus = [Document("=1+1", "@risk sum +2 is due."), Document(" -1", "=A1 sum -3 is due.")]
    rank_corpus(corpus, tmp_path, lang="en", phraseness="count-pmi", lists=["phrases"])
    lines = CliRunner().invoke(app, ["kwic", str(tmp_path), "sum"]).stdout.splitlines()
    assert lines[0] == "'=1+1\t'@risk\tsum\t'+2 is due."
    assert not any(cell.lstrip()[0] in "=+-@" for cell in lines[1].split("\t"))


def test_a_phrase_that_is_absent_prints_no_line(folder):
    result = CliRunner().invoke(app, ["kwic", folder, "so tape"])
    assert (result.exit_code, result.stdout) == (0, "")
    assert "does not occur" in result.stderr
    assert (
        CliRunner().invoke(app, ["kwic", folder, "so tape", "--gap", "1"]).stdout.count("\n") == 1
    )


def test_a_terminal_gets_aligned_lines(folder, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")
    app(["kwic", folder, "red tape"], standalone_mode=False)
    first, second = capsys.readouterr().out.splitlines()
    assert first.index("red tape") == second.index("red tape")


def printed(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return pd.read_csv(io.StringIO(result.stdout), sep="\t"), result.stderr


def test_kwic_passes_its_options_on(folder):
    options = ["--any-order", "--gap", "1", "--sort", "left", "--sample", "5", "--where", "id!=x"]
    result = CliRunner().invoke(app, ["kwic", folder, "here r*", *options])
    assert [line.split("\t")[1:3] for line in result.stdout.splitlines()] == [
        ["And [2J", "red tape here"],
        ["So", "red tape here"],
    ]


def test_collocates_are_a_table_with_safe_cells(folder):
    table, summary = printed("collocates", folder, "flag", "--window", "1", "--min-count", "2")
    assert dict(table[["collocate", "frequency"]].to_numpy()) == {"'-x": 2, "here": 2}
    assert summary == "'flag' occurs 2 times. Minimum count 2.\n"
    table, summary = printed("collocates", folder, "snow")
    assert table.empty and "G2" in table and "does not occur" in summary


def test_a_table_by_group_has_one_header_and_safe_cells(folder):
    table, _ = printed("table", folder, "--field", "id", "--phrase", "-x flag", "--phrase", "r*")
    assert table.groupby("phrase")["frequency"].sum().to_dict() == {"'-x flag": 2, "r*": 2}
    assert table["group"][0] == "d 0"


def test_no_search_imports_torch(folder):
    commands = [
        ["--help"],
        ["kwic", folder, "red *", "--sort", "right", "--where", "id!=x"],
        ["collocates", folder, "red"],
        ["table", folder, "--field", "id", "--top", "1"],
    ]
    script = (
        "import sys; from kpx_spacy.cli import app\n"
        f"for command in {commands}: app(command, standalone_mode=False)\n"
        "assert not {'torch', 'spacy', 'transformers'} & set(sys.modules)\n"
        "from pathlib import Path; from kpx_spacy.report.explore.app import make_app\n"
        f"make_app(Path({folder!r}), 'token'); assert 'torch' not in sys.modules"
    )
    output = subprocess.check_output([sys.executable, "-c", script])
    assert b"\tred tape\t" in output and b"log_dice" in output and b"per_million" in output
