"""However a run is disturbed or spread, it ends in the tables of a plain one."""

import errno
import itertools
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy import KpxError, Results, rank_corpus
from kpx_spacy.corpus.scoring import devices, probing
from kpx_spacy.corpus.scoring.tasks import ScoringTask
from kpx_spacy.corpus.tokens import writing
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.mlm.evidence import end_words_layout, layout_probes
from kpx_spacy.mlm.probes import whole_windows
from kpx_spacy.text.words import Sentence
from tests.corpus.texts import FILLER, varied
from tests.local_ray import local_ray

TEXTS = varied("red tape", "cold feet", "at stake", times=10)
SHARD_CHARACTERS, TASK_PIECES = 3000, 300
needs_ray = pytest.mark.skipif(find_spec("ray") is None, reason="Ray is an extra")

KILLED_IN_A_WRITE = f"""
import itertools, json, os, sys
from kpx_spacy import rank_corpus
from kpx_spacy.corpus.scoring import devices
from kpx_spacy.corpus.tokens import writing
writing.SHARD_CHARACTERS, devices._TASK_PIECES["cpu"] = {SHARD_CHARACTERS}, {TASK_PIECES}
writes = itertools.count()
os.fsync = lambda _: next(writes) == 14 and os.kill(os.getpid(), 9)
rank_corpus(**json.loads(sys.argv[1]))
"""


@pytest.fixture(scope="module")
def settings(tiny_model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writing, "SHARD_CHARACTERS", SHARD_CHARACTERS)
        patch.setitem(devices._TASK_PIECES, "cpu", TASK_PIECES)
        model = {"model": str(tiny_model()), "precision": "fp32", "phraseness": "npmi"}
        yield {"corpus": TEXTS, "lang": "en", "lists": "phrases", "min_count": 3, **model}


@pytest.fixture(scope="module")
def plain(settings, tmp_path_factory):
    results = rank_corpus(out=tmp_path_factory.mktemp("plain"), **settings)
    assert len(results.run["shards"]) == 3
    return results


def table(results):
    return (results.out / "phrases.tsv").read_bytes()


def assert_agree(results, plain):
    """Another number of threads may add in another order."""
    pd.testing.assert_frame_equal(results.phrases, plain.phrases, atol=1e-5)


def test_after_kill_9(settings, plain, tmp_path):
    arguments = json.dumps({"out": str(tmp_path), **settings})
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_A_WRITE, arguments])
    assert killed.returncode == -signal.SIGKILL
    assert list(tmp_path.rglob("*.draft"))
    assert table(rank_corpus(out=tmp_path, **settings)) == table(plain)
    assert not list(tmp_path.rglob("*.draft"))


def test_after_a_full_disk_again_and_again(settings, plain, tmp_path, monkeypatch):
    rng, failures = random.Random(0), 0
    for attempt in itertools.count():
        writes = iter(range(rng.randrange(attempt + 3)))

        def fsync(_, writes=writes):
            if next(writes, None) is None:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(os, "fsync", fsync)
        try:
            results = rank_corpus(out=tmp_path, **settings)
            break
        except KpxError as error:
            failures += "disk ran full" in str(error)
    assert failures == attempt > 5
    assert table(results) == table(plain)


def cut(data):
    return data[: len(data) // 2]


def flip(data):
    return data[:40] + bytes([data[40] ^ 1]) + data[41:]


@pytest.mark.parametrize("damage", [cut, flip])
def test_damaged_files_are_made_again(settings, plain, tmp_path, caplog, damage):
    store = shutil.copytree(plain.out / "store", tmp_path / "store")
    patterns = ("tokens/*", "documents/*.parquet", "scores/*/00001/*")
    intact = {(path := min(store.glob(pattern))): path.read_bytes() for pattern in patterns}
    for path, data in intact.items():
        path.write_bytes(damage(data))
    assert table(rank_corpus(out=tmp_path, **settings)) == table(plain)
    assert caplog.text.count("is damaged") == 3
    assert all(path.read_bytes() == data for path, data in intact.items())


def test_a_damaged_manifest_costs_no_score_and_no_table(settings, plain, tmp_path):
    out = shutil.copytree(plain.out, tmp_path / "out")
    (out / "store/manifest.json").write_text('{"kpx_for')
    (out / "phrases.tsv").write_text("my notes")
    with pytest.raises(KpxError, match="damaged"):
        Results(out)
    assert rank_corpus(out=out, dry_run=True, **settings).models[0].windows == 0
    assert table(rank_corpus(out=out, **settings)) == table(plain)
    assert (out / "phrases-edited-1.tsv").read_text() == "my notes"


def test_two_processes_agree_with_one(settings, plain, tmp_path):
    engine = shared_engine(settings["model"], precision="fp32")
    before = engine.n_passes
    results = rank_corpus(out=tmp_path, device="cpu,cpu", **settings)
    assert engine.n_passes == before
    assert_agree(results, plain)
    assert not [p for p in psutil.Process().children() if "LokyProcess" in " ".join(p.cmdline())]


@needs_ray
def test_ray_agrees_although_a_worker_is_killed(settings, plain, tmp_path, monkeypatch):
    write, killed = probing.write_checked, []

    def kill_and_write(*arguments):
        if not killed:
            processes = psutil.Process(head).children(recursive=True)
            killed.extend(p for p in processes if p.name().startswith(("ray::Map", "ray::IDLE")))
            for process in killed:
                process.kill()
        write(*arguments)

    monkeypatch.setattr(probing, "write_checked", kill_and_write)
    with local_ray(n_cpus=1) as (address, head):
        results = rank_corpus(out=tmp_path, ray=address, **settings)
        with pytest.raises(KpxError, match="cluster has no GPU"):
            rank_corpus(out=tmp_path, ray=address, device="cuda", **settings)
    assert killed
    assert_agree(results, plain)


@needs_ray
def test_rays_actors_for_gpus_agree(settings, plain, tmp_path):
    # Ray's GPUs are only numbers, so `auto` finds the CPU where there is none.
    with local_ray(n_cpus=1, n_gpus=1) as (address, _):
        assert_agree(rank_corpus(out=tmp_path, ray=address, **settings), plain)


@needs_ray
def test_a_cluster_that_is_not_there(settings, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(KpxError, match="Cannot join a Ray cluster"):
            rank_corpus(out=tmp_path, ray=f"127.0.0.1:{deaf.getsockname()[1]}", **settings)


@given(st.lists(st.integers(3, 150), min_size=1, max_size=4), st.integers(1, 2000), st.randoms())
def test_tasks_score_like_the_whole_and_are_cut_alike_on_resuming(tiny_model, sizes, pieces, rng):
    engine = shared_engine(tiny_model(), precision="fp32")
    text = engine.aligner.align([Sentence((FILLER * 10)[:n], [True] * n) for n in sizes])
    starts = np.cumsum(sizes) - sizes + [rng.randrange(n - 2) for n in sizes]
    probes = whole_windows(layout_probes(end_words_layout(3), starts).ravel())
    parts = list(ScoringTask(text, probes).parts(pieces))
    scored = [ScoringTask.cut_from(text, part).run(engine).log_probs for part in parts]
    assert np.concatenate(scored) == pytest.approx(engine.log_probs(text, probes), abs=1e-4)
    left = [part.tolist() for part in parts if rng.random() < 0.5]
    again = ScoringTask(text, np.array(list(itertools.chain(*left)), dtype=np.int64)).parts(pieces)
    assert [part.tolist() for part in again] == left
