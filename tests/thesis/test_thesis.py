import json
import math

import pandas as pd
import pytest
import spacy
from typer.testing import CliRunner

from kpx_spacy import KpxError
from kpx_spacy.cli import app
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.store.tsv import read_tsv
from kpx_spacy.thesis import thesis_tables
from tests import oracle
from tests.corpus.lists.terms.naive import finder

REPEATED = "You need to blow off some steam."
KEPT = [f"{REPEATED} {REPEATED} We blow off some time.", f"{REPEATED} " * 3 + "You Xqzv need."]
DROPPED = [KEPT[0], "The boat. " * 101, "boat " * 51]
BACKGROUND = ["We need to stop. You need some time."]


def run(models, corpus, out, **settings):
    return thesis_tables(corpus, out, lang="en", precision="fp32", **models | settings)


@pytest.fixture(scope="module")
def models(tiny_model):
    return {"model": str(tiny_model("bert")), "foreground_model": str(tiny_model("bert", 1))}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("thesis")


@pytest.fixture(scope="module")
def tables(models, out):
    return run(models, KEPT + DROPPED, out, background=BACKGROUND, rows=1000)


def row(table, phrase, ranking=""):
    (found,) = table[(table["phrase"] == phrase) & table["ranking"].str.endswith(ranking)].iloc
    return found


def test_every_table_is_written_with_the_thesis_filters(tables, out):
    assert {path.name for path in out.glob("*.tsv")} == {f"table-5.{n}.tsv" for n in range(3, 22)}
    for number, table in tables.items():
        assert len(read_tsv(out / f"table-{number}.tsv")) == len(table) > 0
    phrases = {number: set(table.get("phrase", [])) for number, table in tables.items()}
    assert "steam." in phrases["5.14"]
    assert "You Xqzv" in phrases["5.9"] - phrases["5.14"] - phrases["5.3"]
    assert not any("boat" in phrase for found in phrases.values() for phrase in found)
    assert row(tables["5.3"], "You need")[["frequency", "contexts"]].tolist() == [5, 5]
    assert row(tables["5.3"], "You need")["background_frequency"] == 1
    assert "off some time" in phrases["5.15"] - phrases["5.19"]


def test_scores_equal_the_naive_ones(tables, models):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    docs = [nlp.make_doc(sentence.text) for text in KEPT for sentence in nlp(text).sents]
    foreground, background = (finder(models[name], docs) for name in ("foreground_model", "model"))
    phrase = ("to", "blow", "off", "some")
    for number, words, ranking, settings in [
        ("5.14", 2, "left_to_right", {"direction": "left_to_right"}),
        ("5.15", 3, "both", {}),
        ("5.17", 3, "both", {"measure": "pkl"}),
        ("5.18", 4, "malus", {"subphrases": "malus"}),
        ("5.20", 4, "bonus", {"subphrases": "bonus"}),
    ]:
        expected = oracle.phraseness(foreground, phrase[:words], **settings)
        found = row(tables[number], " ".join(phrase[:words]), ranking)["score"]
        assert found == pytest.approx(expected, rel=1e-2, abs=0), number
    for number, kind in (("5.4", "ideal"), ("5.7", "simplified")):
        p, independent = oracle.dependent_and_independent(foreground, phrase[:3], kind)
        q, _ = oracle.dependent_and_independent(background, phrase[:3], kind)
        found = row(tables[number], "to blow off")[["informativeness", "phraseness"]]
        expected = [oracle.pkl(p, q), oracle.pkl(p, independent)]
        assert list(found) == pytest.approx(expected, rel=1e-2, abs=0)
    found = row(tables["5.12"], "steam", "informativeness")[["p_fg", "p_bg"]]
    expected = [oracle.mean_p(find(("steam",)), 0, [0]) for find in (foreground, background)]
    assert list(found) == pytest.approx(expected, rel=1e-3)
    found = row(tables["5.9"], "some steam")["phraseness"]
    assert found == pytest.approx(5 / 43 * math.log2(43 / 6))


def test_no_window_is_scored_twice(tables, models, out):
    for folder in (out / "store" / "scores").iterdir():
        stored = pd.concat(map(pd.read_parquet, folder.rglob("*.parquet")))
        assert not stored.duplicated(["sentence", "probe"]).any()
    engines = [shared_engine(model, precision="fp32") for model in models.values()]
    before = [engine.n_passes for engine in engines]
    again = run(models, KEPT + DROPPED, out, background=BACKGROUND, rows=1000)
    assert [engine.n_passes for engine in engines] == before
    assert all(again[number].equals(tables[number]) for number in tables)


def test_the_command_samples_across_shards_without_a_background(models, tmp_path, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.tokens.writing.SHARD_CHARACTERS", 1)
    corpus = tmp_path / "corpus.jsonl"
    texts = [f"You need {word}." for word in ("steam", "time", "rain")]
    corpus.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    arguments = [str(corpus), "--out", str(tmp_path / "out"), "--lang", "en", "--background", ""]
    arguments += ["--model", models["model"], "--foreground-model", models["foreground_model"]]
    arguments += ["--sample", "2", "--ideal-sample", "1"]
    result = CliRunner().invoke(app, ["thesis", *arguments], catch_exceptions=False)
    assert "5.21" in result.output.partition("too small to give rows for")[2]
    ideal, simplified, original = (
        row(read_tsv(tmp_path / "out" / f"table-5.{n}.tsv"), "You need") for n in (3, 6, 9)
    )
    assert (ideal["frequency"], simplified["frequency"]) == (1, 2)
    assert original["score"] == pytest.approx(2 / 6 * math.log2(3))
    assert math.isnan(original["informativeness"])


def test_long_documents_are_cut_if_there_are_no_others(models, tmp_path):
    tables = run(models, ["You need. " * 150], tmp_path)
    assert row(tables["5.6"], "You need")["frequency"] == 100


def test_mistakes_are_named_and_other_files_are_safe(models, tmp_path):
    with pytest.raises(KpxError, match="over 50 pieces"):
        run(models, ["boat " * 51], tmp_path)
    with pytest.raises(KpxError, match="sample must be at least 1"):
        run(models, KEPT, tmp_path, sample=0)
    with pytest.raises(KpxError, match="min_count is not a setting"):
        run(models, KEPT, tmp_path, min_count=3)
    (tmp_path / "table-5.3.tsv").write_text("mine")
    with pytest.raises(KpxError, match="We did not write"):
        run(models, KEPT, tmp_path)
    assert (tmp_path / "table-5.3.tsv").read_text() == "mine"
