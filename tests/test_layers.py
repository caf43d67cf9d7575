"""Imports point down the list of layers only."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "kpx_spacy"
LAYERS = [
    {"arrays", "errors", "files", "template_files", "wording", "writing_systems"},
    {"measures"},
    {"mlm"},
    {"keyphrases"},
    {"pipeline"},
    {"corpus"},
    {"evaluation", "report", "thesis"},
    {"api"},
    {"cli"},
    {"__init__", "__main__"},
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer}
LOWEST_USER = {"torch": "mlm", "transformers": "mlm", "spacy": "pipeline", "duckdb": "corpus"}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")


@pytest.mark.parametrize("layer", sorted({path.stem for path in PACKAGE.glob("[a-z]*")} - {"py"}))
def test_a_layer_imports_nothing_above_it(layer):
    for path in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]:
        for top, *rest in imported_modules(path):
            needed = rest[0] if top == "kpx_spacy" and rest else LOWEST_USER.get(top, layer)
            assert HEIGHT[needed] <= HEIGHT[layer], f"{path} imports {top} {rest}"


def test_help_answers_without_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "kpx_spacy", "rank", "--help"]
    output = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in output.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "spacy", "pandas"}
