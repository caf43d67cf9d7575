"""What a run says and writes before it ends."""

import logging
from types import SimpleNamespace

import pytest

from kpx_spacy import read_tsv
from kpx_spacy.corpus.lists.phrases import ranking
from kpx_spacy.corpus.scoring.forecast import Work, forecast
from kpx_spacy.corpus.scoring.tasks import Scored
from tests.corpus.texts import varied

TEXTS = varied("red tape", "cold feet")
SETTINGS = {"lists": ["phrases", "keyphrases"], "keyness": "tf-idf", "min_count": 4}


def interrupt(job):
    raise KeyboardInterrupt


def test_a_list_that_needs_no_model_is_written_first(rank, tmp_path, monkeypatch):
    out = tmp_path / "out"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ranking, "rank", interrupt)
        rank(TEXTS, out, **SETTINGS)
    early = (out / "keyphrases.tsv").read_bytes()
    assert "red tape" in read_tsv(out / "keyphrases.tsv")["phrase"].tolist()

    results = rank(TEXTS, out, **SETTINGS)
    assert (out / "keyphrases.tsv").read_bytes() == early
    assert list(results.run["lists"]) == ["phrases", "keyphrases"]
    assert sorted(path.name for path in out.glob("*.tsv")) == ["keyphrases.tsv", "phrases.tsv"]


def test_earlier_results_stay_whole_until_a_run_ends(rank, monkeypatch):
    out = rank(TEXTS, **SETTINGS).out
    before = {path: path.read_bytes() for path in out.glob("*.*")}
    monkeypatch.setattr(ranking, "rank", interrupt)
    with pytest.raises(KeyboardInterrupt):
        rank(varied("green tea"), out, **SETTINGS)
    assert {path: path.read_bytes() for path in out.glob("*.*")} == before


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, "Expect about"),
        ({"max_contexts": "all"}, "--dry-run"),
        ({"phraseness": "pmi"}, "--dry-run"),
    ],
)
def test_the_wait_is_named_before_any_list_is_made(rank, caplog, settings, said):
    with caplog.at_level(logging.INFO, "kpx_spacy"):
        rank(TEXTS, **SETTINGS | settings)
    assert caplog.text.index(said) < caplog.text.index("keyphrases.tsv is ready")


def test_the_forecast_is_the_work_at_the_pace_of_all_devices():
    class Prober:
        engine = None
        devices = SimpleNamespace(
            size=2,
            task_pieces=16_000,
            score=lambda _, tasks: [(note, Scored(None, 0.001)) for note, _ in tasks],
        )

    prober = Prober()
    work = [Work(prober, 100_000), Work(), Work(prober, 60_000)]
    assert forecast(work, 2_000_000).startswith("Expect about 90 s")
