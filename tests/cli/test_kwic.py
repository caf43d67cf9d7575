import csv
import subprocess
import sys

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


def test_it_loads_no_model(folder):
    script = (
        "import sys; from kpx_spacy.cli import app; app(sys.argv[1:], standalone_mode=False); "
        "assert 'transformers' not in sys.modules"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, "kwic", folder, "red _"])
    assert printed.count(b"\n") == 2
