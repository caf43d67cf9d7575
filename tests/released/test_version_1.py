"""What users stored with a release opens whole."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import spacy
from spacy.tokens import DocBin

from kpx_spacy import Results, export, rank_corpus
from kpx_spacy.mlm.engine import Engine
from tests.released.write_fixture import CORPUS, SETTINGS, TEXTS, doc_values, store_values


@pytest.fixture
def values(tmp_path, monkeypatch):
    """The expected values, with the stored files in the working folder."""
    shutil.unpack_archive(Path(__file__).with_name("version-1.tar.xz"), tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("values.json").read_bytes())


def by_place(rows):
    return {str(row[:-1]): row[-1] for row in rows}


def test_a_store_opens_with_its_tables_and_lines(values):
    assert store_values("results") == values["store"]
    assert all(len(values["store"][name]["data"]) for name in ("phrases", "keyphrases", "patterns"))
    export(Results("results"), "lists.xlsx")
    assert Path("lists.xlsx").stat().st_size


def test_its_folder_takes_a_new_run_which_reuses_the_scores(values, monkeypatch):
    monkeypatch.delattr(Engine, "log_probs")
    results = rank_corpus(CORPUS, "results", lists="phrases,keyphrases,patterns", **SETTINGS)
    stored = pd.DataFrame(**values["store"]["patterns"])
    pd.testing.assert_frame_equal(results.patterns[stored.columns], stored, check_dtype=False)
    assert len(results.kwic("red tape")) == 6
    assert not list(Path("results").glob("*-edited-*"))


def test_docs_open_with_their_values(values):
    from kpx_spacy.pipeline.extensions import add_score_extensions

    for key in ("Span", "Bio", "Attention"):
        add_score_extensions(f"{key}_confidence")
    docs = DocBin(store_user_data=True).from_disk("docs.spacy").get_docs(spacy.blank("en").vocab)
    assert list(map(doc_values, docs)) == values["docs"]


def test_a_pipeline_gives_the_same_values(values):
    shutil.rmtree("model")
    for doc, expected in zip(spacy.load("pipeline").pipe(TEXTS), values["docs"], strict=True):
        for name, rows in doc_values(doc).items():
            assert rows
            if name != "pieces":
                assert by_place(rows) == pytest.approx(by_place(expected[name]), abs=1e-4), name
