import pytest
from typer.testing import CliRunner

from kpx_spacy import Results
from kpx_spacy.cli import app
from kpx_spacy.corpus.scoring import rehearsal
from kpx_spacy.corpus.scoring.tasks import Scored, ScoringTask
from kpx_spacy.mlm.engine import Engine, shared_engine
from tests.corpus.texts import varied

TEXTS = varied("red tape", "cold feet", times=60)


@pytest.mark.parametrize(("max_contexts", "tolerance"), [("all", 0), ("auto", 0.25)])
def test_it_counts_the_work_of_the_run(rank, tiny_model, monkeypatch, max_contexts, tolerance):
    monkeypatch.setattr("kpx_spacy.corpus.scoring.rounds.TOP_ROWS", 20)
    settings = {"phraseness": "npmi", "min_count": 3, "max_contexts": max_contexts}
    [work] = rank(TEXTS, dry_run=True, **settings).models
    engine, rows = shared_engine(tiny_model(), precision="fp32"), []

    def in_batches(row_bounds, run):
        rows.extend(row_bounds[1:] - row_bounds[:-1])
        return Engine.in_batches(engine, row_bounds, run)

    monkeypatch.setattr(engine, "in_batches", in_batches)
    rank(TEXTS, **settings)
    assert (work.windows, work.pieces) == pytest.approx((len(rows), sum(rows)), rel=tolerance)


@pytest.mark.parametrize("waiting", [1, 2])
def test_the_time_follows_the_measured_pace(rank, monkeypatch, waiting):
    """A task that shares its device reports the time that it waited too."""
    clock = [0.0]

    def run(task, engine):
        clock[0] += (seconds := task.pieces().sum() / 100)
        return Scored(None, waiting * seconds)

    monkeypatch.setattr(ScoringTask, "run", run)
    monkeypatch.setattr(rehearsal.time, "perf_counter", lambda: clock[0])
    estimate = rank(TEXTS, dry_run=True, phraseness="npmi")
    assert estimate.seconds == pytest.approx(estimate.models[0].pieces / 100)


def test_it_leaves_results_and_scores_as_they_were(rank, tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = rank(TEXTS, tmp_path, min_count=20).phrases, files()
    assert rank(TEXTS, tmp_path, min_count=20, dry_run=True).models[0].windows == 0
    assert rank(TEXTS, tmp_path, min_count=3, phraseness="ideal", dry_run=True).models[0].windows
    assert Results(tmp_path).phrases.equals(before[0])
    assert files() == before[1]


def test_the_command_prints_the_estimate(tiny_model, tmp_path):
    (corpus := tmp_path / "a.txt").write_text(" ".join(TEXTS[:9]))
    arguments = ["rank", corpus, "--out", tmp_path / "out", "--lang", "en", "--model", tiny_model()]
    screen = CliRunner().invoke(app, [*map(str, arguments), "--dry-run"]).stdout
    assert "windows to score" in screen
    assert "Estimated time: " in screen
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["store"]
