"""One corpus, saved in every format and in every usual way, reads the same."""

import bz2
import gzip
import lzma
import subprocess
import sys

import pyarrow
import pyarrow.parquet
import pytest

from kpx_spacy.readers import CorpusReader
from tests.readers.saved_formats import BINARY_WRITERS, delimited, table_rows, text_formats

# Each document is a heading and paragraphs of one sentence.
CORPUS = [
    [
        "Kalte Füße",
        'Er bekam, wie er sagte, "kalte Füße"; die Größe des Cafés zählte für ihn am Ende nicht.',
        "R&D <b>costs</b> rose by 5 € (see above).",
    ],
    ["Déjà vu", "Le café était déjà froid quand elle est enfin arrivée à la gare de l’Est."],
]
ROWS, TEXT_FORMATS = table_rows(CORPUS), text_formats(CORPUS)


def sentences_in(path):
    def split(content):
        parts = content.split("\n\n") if isinstance(content, str) else map(str, content.sents)
        return [" ".join(part.split()) for part in parts]

    return [split(document.content) for document in CorpusReader(path)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_text_formats(save, name, encoding, line_end):
    for file, content in TEXT_FORMATS[name].items():
        path = save(f"mes données/{file}", content.replace("\n", line_end), encoding)
    assert sentences_in(path.parent) == CORPUS


@pytest.mark.parametrize("write", BINARY_WRITERS)
def test_binary_formats(tmp_path, write):
    write(CORPUS, tmp_path)
    assert sentences_in(tmp_path) == CORPUS


def test_workbook(save):
    assert sentences_in(save("c.xlsx", {"Corpus": [["A title"], [], *ROWS]})) == CORPUS


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pyarrow.compress(data, "zstd", asbytes=True),
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files(save, suffix):
    table = delimited(ROWS, ";").encode("cp1252")
    workbook = save("c.xlsx", {"Corpus": ROWS}).read_bytes()
    assert sentences_in(save(f"c.CSV.{suffix}", PACKERS[suffix](table))) == CORPUS
    assert sentences_in(save(f"c.xlsx.{suffix}", PACKERS[suffix](workbook))) == CORPUS


def test_plain_formats_load_no_heavy_library(save):
    path = save("c/a.csv", delimited(ROWS, ","))
    script = (
        "import sys; from kpx_spacy.readers import CorpusReader, frequency_lists\n"
        "list(CorpusReader(sys.argv[1]))\n"
        "print({'spacy', 'torch', 'lxml', 'pyarrow', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "set()\n"
