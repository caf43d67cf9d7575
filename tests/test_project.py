"""The spaCy project, as a user gets it from the wheel."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner
from weasel.cli.run import project_run

from kpx_spacy import KpxError, Results
from kpx_spacy.cli import app
from kpx_spacy.corpus.tsv import read_tsv
from kpx_spacy.template_files import copy_template
from tests.corpus.texts import varied

CHECKOUT = Path(__file__).parent.parent


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "my texts.jsonl"
    topics = {"office": varied("red tape", times=8), "weather": varied("cold feet", times=8)}
    records = [
        {"text": text, "meta": {"topic": t}} for t, texts in topics.items() for text in texts
    ]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_the_wheel_holds_all_that_the_demo_needs(tmp_path, corpus, tiny_model):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(CHECKOUT / "kpx_spacy", source / "kpx_spacy")
    shutil.copytree(CHECKOUT / "configs", source / "configs")
    for name in (
        "setup.py",
        "setup.cfg",
        "pyproject.toml",
        "MANIFEST.in",
        "README.md",
        "project.yml",
    ):
        shutil.copy(CHECKOUT / name, source)

    def python(*arguments, cwd=tmp_path):
        environment = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, *map(str, arguments)]
        output = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert output.returncode == 0, output.stdout + output.stderr
        return output.stdout

    python("-m", "build", "--wheel", "--no-isolation", source)
    zipfile.ZipFile(next(source.glob("dist/*.whl"))).extractall(site)
    assert python("-c", "import kpx_spacy; print(kpx_spacy.__file__)").startswith(str(site))
    python("-m", "kpx_spacy", "init", "project")
    variables = ["--vars.corpus", corpus, "--vars.model", tiny_model(), "--vars.lang", "en"]
    screen = python(
        "-m", "spacy", "project", "run", "demo", ".", *variables, cwd=tmp_path / "project"
    )

    assert "tuned path" in screen and "minimum count 1" in screen
    assert "red tape" in read_tsv(tmp_path / "project/results/phrases.tsv")["phrase"].tolist()
    assert (tmp_path / "project/results/report.html").exists()
    assert "2018 Trump" in (tmp_path / "project/assets/sotu.jsonl").read_text()


@pytest.fixture
def run_workflow(tmp_path, corpus, tiny_model, monkeypatch):
    """Runs the project's commands in this process, which spares each an interpreter's start."""

    def run_command(command, **_):
        arguments = shlex.split(command) if isinstance(command, str) else command
        assert arguments[1:3] == ["-m", "kpx_spacy"]
        assert CliRunner().invoke(app, arguments[3:], catch_exceptions=False).exit_code == 0

    def run(workflow):
        copy_template(tmp_path)
        variables = {
            "corpus": str(corpus),
            "model": tiny_model(),
            "lang": "en",
            "where": "topic=office",
        }
        project_run(tmp_path, workflow, overrides={f"vars.{k}": v for k, v in variables.items()})

    monkeypatch.setattr("weasel.cli.run.run_command", run_command)
    return run


def test_the_workflow_all(run_workflow, tmp_path):
    run_workflow("all")
    results = Results(tmp_path / "results")
    assert results.keyphrases.set_index("phrase").loc["red tape", ["f1", "f2"]].tolist() == [8, 0]
    assert "models/foreground" in results.run["models"]


def test_the_workflow_thesis(run_workflow, tmp_path):
    run_workflow("thesis")
    assert len(list(tmp_path.glob("results/thesis/*.tsv"))) == 19


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "project.yml").write_text("mine")
    with pytest.raises(KpxError, match="holds something else"):
        copy_template(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["project.yml"]
