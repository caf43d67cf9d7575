import bz2
import gzip
import io
import json
import lzma
import zipfile
import zlib

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy
import srsly
import xlsxwriter
from spacy.tokens import DocBin

from kpx_spacy import KpxError
from kpx_spacy.readers import CorpusReader, unpacking
from tests.readers.saved_formats import epub, odt, pdf, zipped

SAME_AGAIN = b"red tape " * 200_000
GOOD_LINE = '{"text": "Cut the red tape."}\n'


def parquet(texts):
    pq.write_table(pa.table({"text": texts}), buffer := io.BytesIO(), compression="zstd")
    return buffer.getvalue()


def tei(body, entities=""):
    return f"<!DOCTYPE TEI [{entities}]><TEI><text><body>{body}</body></text></TEI>"


@pytest.fixture
def low_floor(monkeypatch):
    monkeypatch.setattr(unpacking, "ALWAYS_UNPACKED", 100_000)


PACKED = {
    "a.txt.gz": gzip.compress,
    "a.txt.bz2": bz2.compress,
    "a.txt.xz": lzma.compress,
    "a.txt.zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "a.zip": lambda data: zipped({"a.txt": data}),
    "inner.zip": lambda data: zipped({"a.txt.gz": gzip.compress(data)}),
    "a.parquet": lambda data: parquet([data.decode()]),
}
TOO_PACKED = PACKED | {
    "many.zip": lambda data: zipped({f"{n}.txt": b"a" * 99_000 for n in range(20)}),
    "rows.parquet": lambda data: parquet([data[:1000].decode()] * 5000),
    "a.docx": lambda data: zipped({"word/document.xml": data}),
    "a.xlsx": lambda data: zipped({"xl/sharedStrings.xml": data}),
    "a.odt": lambda data: odt(data.decode()),
    "a.epub": lambda data: epub([data.decode()]),
    "a.pdf": lambda data: pdf([[(700, 10, data.decode())]]),
    "a.spacy": zlib.compress,
}


@pytest.mark.parametrize("name", TOO_PACKED)
def test_data_that_unpacks_too_far_is_refused_or_skipped(save, low_floor, name):
    folder = save(f"corpus/{name}", TOO_PACKED[name](SAME_AGAIN)).parent
    save("corpus/good.txt", "Cut the red tape.")
    with pytest.raises(KpxError, match=f"{name}.*more than 200 times"):
        list(CorpusReader(folder))
    assert list(CorpusReader(folder, skip_bad=True))[-1 if name < "g" else 0].id == "good.txt"


@pytest.mark.parametrize("name", PACKED)
def test_ordinary_text_unpacks_whatever_its_size(texts, low_floor, name):
    text = " ".join(map(str, np.random.default_rng(0).zipf(1.5, 100_000)))
    assert texts(name, PACKED[name](text.encode())) == [text]


def test_an_archive_that_python_would_unpack_without_bound(read):
    with pytest.raises(KpxError, match="unpack it first"):
        read("a.zip", zipped({"a.txt": "red tape"}, zipfile.ZIP_BZIP2))


def test_an_office_file_that_understates_its_size(read):
    data = zipped({"word/document.xml": SAME_AGAIN})
    with pytest.raises(KpxError, match="damaged"):
        read("a.docx", data.replace(len(SAME_AGAIN).to_bytes(4, "little"), b"\x09\0\0\0"))


def test_a_stray_cell_far_out_in_a_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet().write(1_000_000, 16_000, "x")
    with pytest.raises(KpxError, match="20,000,000 cells"):
        list(CorpusReader(tmp_path / "a.xlsx"))


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
ALIASES = "".join(f"k{n + 1}: &k{n + 1} {{a: *k{n}, b: *k{n}}}\n" for n in range(40))
NESTED = {
    "deep.xml": (tei("<div>" * 300 + "deep" + "</div>" * 300), "depth"),
    "laughs.xml": (tei("<p>&e9;</p>", LAUGHS), "amplification"),
    "wide.xml": (tei(f"<p>{'&e;' * 50_000}</p>", f'<!ENTITY e "{"ha" * 50_000}">'), "amplific"),
    "deep.html": ("<div>" * 3000 + "deep", "depth"),
    "deep.json": ("[" * 100_000, "nested too deeply"),
    "deep.jsonl": (GOOD_LINE + '{"a":' * 100_000, "line 2: nested too deeply"),
    "deep.md": (f"---\na: {'[' * 600}{']' * 600}\n---\nText.", "nested too deeply"),
    "aliases.md": (f"---\nk0: &k0 ha\n{ALIASES}---\nText.", "aliases"),
}


@pytest.mark.parametrize("name", NESTED)
def test_nesting_and_entities_have_limits(read, name):
    content, message = NESTED[name]
    with pytest.raises(KpxError, match=message):
        read(name, content)


def test_nesting_within_the_limits_loses_nothing(texts):
    assert texts("a.xml", tei("<div>" * 250 + "<p>deep</p>" + "</div>" * 250)) == ["deep"]
    assert texts("a.html", "<div>" * 2000 + "deep") == ["deep"]
    assert texts("a.md", ">" * 50 + " deep") == ["deep"]


def test_a_number_of_any_length_is_a_field(read):
    [document], _ = read("a.jsonl", f'{{"text": "Red tape.", "n": {"7" * 5000}}}')
    assert document.meta == {"n": "7" * 5000}


def test_standard_input_and_cells_have_the_size_limit(read, monkeypatch):
    monkeypatch.setattr("kpx_spacy.readers.source.MAX_RECORD_SIZE", 1000)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"a\n" * 1000)))
    with pytest.raises(KpxError, match="in one piece"):
        list(CorpusReader("-"))
    with pytest.raises(KpxError, match="in one piece"):
        read("a.parquet", parquet(["a" * 2000]))


def test_a_pickle_in_a_docbin_is_not_loaded(read, tmp_path):
    """Some msgpack libraries unpickle arrays of objects. This one would make a folder."""
    pickled = f"cos\nmkdir\n(S{json.dumps(str(tmp_path / 'ran'))}\ntR.".encode()
    array = {b"nd": True, b"type": "|O", b"kind": b"O", b"shape": [1], b"data": pickled}
    docs = DocBin(docs=[spacy.blank("en")("Red tape.")], store_user_data=True)
    docs.user_data = [srsly.msgpack_dumps({"meta": array})]
    with pytest.raises(KpxError, match="not a readable DocBin"):
        read("a.spacy", docs.to_bytes())
    assert not (tmp_path / "ran").exists()
