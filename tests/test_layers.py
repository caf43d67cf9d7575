"""Imports point down the layers of docs/architecture.md only."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import kpx_spacy

PACKAGE = Path(kpx_spacy.__file__).parent
LAYERS = {
    "kpx_spacy": """errors wording arrays writing_systems files template_files measures mlm
        keyphrases pipeline corpus evaluation report annotation thesis api cli __init__ __main__""",
    "kpx_spacy.corpus": """__init__ settings documents demo compute storage readers tokenising
        shards repeats stored_corpus counting scoring job lists intake run results training""",
}
LOWEST_USER = {"torch": "mlm", "transformers": "mlm", "spacy": "pipeline", "duckdb": "corpus"}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def upward_imports(package, module, imports):
    order = LAYERS[package].split()
    for name in imports:
        if package == "kpx_spacy" and name.split(".")[0] in LOWEST_USER:
            name = f"{package}.{LOWEST_USER[name.split('.')[0]]}"
        if name.startswith(f"{package}.") and name != "kpx_spacy.__version__":
            needed = name.removeprefix(f"{package}.").split(".")[0]
            if order.index(needed) > order.index(module):
                yield name


@pytest.mark.parametrize("package", LAYERS)
def test_a_layer_imports_nothing_above_it(package):
    folder = PACKAGE.parent / package.replace(".", "/")
    faults = {
        (str(path), name)
        for path in folder.rglob("*.py")
        for module in [path.relative_to(folder).parts[0].removesuffix(".py")]
        for name in upward_imports(package, module, imported_modules(path))
    }
    assert not faults


def test_an_upward_import_is_noticed():
    imports = ["spacy.tokens", "kpx_spacy.corpus.job", "kpx_spacy.measures", "torch", "numpy"]
    assert len(list(upward_imports("kpx_spacy", "mlm", imports))) == 2


def test_every_public_name_loads():
    assert [getattr(kpx_spacy, name).__name__ for name in kpx_spacy.__all__] == kpx_spacy.__all__


def test_help_answers_without_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "kpx_spacy", "rank", "--help"]
    output = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in output.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "spacy", "pandas"}
