"""docs/tutorial.md, step by step, with the figures that it gives."""

import shlex
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from kpx_spacy import Results
from kpx_spacy.cli import app
from tests.report.serving import served
from tests.test_docs import blocks

PAGE, PHRASE = "docs/tutorial.md", "pay their fair share"
# It saves most of the model's work, and changes no count that the tutorial gives.
QUICK = ["--max-contexts", "1", "--lists", "phrases,keyphrases"]

pytestmark = pytest.mark.pretrained


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """After all commands but the server's, whose output is in COMMAND.txt."""
    with chdir(tmp_path_factory.mktemp("tutorial")):
        for line in blocks(PAGE, "sh"):
            _, command, *arguments = shlex.split(line)
            if command == "explore":
                Path(*arguments, "decisions.tsv").write_text(*blocks(PAGE, "tsv"))
                continue
            screen = CliRunner().invoke(app, [command, *QUICK * (command == "rank"), *arguments])
            assert screen.exit_code == 0, screen.output
            Path(f"{command}.txt").write_text(screen.stdout, encoding="utf-8")
        return Path.cwd()


def test_the_commands_give_the_finding_and_the_glossary(folder):
    rows = Results(folder / "results").phrases.set_index("phrase")
    assert rows.loc[PHRASE, ["frequency", "documents"]].tolist() == [11, 5]
    assert rows.loc["Thank you very much", ["frequency", "distinct"]].tolist() == [39, 10]
    lines = pd.read_csv(folder / "kwic.txt", sep="\t", header=None)
    assert lines[0].str.split().str[1].value_counts().to_dict() == {"Biden": 9, "Trump": 2}
    assert pd.read_csv(folder / "table.txt", sep="\t")["frequency"].sum() == 11
    (entry,) = pd.read_excel(folder / "glossary.xlsx").to_dict("records")
    assert entry["note"] == "Of allies, or of the wealthy" and PHRASE in entry["example"]
    assert Results(folder / "biden").keyphrases["phrase"][0] == "folks"


@pytest.mark.parametrize("browser", ["chromium"], indirect=True, scope="package")
def test_the_clicks_give_the_figure(page, folder):
    with served(folder / "results") as link:
        page.open(link).click("#tab-phrases")
        page.fill("#phrases [name=q]", PHRASE)
        page.click("#detail [name=figure]")
        figure = page.settled().download("[name=svg]").decode()
    assert all(f">{text}<" in figure for text in (PHRASE, "year", "2024"))
