"""The default job, with all three lists and the report."""

import itertools

import numpy as np
import pytest

from kpx_spacy import rank_corpus
from kpx_spacy.settings import LISTS
from kpx_spacy.store.tsv import read_tsv
from tests.corpus.texts import FILLER, varied
from tests.readers.saved_formats import BINARY_WRITERS, text_formats

SENTENCES = varied("red tape", "café crème", times=4) + [
    f"{before} between {first}s and {second}ing, {after}."
    for before, first, second, after in zip(*(FILLER[n:] for n in (0, 3, 6, 9)), strict=False)
]
# In plain text, a heading shows by the long line under it.
OPENING = "This first paragraph is a long one, and it follows heading number {} directly."
CORPUS = [
    [f"Déjà vu {n}", OPENING.format(n), *map(str.capitalize, SENTENCES[n::3])] for n in range(3)
]
TEXT_FORMATS = text_formats(CORPUS)
# The readers' own tests try every format in every way.
WAYS = itertools.cycle([("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-8-sig", "\n")])


@pytest.fixture(scope="module")
def tables(tiny_model, tmp_path_factory):
    def run(corpus):
        out = tmp_path_factory.mktemp("out")
        rank_corpus(corpus, out, lang="en", model=tiny_model(), min_count=3)
        return {name: (out / f"{name}.tsv").read_bytes() for name in LISTS}

    return run


@pytest.fixture(scope="module")
def expected(tables):
    found = tables(["\n\n".join(paragraphs) for paragraphs in CORPUS])
    assert "café crème".encode() in found["phrases"]
    assert b"red tape" in found["keyphrases"]
    assert b"between _ and" in found["patterns"]
    return found


@pytest.mark.parametrize(("name", "way"), list(zip(TEXT_FORMATS, WAYS, strict=False)))
def test_every_text_format_gives_the_same_bytes(tables, expected, tmp_path, name, way):
    encoding, line_end = way
    for file, content in TEXT_FORMATS[name].items():
        (tmp_path / f"mes données {file}").write_text(content, encoding, newline=line_end)
    assert tables(tmp_path) == expected


@pytest.mark.parametrize("write", BINARY_WRITERS)
def test_every_binary_format_gives_the_same_bytes(tables, expected, tmp_path, write):
    write(CORPUS, tmp_path)
    assert tables(tmp_path) == expected


def test_hard_inputs_reach_the_tables_and_the_concordance_intact(rank):
    texts = [
        *["", " ", "\n", "word", "tea tea tea", "of the", "red tape, more red tape"],
        "It rained. " * 400 + "Quantum annealing works.",
        "ab" * 2000 + " cold feet" + "\r\n" * 1000,
        "IL-6 and p53 rose. R&D <b>costs</b> rose </script> [MASK] <mask> =SUM(A1) @home.",
        "can't stop.Now (e.g., U.S.). cafe\u0301 noir, café noir, soft\xadhyphen 😀",
    ]
    results = rank(texts, lists=LISTS, max_words=3, max_contexts=1)
    for name in ("phrases", "keyphrases"):
        table = read_tsv(results.out / f"{name}.tsv")
        assert table["phrase"].tolist() == results.table(name)["phrase"].tolist()
        assert np.isfinite(table["score"]).all()
        frequency = table.set_index("phrase")["frequency"]
        wanted = {"red tape": 2, "cold feet": 1, "Quantum annealing": 1, "cafe\u0301 noir": 2}
        assert frequency[list(wanted)].to_dict() == wanted
        assert {phrase: len(results.kwic(phrase)) for phrase in wanted} == wanted
