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
    lines = [line.split("\t")[1:] for line in result.stdout.splitlines()]
    assert lines == [["So", phrase, "here."], ["And [2J", phrase, "here."]]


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
