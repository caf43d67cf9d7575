import csv
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.store.tsv import read_tsv, write_tsv

PHRASES = ['"so" called', 'a 5" disk', "don't #tag", "Größe 机器", "back\\slash", "a, b; c"]
TABLE = pd.DataFrame(
    {
        "rank": range(1, 7),
        "phrase": PHRASES,
        "score": [0.9999912, -1.5, 1e-9, np.nan, np.inf, 2],
        "N2": [1_559_716_979.0] * 5 + [np.nan],
        "is_name": [True, False] * 3,
    }
)


@pytest.fixture
def path(tmp_path):
    write_tsv(TABLE, tmp_path / "phrases.tsv")
    return tmp_path / "phrases.tsv"


def test_pandas_reads_it_with_no_options(path):
    pd.testing.assert_frame_equal(pd.read_csv(path, sep="\t"), TABLE, check_exact=True)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_reads_it(path):
    script = """
        d <- read.delim(commandArgs(TRUE))
        writeLines(c(names(d), d$phrase, sapply(d, class), format(d$N2[1]), d$score[4:5]))"""
    command = [shutil.which("Rscript"), "-e", script.replace("\n", ";")[1:], path]
    printed = subprocess.check_output(command, env={"LANG": "C.UTF-8", "PATH": "/usr/bin:/bin"})
    kinds = ["integer", "character", "numeric", "integer", "logical"]
    assert printed.decode().splitlines() == [*TABLE, *PHRASES, *kinds, "1559716979", "NA", "Inf"]


@given(st.lists(st.text("'=+-@\" aN0", min_size=1) | st.sampled_from(["NA", "null"]), min_size=1))
def test_text_comes_back_intact_and_is_never_a_formula(tmp_path_factory, phrases):
    path = tmp_path_factory.mktemp("tsv") / "phrases.tsv"
    write_tsv(pd.DataFrame({"rank": 1, "phrase": phrases, "parts": phrases}), path)
    assert read_tsv(path)["phrase"].tolist() == read_tsv(path)["parts"].tolist() == phrases
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not any(cell[0] in "=+-@" for row in csv.reader(file, "excel-tab") for cell in row)


@given(st.lists(st.tuples(st.floats(), st.text('a\t\n" ', min_size=1), st.none() | st.just(7))))
def test_cells_are_those_of_pandas(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("tsv") / "phrases.tsv"
    table = pd.DataFrame(rows, columns=["score", "phrase", "f2"])
    table = table.astype({"score": float, "f2": "Int64"})
    write_tsv(table, path)
    expected = table.to_csv(
        sep="\t",
        index=False,
        lineterminator="\n",
        float_format=lambda value: f"{value:.0f}" if 1e7 <= abs(value) < 1e15 else f"{value:.7g}",
    )
    assert path.read_bytes() == expected.encode("utf-8-sig")
