"""Imports point down the layers of docs/architecture.md only."""

import ast
import subprocess
import sys
from pathlib import Path

import kpx_spacy

PACKAGE = Path(kpx_spacy.__file__).parent
BASE = ["settings", "errors", "arrays", "files", "wording", "__version__"]
# Each may import those named, whatever they may import, and the base modules.
LAYERS = {
    **dict.fromkeys([*BASE, "text", "measures", "compute", "store"], ""),
    "readers": "text compute store",
    "mlm": "text measures",
    "pipeline": "mlm",
    "chunker": "pipeline",
    "keyphrases": "pipeline readers",
    "idioms": "text",
    "tagger": "pipeline readers idioms",
    "corpus.tokens": "pipeline readers",
    "corpus.finetuning": "corpus.tokens",
    "corpus.counting": "corpus.tokens",
    "corpus.scoring": "corpus.counting tagger",
    "corpus.search": "corpus.counting",
    "corpus.columns": "corpus.counting",
    "corpus.job": "corpus.scoring corpus.columns",
    "corpus.intake": "corpus.job",
    "corpus.lists": "corpus.job keyphrases tagger",
    "corpus.slots": "corpus.job corpus.search",
    "corpus.run": "corpus.lists corpus.slots",
    "corpus.results": "corpus.slots",
    "report": "corpus.results idioms",
    "evaluation": "annotation",
    "annotation": "chunker keyphrases tagger report",
    "thesis": "corpus.intake corpus.lists",
    "api": "corpus.intake corpus.run report",
    "cli": "api thesis annotation evaluation corpus.finetuning",
    "__main__": "cli",
}
LOWEST_USER = {"torch": "mlm", "transformers": "mlm", "spacy": "pipeline", "duckdb": "compute"}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer_of(module):
    package, *parts = module.split(".")
    if package != "kpx_spacy":
        return LOWEST_USER.get(package)
    return ".".join(parts[:2]) if parts[0] == "corpus" else parts[0]


def reach(layer):
    return {layer, *BASE}.union(*map(reach, LAYERS[layer].split()))


def forbidden_imports(layer, imports):
    allowed = reach(layer) | {None}
    # These need spaCy's Docs and word lists, but no pipeline.
    if layer in ("text", "readers"):
        imports = [name for name in imports if layer_of(name) != "pipeline" or "kpx" in name]
    return [name for name in imports if layer_of(name) not in allowed]


def test_a_layer_imports_nothing_above_or_beside_it():
    faults = {
        (module, name)
        for path in PACKAGE.rglob("*.py")
        for module in [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)]
        if layer_of(module) not in ("__init__", "corpus.__init__")
        for name in forbidden_imports(layer_of(module), imported_modules(path))
    }
    assert not faults


def test_a_forbidden_import_is_noticed():
    forbidden = ["spacy.tokens", "kpx_spacy.corpus.job", "kpx_spacy.readers.html"]
    allowed = ["kpx_spacy.measures", "kpx_spacy.errors", "torch", "numpy"]
    assert forbidden_imports("mlm", forbidden + allowed) == forbidden


def test_every_public_name_loads():
    assert [getattr(kpx_spacy, name).__name__ for name in kpx_spacy.__all__] == kpx_spacy.__all__


def test_help_answers_without_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "kpx_spacy", "rank", "--help"]
    output = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in output.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "spacy", "pandas"}
