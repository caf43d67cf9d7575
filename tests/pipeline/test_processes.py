"""What has to work in another process. Starting one is slow, so the tests share it."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from spacy.cli.package import package
from spacy.tokens import DocBin

from tests.pipeline.results import TEXTS, assert_same

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("processes")


@pytest.fixture(scope="module")
def installed(nlp, folder):
    """The unpacked wheel of the pipeline, as `spacy package` lays it out."""
    nlp.to_disk(folder / "saved")
    package(folder / "saved", folder, name="tiny", version="1.0", create_sdist=False, silent=True)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--skip-dependency-check"]
    subprocess.run(build, cwd=folder / "en_tiny-1.0", check=True, capture_output=True)
    [wheel] = folder.glob("en_tiny-1.0/dist/*.whl")
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return folder / "site"


@pytest.fixture(scope="module")
def report(nlp, folder, installed):
    (folder / "doc").write_bytes(nlp(TEXTS[0]).to_bytes())
    DocBin(store_user_data=True, docs=nlp.pipe(TEXTS)).to_disk(folder / "docs.spacy")
    subprocess.run(
        [sys.executable, "-m", "tests.pipeline.new_process", folder],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(installed), "OMP_NUM_THREADS": "2"},
        check=True,
        timeout=300,
    )
    return json.loads((folder / "report.json").read_text())


def test_the_package_requires_the_plugin(installed):
    [metadata] = installed.glob("*.dist-info/METADATA")
    assert "requires-dist: kpx_spacy" in metadata.read_text().lower().replace("kpx-", "kpx_")


@pytest.mark.parametrize("way", ["bytes", "docbin", "package", "fork", "forkserver", "spawn"])
def test_another_process_has_the_same_results(nlp, report, way):
    if way.startswith("fork") and sys.platform == "win32":
        pytest.skip("Windows cannot fork")
    texts = TEXTS[:1] if way == "bytes" else TEXTS
    for found, text in zip(report[way], texts, strict=True):
        assert_same(found, nlp(text))


def test_each_worker_computes_on_one_thread(report):
    assert set(report["threads"]) == {1}


def test_the_entry_point_imports_nothing_heavy(report):
    assert {name for name in report["imported"] if name.startswith("kpx_spacy.")} == {
        f"kpx_spacy.{name}"
        for name in (
            *("arrays", "errors", "mlm", "mlm.defaults"),
            *("pipeline", "pipeline.extensions", "pipeline.factory"),
            *("pipeline.records", "pipeline.span_groups"),
            *("chunker", "chunker.factory", "keyphrases", "keyphrases.factory"),
            *("tagger", "tagger.factory", "tagger.architectures"),
            *("tagger.keyphrase_architectures", "tagger.gaps"),
            *("tagger.idioms", "tagger.idioms.factory", "tagger.idioms.labels"),
        )
    }
    assert not {"duckdb", "wordfreq"} & set(report["imported"])
