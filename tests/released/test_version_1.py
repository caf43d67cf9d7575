"""What users stored with a release opens whole."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import spacy
from spacy.tokens import DocBin

from kpx_spacy import Results, export, rank_corpus
from kpx_spacy.report.explore.app import make_app
from kpx_spacy.report.page import write_report
from tests.released.write_fixture import CORPUS, SETTINGS, TEXTS, doc_values, store_values

LINK = "http://127.0.0.1:8737/?token=token"


@pytest.fixture
def values(tmp_path, monkeypatch):
    """The expected values, with the stored files in the working folder."""
    shutil.unpack_archive(Path(__file__).with_name("version-1.tar.xz"), tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("values.json").read_bytes())


def n_scores(files):
    return sum(len(pd.read_parquet(file)) for file in files)


def by_place(rows):
    return {str(row[:-1]): row[-1] for row in rows}


def test_a_store_opens_with_its_tables_and_lines(values):
    assert store_values("results") == values["store"]
    assert all(len(values["store"][name]["data"]) for name in ("phrases", "keyphrases", "patterns"))
    export(Results("results"), "lists.xlsx")
    assert Path("lists.xlsx").stat().st_size


def test_a_store_gives_a_page_and_is_served(values):
    results = Results("results")
    write_report(results, Path("again.html"))
    assert "were ranked by" in Path("again.html").read_text(encoding="utf-8")
    assert b"red tape" in make_app(results.out, "token").test_client().get(LINK).data


def test_its_patterns_have_slots(values):
    results = Results("results")
    row = results.patterns.iloc[0]
    [slot] = results.slots(row["phrase"])
    assert slot.fillers["frequency"].sum() == row["frequency"]
    assert (slot.fillers["surprise"] > 0).all()


def test_its_folder_takes_a_new_run_which_reuses_the_scores(values):
    earlier = set(Path("results/store/scores").rglob("*.parquet"))
    rank_corpus(CORPUS, "fresh", lists="patterns", **SETTINGS)
    results = rank_corpus(CORPUS, "results", lists="patterns", **SETTINGS)
    added = set(Path("results/store/scores").rglob("*.parquet")) - earlier
    assert n_scores(added) < n_scores(Path("fresh/store/scores").rglob("*.parquet")) / 2
    results = rank_corpus(CORPUS, "results", lists="phrases,keyphrases,patterns", **SETTINGS)
    stored = pd.DataFrame(**values["store"]["patterns"])
    both = stored.merge(results.patterns, on="phrase")
    assert len(both) > 2
    assert both["first_cond_x"].tolist() == pytest.approx(both["first_cond_y"].tolist())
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
