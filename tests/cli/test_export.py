import pandas as pd
import pytest
import srsly
from typer.testing import CliRunner

from kpx_spacy import KpxError, rank_corpus
from kpx_spacy.cli import app
from tests.corpus.texts import varied


def test_the_format_is_named_or_follows_the_suffix(tmp_path):
    settings = {"lang": "en", "phraseness": "count-pmi", "lists": ["phrases"]}
    best = rank_corpus(varied("red tape"), tmp_path, **settings).phrases["phrase"][:2].tolist()

    def export(name, *options):
        command = ["export", str(tmp_path), "--out", str(tmp_path / name), "--top", "2", *options]
        CliRunner().invoke(app, command, catch_exceptions=False)
        return tmp_path / name

    assert pd.read_excel(export("best.XLSX"))["phrase"].tolist() == best
    patterns = srsly.read_jsonl(export("best.txt", "--format", "span_ruler", "--lists", "phrases"))
    assert [pattern["id"] for pattern in patterns] == best
    with pytest.raises(KpxError, match="--format xlsx"):
        export("best.pdf")
    with pytest.raises(KpxError, match="made no patterns"):
        export("other.xlsx", "--lists", "patterns")
