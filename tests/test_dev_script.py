"""scripts/dev.py, with no download: the installation is recorded instead of run."""

import sys
from pathlib import Path

import pytest

from scripts import dev


@pytest.fixture
def commands(tmp_path, monkeypatch):
    def run(python, module, *arguments):
        ran.append(module)
        if module == "venv":
            really_run(python, module, "--without-pip", *arguments)

    ran, really_run, venv = [], dev.run, tmp_path / "env"
    monkeypatch.setattr(dev, "VENV_PYTHON", venv / dev.VENV_PYTHON.relative_to(dev.VENV))
    monkeypatch.setattr(dev, "VENV", venv)
    monkeypatch.setattr(dev, "INSTALLED", venv / ".installed")
    monkeypatch.setattr(dev, "run", run)
    monkeypatch.delenv("PYTHON", raising=False)
    return ran


def test_it_installs_once(commands):
    dev.main("demo")
    dev.main("demo")
    assert commands == ["venv", "ensurepip", "pip", "spacy", "spacy"]


def test_only_its_own_outdated_environment_is_replaced(commands):
    dev.VENV.mkdir()
    (dev.VENV / "notes.txt").touch()
    with pytest.raises(SystemExit, match="holds no recent Python"):
        dev.main("install")
    assert (dev.VENV / "notes.txt").exists()
    dev.INSTALLED.touch()
    dev.main("install")
    assert dev.new_enough([dev.VENV_PYTHON])


def test_without_the_preferred_python_another_will_do(commands, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Path(dev.find_python()).samefile(sys.executable)
    monkeypatch.setattr(dev, "OLDEST", (4, 0))
    with pytest.raises(SystemExit, match=r"no Python 4\.0 or later"):
        dev.find_python()
