import json
import re

import lxml.html
import numpy as np
import pytest

from kpx_spacy import Document, rank_corpus
from kpx_spacy.report.glossary import SCORES
from kpx_spacy.report.methods import without_folders
from kpx_spacy.report.page import write_report
from kpx_spacy.report.page.data import page_data as data_of
from kpx_spacy.report.page.lines import line_quotas
from tests.corpus.texts import varied

COUNTS = {"lang": "en", "phraseness": "count-pmi", "lists": ["phrases"]}


def page_data(results):
    return data_of(results, results.tables(), with_text=True)


def row_of(data, phrase):
    listed = data["lists"][0]
    row = next(c for c in listed["columns"] if c["name"] == "phrase")["values"].index(phrase)
    counts = [int(count or 0) for count in listed["spread"][row].split(",")]
    return np.reshape(listed["lines"]["corpus"]["rows"][row], (-1, 3)), counts


def test_the_same_results_give_the_same_bytes(results, tmp_path):
    write_report(results, tmp_path / "again.html")
    assert (tmp_path / "again.html").read_bytes() == (results.out / "report.html").read_bytes()


def test_the_methods_name_the_model_but_not_its_folder(results):
    page = (results.out / "report.html").read_text(encoding="utf-8")
    ((folder, model),) = results.run["models"].items()
    paragraph = lxml.html.fromstring(page).get_element_by_id("paragraph").text
    for fact in (model["revision"], "fp32", "seed 0", "5 documents", "1 duplicate document"):
        assert fact in paragraph
    assert folder.rpartition("/")[0] not in page


def test_no_path_from_reading_or_the_settings_is_given_away(tmp_path):
    folder = tmp_path / "secret name" / "texts"
    folder.mkdir(parents=True)
    (folder / "a.jsonl").write_text(json.dumps({"text": " ".join(varied("red tape"))}) + "\n{\n")
    (folder / "photo.png").write_bytes(b"\x89PNG\0")
    (stop_list := folder.parent / "stop.txt").write_text("rain boat\n")
    rank_corpus(folder, tmp_path / "out", skip_bad=True, stop_list=stop_list, **COUNTS)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert all(name in page for name in ("photo.png", "a.jsonl, line 2", "stop.txt"))
    assert "secret" not in page and tmp_path.name not in page


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (r"  C:\Users\Ann Lee\a.pdf: not text/HTML", "  a.pdf: not text/HTML"),
        (r"\\server\ann\a.txt", "a.txt"),
        ("../../home/ann/a.txt", "a.txt"),
        ("news/2001/a.txt#3 and / or https://example.org/a",) * 2,
    ],
)
def test_only_absolute_paths_lose_their_folders(message, shown):
    assert without_folders(message) == shown


def test_lines_are_sampled_evenly_across_shards_and_all_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.tokens.writing.SHARD_CHARACTERS", 6000)
    monkeypatch.setattr("kpx_spacy.report.page.lines._MOST_LINES_OF_A_ROW", 10)
    results = rank_corpus(varied("red tape", times=100), tmp_path, min_count=50, **COUNTS)
    assert len(results.corpus.files) > 1
    data = page_data(results)
    lines, counts = row_of(data, "red tape")
    data = data["excerpts"]["corpus"]
    assert {data["passages"][p][start : start + n] for p, start, n in lines} == {"red tape"}
    sources = [data["documents"][data["sources"][passage]] for passage in lines[:, 0]]
    assert sources == [str(number) for number in range(1, 100, 10)]
    assert sum(counts) == 100 and len(counts) == 40


def test_dispersion_follows_a_field_or_the_place_in_a_single_text(tmp_path):
    first, second = (" ".join(varied(phrase, times=20)) for phrase in ("red tape", "cold feet"))
    corpus = [Document("a", first, {"party": "Red"}), Document("b", second, {"party": "Blue"})]
    data = page_data(rank_corpus(corpus, tmp_path, dispersion_by="party", **COUNTS))
    assert data["sections"]["labels"] == ["Blue", "Red"]
    assert row_of(data, "red tape")[1] == [0, 20]
    data = page_data(rank_corpus([f"{first} {second}"], tmp_path, **COUNTS))
    assert row_of(data, "cold feet")[1] == [0] * 20 + [1] * 20


def test_a_large_corpus_gets_a_bounded_number_of_lines():
    (quota,) = line_quotas({"phrases": np.full(50_000, 10_000)}, n_words=10**9).values()
    assert quota.sum() <= 130_000 and quota.min() == 1 and quota[0] >= quota[200] >= 30


@pytest.mark.parametrize("name", ["keyphrases", "patterns"])
def test_the_formula_that_is_shown_gives_the_score(results, name):
    table, formula = results.table(name), SCORES[results.run["lists"][name]["measure"]]
    formula = re.sub(r"(√|log2 )(\w+)", r"\1(\2)", formula).replace("√", "sqrt").replace("×", "*")
    product = eval(formula, {"sqrt": np.sqrt, "log2": np.log2}, dict(table.items()))
    is_positive = (table.filter(["keyness", "topicality", "dependence"]) > 0).all(axis=1)
    assert is_positive.any()
    assert np.allclose(product[is_positive], table["score"][is_positive])


def test_a_shard_that_is_dropped_whole_and_rows_from_the_background(tmp_path, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.tokens.writing.SHARD_CHARACTERS", 300)
    text, background = (" ".join(varied(phrase, times=9)) for phrase in ("red tape", "cold feet"))
    settings = COUNTS | {"lists": ["keyphrases"], "keyness": "llr", "repeats": "drop"}
    results = rank_corpus([text, text], tmp_path, background=[background], **settings)
    assert [len(shard) > 0 for shard in results.corpus] == [True, False]
    data = page_data(results)
    assert len(row_of(data, "red tape")[0]) == len(results.kwic("red _", gap=1)) == 9
    assert len(row_of(data, "cold")[0]) == len(results.kwic("cold")) == 0


def test_key_phrases_have_their_lines_in_the_background(tmp_path, small_shards):
    corpus = varied("red tape", times=30) + varied("cold", times=1)
    background = varied("cold feet", times=20, seed=1) + varied("red tape", times=2, seed=2)
    settings = {"lists": ["keyphrases"], "keyness": "llr", "min_count": 3, "lang": "en"}
    results = rank_corpus(corpus, tmp_path, background=background, **settings)
    data, table = page_data(results), results.keyphrases
    assert {"cold", "feet", "red tape"} <= set(table["phrase"])
    passages = data["excerpts"]["background"]["passages"]
    rows = data["lists"][0]["lines"]["background"]["rows"]
    for phrase, f2, lines in zip(table["phrase"], table["f2"], rows, strict=True):
        shown = [passages[p][start : start + n] for p, start, n in np.reshape(lines, (-1, 3))]
        assert shown == [phrase] * f2
