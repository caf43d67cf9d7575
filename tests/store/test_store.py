import json
from pathlib import Path

import pytest

from kpx_spacy import KpxError, Results
from kpx_spacy.mlm.engine import Engine, shared_engine
from kpx_spacy.store.output_folder import open_store
from tests.corpus.texts import varied

COUNTS = {"phraseness": "count-pmi", "min_count": 5}


@pytest.mark.parametrize("name", ["phrases.tsv", "report.html", "store/notes.txt"])
def test_files_that_we_did_not_write_are_never_overwritten(rank, tmp_path, name):
    theirs = tmp_path / "out" / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    with pytest.raises(KpxError, match=r"did not write|not ours"):
        rank(varied("red tape"), tmp_path / "out", **COUNTS)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_a_stray_file_in_the_store_stays(rank, tmp_path):
    rank(varied("red tape"), tmp_path, **COUNTS)
    strays = [tmp_path / "store" / folder / ".DS_Store" for folder in ("runs", "tokens")]
    for path in strays:
        path.touch()
    rank(varied("cold feet"), tmp_path, **COUNTS)
    assert all(map(Path.exists, strays))


def test_an_edited_table_is_kept_beside_the_new_one(rank, tmp_path):
    rank(varied("red tape"), tmp_path, **COUNTS)
    (tmp_path / "phrases.tsv").write_text("my notes")
    rank(varied("cold feet"), tmp_path, **COUNTS)
    rank(varied("cold feet"), tmp_path, **COUNTS)
    assert [path.read_text() for path in tmp_path.glob("*edited*")] == ["my notes"]
    assert "cold feet" in (tmp_path / "phrases.tsv").read_text(encoding="utf-8")


def test_a_list_that_a_run_does_not_make_is_kept_with_its_report(rank, tmp_path, caplog):
    for _ in range(2):
        rank(varied("red tape"), tmp_path, lists=["phrases", "keyphrases"], **COUNTS)
        before = [(tmp_path / name).read_bytes() for name in ("keyphrases.tsv", "report.html")]
        rank(varied("cold feet"), tmp_path, **COUNTS)
    assert [path.read_bytes() for path in sorted(tmp_path.glob("*-earlier-*"))] == before
    assert "is kept as keyphrases-earlier-1.tsv" in caplog.text
    # Nothing takes the old list for one of the new corpus.
    assert not (tmp_path / "keyphrases.tsv").exists()
    assert list(Results(tmp_path).tables()) == ["phrases"]
    assert Results(tmp_path).kwic("red tape").empty
    with pytest.raises(KpxError, match="made no keyphrases"):
        Results(tmp_path).table("keyphrases")


def test_a_run_that_replaces_every_list_leaves_nothing_of_the_old_corpus(rank, tmp_path):
    rank(varied("red tape"), tmp_path, **COUNTS)
    rank(varied("cold feet"), tmp_path, **COUNTS)
    assert {path.name for path in tmp_path.iterdir()} == {"phrases.tsv", "report.html", "store"}
    assert [len(list(tmp_path.glob(f"store/{name}/*"))) for name in ("tokens", "runs")] == [1, 1]


def test_the_thesis_tables_and_the_lists_share_a_folder(rank, tmp_path):
    rank(varied("red tape"), tmp_path, **COUNTS)
    with open_store(tmp_path, ["table-5.3.tsv"]) as store:
        store.write_outputs(["table-5.3.tsv"], {"table-5.3.tsv": Path.touch})
    assert len(Results(tmp_path).kwic("red tape")) == 6
    rank(varied("cold feet"), tmp_path, **COUNTS)
    assert {path.name for path in tmp_path.glob("*.tsv")} == {"phrases.tsv", "table-5.3.tsv"}


def test_a_failed_run_leaves_the_previous_results(rank, tmp_path):
    before = rank(varied("red tape"), tmp_path, **COUNTS).phrases
    with pytest.raises(KpxError):
        rank(["too small"], tmp_path, **COUNTS)
    results = Results(tmp_path)
    assert results.phrases.equals(before)
    assert len(results.kwic("red tape")) == 6


def test_an_interrupted_run_resumes(rank, tiny_model, tmp_path, monkeypatch):
    texts, settings = varied("red tape", times=12), {"phraseness": "npmi", "min_count": 5}
    engine = shared_engine(tiny_model(), precision="fp32")
    monkeypatch.setattr("kpx_spacy.corpus.scoring.devices._TASK_PIECES", {"cpu": 100})
    start = engine.n_passes
    expected = rank(texts, **settings).phrases
    needed, start = engine.n_passes - start, engine.n_passes

    def interrupted(alignment, probes):
        if engine.n_passes - start > needed / 2:
            raise KeyboardInterrupt
        return Engine.log_probs(engine, alignment, probes)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(engine, "log_probs", interrupted)
        rank(texts, tmp_path / "out", **settings)
    with pytest.raises(KpxError, match="No run has finished"):
        Results(tmp_path / "out")
    resumed = rank(texts, tmp_path / "out", **settings).phrases
    assert engine.n_passes - start == needed
    assert resumed["score"].tolist() == expected["score"].tolist()


def test_two_runs_cannot_share_a_folder(rank, tmp_path):
    with open_store(tmp_path), pytest.raises(KpxError, match="Another run"):
        rank(varied("red tape"), tmp_path, **COUNTS)


def test_a_store_of_a_later_format_is_refused(rank, tmp_path):
    rank(varied("red tape"), tmp_path, **COUNTS)
    path = tmp_path / "store" / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"kpx_format": 99}))
    with pytest.raises(KpxError, match="Upgrade"):
        Results(tmp_path)


def test_any_folder_name_works(rank, tmp_path):
    results = rank(varied("red tape"), tmp_path / "résultats [2024] it's *", **COUNTS)
    assert "red tape" in results.phrases["phrase"].tolist()


def test_a_run_that_stops_at_its_report_leaves_the_previous_tables(rank, tmp_path, monkeypatch):
    def outputs():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    def interrupted(results, path):
        raise KeyboardInterrupt

    rank(varied("red tape"), tmp_path, lists=["phrases", "keyphrases"], **COUNTS)
    before = outputs()
    monkeypatch.setattr("kpx_spacy.api.write_report", interrupted)
    with pytest.raises(KeyboardInterrupt):
        rank(varied("cold feet"), tmp_path, **COUNTS)
    assert outputs() == before


def test_a_file_saved_during_the_run_is_kept(rank, tmp_path):
    def texts():
        (tmp_path / "phrases.tsv").write_text("mine")
        yield from varied("red tape")

    rank(texts(), tmp_path, **COUNTS)
    assert (tmp_path / "phrases-edited-1.tsv").read_text() == "mine"


@pytest.mark.parametrize("out", [".", "old", "results"])
def test_results_inside_the_corpus_are_no_part_of_it(rank, tmp_path, monkeypatch, out):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").mkdir()
    for name in ("a.txt", "old/b.txt"):
        (tmp_path / name).write_text(" ".join(varied("red tape")))
    for _ in range(3):
        assert rank(".", out, **COUNTS).corpus.documents["id"].tolist() == ["a.txt", "old/b.txt"]
        (tmp_path / out / "report.html").write_text("<p>My notes on the report.</p>")


def test_results_that_a_later_run_replaced_say_so(rank, tmp_path):
    earlier = rank(varied("red tape"), tmp_path, **COUNTS)
    rank(varied("cold feet"), tmp_path, **COUNTS)
    with pytest.raises(KpxError, match="later run has replaced"):
        earlier.kwic("red tape")
