"""What project.yml's commands receive, on each system."""

from pathlib import Path

import pytest
import typer.main
from spacy.cli import app as spacy_app
from weasel.util import load_project_config, split_command
from weasel.util.config import parse_config_overrides

from kpx_spacy.cli import app

CHECKOUT = Path(__file__).parents[2]


def parsed(line):
    _, _, program, *arguments = split_command(line)
    group = typer.main.get_command({"kpx_spacy": app, "spacy": spacy_app}[program])
    outer = group.make_context(program, arguments[:], resilient_parsing=True)
    if arguments[0] == "benchmark":
        return arguments
    inner = group.commands[arguments[0]].make_context("", outer.args, resilient_parsing=True)
    return inner.params, parse_config_overrides(inner.args)


def test_windows_gets_the_same_values(monkeypatch):
    variables = {"vars.corpus": "my texts", "vars.where": "party=Left Front", "vars.model": "a/b"}
    project = load_project_config(CHECKOUT, overrides=variables)
    lines = [line for command in project["commands"] for line in command["script"]]
    monkeypatch.setattr("weasel.util.commands.is_windows", False)
    expected = list(map(parsed, lines))
    assert expected[1][0]["corpus"] == Path("my texts")
    monkeypatch.setattr("weasel.util.commands.is_windows", True)
    assert list(map(parsed, lines)) == expected


@pytest.mark.parametrize("name", ["./2021.10", "./1e3", "./true"])
def test_the_documented_way_to_name_a_folder_like_a_number(name):
    project = load_project_config(
        CHECKOUT, overrides=parse_config_overrides(["--vars.corpus", name])
    )
    assert parsed(project["commands"][1]["script"][0])[0]["corpus"] == Path(name)
