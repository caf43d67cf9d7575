import os
import subprocess
import sys
from contextlib import closing
from unittest.mock import Mock, call

import psutil
import pytest

from kpx_spacy import KpxError
from kpx_spacy.compute import workers
from kpx_spacy.settings import RankSettings

UNGUARDED_SCRIPT = """
import os, sys
from kpx_spacy.compute import workers
print("started", flush=True)
workers._SECONDS_ALONE, workers._count_cores = 0, lambda: 2
tasks = ((n, n) for n in range(40))
results = workers.on_cores(lambda _: lambda n: (n * n, os.getpid()), tasks, at_most=2)
for note, (square, pid) in results:
    assert square == note * note
    if note == 30:
        print(pid, flush=True)
        sys.stdin.read()
"""


def test_a_script_needs_no_main_guard_and_its_workers_die_with_it(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], text=True, **pipes) as script:
        assert script.stdout.readline() == "started\n"
        assert psutil.Process(int(script.stdout.readline())).ppid() == script.pid
        script.kill()
        # The pipe closes when the last worker has gone.
        assert script.communicate(timeout=60)[0] == ""


def test_on_windows_a_worker_waits_on_its_parents_handle(monkeypatch):
    calls = Mock()
    monkeypatch.setattr(workers, "sys", Mock(platform="win32"))
    monkeypatch.setattr(workers, "os", calls.os)
    monkeypatch.setattr(workers.multiprocessing, "parent_process", lambda: calls.parent)
    workers._end_with(1)
    assert calls.mock_calls == [call.parent.join(), call.os._exit(1)]


@pytest.mark.parametrize(("python", "advice"), [((3, 14), "pip install"), ((3, 15), "no build")])
def test_without_ray_the_message_says_what_helps(rank, monkeypatch, python, advice):
    monkeypatch.setattr("kpx_spacy.compute.cluster.find_spec", lambda _: None)
    monkeypatch.setattr("kpx_spacy.compute.cluster.sys", Mock(version_info=python))
    with pytest.raises(KpxError, match=advice):
        rank(["red tape"], ray="auto")


def test_a_short_job_starts_no_process(monkeypatch):
    monkeypatch.setattr(workers, "Processes", None)
    tasks = [(n, n) for n in range(100)]
    assert list(workers.on_cores(lambda _: abs, tasks, at_most=8)) == tasks


def test_reading_stays_a_few_tasks_ahead():
    read = []
    tasks = (read.append(n) or (n, -n) for n in range(200))
    with closing(workers.Processes(lambda _: abs, 2, threads=1)) as processes:
        for number, (note, result) in enumerate(processes.map(tasks)):
            assert number == note == result >= len(read) - 7
    assert number == 199


def test_a_worker_that_dies_is_reported():
    processes = workers.Processes(lambda _: os._exit, 2, threads=1)
    with closing(processes), pytest.raises(KpxError, match=r"worker process died.*resumes"):
        list(processes.map([("note", 1)]))


def test_device_processes_count_towards_the_memory():
    assert RankSettings(memory="1.5 GiB").memory_bytes == 3 * 2**29
    assert RankSettings(memory="4000mb", device=["cpu", "cpu"]).memory_bytes == 2_600_000_000


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"memory": "4"}, "such as 4GB"),
        ({"memory": "200MB"}, "at least 1GB"),
        ({"device": "cpu,"}, "Unknown device ''"),
        ({"device": "cpu,cuda:99"}, "no device 'cuda:99'"),
        ({"ray": "local"}, "running cluster's HOST:PORT"),
        ({"ray": "auto", "device": "cuda:0,cuda:1"}, "device for Ray"),
    ],
)
def test_bad_resources_are_refused_before_any_work(rank, tmp_path, settings, message):
    with pytest.raises(KpxError, match=message):
        rank(["red tape"], tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()
