import os
import sys
import tempfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from kpx_spacy import KpxError
from kpx_spacy.cli import app
from kpx_spacy.store.output_folder import open_store


@pytest.mark.parametrize(
    "command",
    [
        "rank a.txt --out a.txt/out",
        "thesis a.txt --foreground-model . --out a.txt/out",
        "export results --out a.txt/out.xlsx",
        "annotate a.txt --out a.txt/out.html",
        "finetune a.txt --lang en --model MODEL --out a.txt/out",
        "convert a.txt --out a.txt/out.spacy",
        "silver a.txt --phrases results/phrases.tsv --out a.txt/out.spacy",
        "init a.txt/out",
        "demo-corpus a.txt/out.jsonl --since 2020 --until 2020",
    ],
)
def test_each_command_names_the_output(command, rank, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("We cut red tape.")
    if "results" in command:
        rank("a.txt", "results", phraseness="count-pmi")
    arguments = [tiny_model() if word == "MODEL" else word for word in command.split()]
    with pytest.raises(KpxError, match=r"Cannot write to \S*out.*a\.txt is no folder"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_read_only_folder():
    user = os.geteuid()
    with tempfile.TemporaryDirectory() as out:
        Path(out).chmod(0o555)
        os.seteuid(user or 65534)  # Modes do not bind root.
        try:
            with pytest.raises(KpxError) as error, open_store(Path(out)):
                pass
        finally:
            os.seteuid(user)
    assert str(error.value) == f"Cannot write to {out}: Permission denied. Name another folder."
