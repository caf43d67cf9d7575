import gc
import threading
import weakref

import numpy as np
import pytest

from benchmarks.zipf_text import articles
from kpx_spacy import KpxError
from kpx_spacy.compute.budget import Budget, current_budget, in_threads, within
from kpx_spacy.corpus.tokens.shard import Shard
from tests.corpus.texts import varied

LISTS = ["phrases", "keyphrases", "patterns"]
COUNT_BASED = {"lists": LISTS, "phraseness": "count-npmi", "keyness": "llr", "model": None}


def test_tables_do_not_depend_on_shards_threads_or_the_budget(rank, squeeze, monkeypatch):
    texts, background = list(articles(8_000)), list(articles(3_000, seed=1))
    texts += [texts[0], f"{texts[1]} A new end."]

    def tables():
        results = rank(texts, background=background, min_count=2, **COUNT_BASED)
        assert all(method["rows"] > 50 for method in results.run["lists"].values())
        assert results.duplicates["kind"].tolist()[-2:] == ["whole", "near"]
        return [(results.out / f"{name}.tsv").read_bytes() for name in LISTS]

    roomy = tables()
    squeeze(rows=1_000, threads=3)
    monkeypatch.setattr("kpx_spacy.corpus.tokens.writing.SHARD_CHARACTERS", 15_000)
    monkeypatch.setattr("kpx_spacy.corpus.lists.saving._ROWS_AT_ONCE", 100)
    assert tables() == roomy


def test_count_based_measures_load_no_model(rank, monkeypatch):
    monkeypatch.delattr("kpx_spacy.corpus.job.Job.prober")
    results = rank(articles(3_000), min_count=2, **COUNT_BASED | {"keyness": "tf-idf"})
    assert not results.run["models"]
    assert results.run["lists"]["patterns"]["measure"] == "count-frames"
    patterns = results.patterns
    counts = patterns["attraction"] ** 0.5 * np.log2(patterns["distinct"])
    assert patterns["score"].to_numpy() == pytest.approx(counts * patterns["shape"])


def test_types_that_do_not_fit_are_refused_with_a_budget_that_holds_them(counted, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.counting.frequent._BYTES_PER_TYPE", 10**8)
    with pytest.raises(KpxError, match=r"at least 1\.1GB.*is 1GB\. Raise --memory.*--min-count"):
        counted(["red tape"], memory="1GB")
    assert list(counted(["red tape"], memory="1.3GB").index) == ["red tape"]


def test_a_background_too_large_for_katz_smoothing_is_refused(rank, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.lists.terms.ngram_method._BYTES_PER_KATZ_ROW", 10**9)
    with pytest.raises(KpxError, match=r"Raise --memory, or .*ngram-add-delta"):
        rank(
            varied("red tape"), background=varied("cold feet"), lists="keyphrases", keyness="ngram"
        )


def test_a_small_budget_uses_fewer_threads(monkeypatch):
    monkeypatch.setattr("pyarrow.cpu_count", lambda: 16)
    assert [Budget(gigabytes * 10**9).threads for gigabytes in (1, 4, 64)] == [1, 4, 16]


def test_threads_work_at_once_in_the_callers_budget_and_do_not_run_ahead(squeeze):
    together, taken = threading.Barrier(3, timeout=60), []

    def work(number):
        together.wait()
        return number, current_budget().memory

    squeeze(threads=3)
    with within(Budget(5 * 10**9)):
        results = in_threads(work, (taken.append(n) or n for n in range(9)))
        for number, result in enumerate(results):
            assert result == (number, 5 * 10**9) and len(taken) <= number + 4
    assert len(taken) == 9


def test_the_top_of_a_list_is_read_across_its_parts(rank, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.lists.saving._ROWS_AT_ONCE", 7)
    results = rank(varied("red tape"), phraseness="count-pmi", min_count=1)
    assert results.phrases["rank"].tolist() == list(range(1, len(results.phrases) + 1))
    for top in (0, 7, 8, 10_000):
        assert results.table("phrases", top).equals(results.phrases[:top])
    last = results.phrases.iloc[-1]
    assert len(results.kwic(last["phrase"], rank=last["rank"])) == last["frequency"]


def test_a_folder_may_be_named_like_a_pattern(rank, tmp_path):
    results = rank(["red tape"], tmp_path / "it's [a]*" / "score=1", phraseness="count-pmi")
    assert results.phrases["phrase"].tolist() == ["red tape"]


def test_a_shard_is_freed_as_soon_as_the_next_is_read(rank, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.tokens.writing.SHARD_CHARACTERS", 5_000)
    alive, build, most = weakref.WeakSet(), Shard.__init__, []

    def watched(shard, *args, **kwargs):
        build(shard, *args, **kwargs)
        alive.add(shard)
        most.append(len(alive))

    monkeypatch.setattr(Shard, "__init__", watched)
    gc.disable()
    try:
        rank(articles(5_000), min_count=2, **COUNT_BASED | {"keyness": "tf-idf"})
    finally:
        gc.enable()
    assert len(most) > 100 and max(most) < 20
