import gzip
import shutil

import pytest

from kpx_spacy import CorpusReader, export
from kpx_spacy.annotation.job import annotate_files
from tests.corpus.texts import varied


@pytest.fixture
def texts(tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_text(" ".join(varied("red tape")))
    return tmp_path / "texts"


def ids(path):
    return [document.id for document in CorpusReader(path)]


def test_copies_of_results_are_no_texts(texts, rank):
    results = rank(texts, phraseness="count-pmi")
    table, report = ((results.out / name).read_bytes() for name in ("phrases.tsv", "report.html"))
    copies = {
        "list.tsv": table,
        "list.txt": table,
        "saved again.csv": table[3:].replace(b"\t", b";"),
        "unicode.txt": table.decode("utf-8-sig").encode("utf-16"),
        "page.htm": report,
        "page.html.gz": gzip.compress(report),
    }
    for name, data in copies.items():
        (texts / name).write_bytes(data)
    for name in ("book.xlsx", "ruler.jsonl", "glossary.csv", "public.html"):
        export(results, texts / name)
    shutil.copytree(results.out / "store", texts / "backup")
    reader = CorpusReader(texts)
    assert [document.id for document in reader] == ["a.txt"]
    assert len(reader.log.passed_over) == 11
    shutil.rmtree(texts / "backup")
    assert ids(shutil.make_archive(str(texts), "zip", texts, ".")) == ["texts.zip/a.txt"]


@pytest.mark.parametrize("suffix", ["jsonl", "conllu", "html"])
def test_annotations_are_read_only_by_name(texts, tiny_model, suffix):
    out = texts / f"marked.{suffix}"
    annotate_files([texts / "a.txt"], out=out, lang="en", model=tiny_model(), keyphrases=0)
    assert ids(texts) == ["a.txt"]
    assert len(ids(out)) == 1


def test_a_finetuned_model_is_no_text(texts):
    (texts / "model").mkdir()
    (texts / "model/finetuning.json").write_text("{}")
    (texts / "model/vocab.txt").write_text("red\ntape\n")
    assert ids(texts) == ["a.txt"]


def test_a_text_about_kpx_is_a_text(texts):
    (texts / "b.txt").write_text("We rank phrase score tables with kpx annotate.")
    assert ids(texts) == ["a.txt", "b.txt"]
