"""No file counts for both a corpus and its background."""

from pathlib import Path

import pandas as pd
import pytest

from kpx_spacy import CorpusReader, Document, KpxError


@pytest.fixture
def words(rank, tmp_path, monkeypatch):
    """Each file's number of words is a power of two, so a sum tells which were read."""
    monkeypatch.chdir(tmp_path)
    for name, size in {"all/a.txt": 2, "all/new/b.txt": 4, "all/old/c.txt": 8, "d.txt": 16}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("tide " * size)

    def run(corpus, background, **settings):
        options = {"lists": "keyphrases", "keyness": "llr", "min_count": 1} | settings
        record = rank(corpus, "all/out", background=background, **options).run
        return record["corpus"]["words"], record["background"]["words"]

    return run


@pytest.mark.parametrize(
    ("corpus", "background", "expected"),
    [
        ("all", "all/old", (6, 8)),
        ("all", "all/new/../a.txt", (12, 2)),
        ("all/old", "all", (8, 6)),
        ("all/a.txt", "all", (2, 12)),
        ("all", "d.txt", (14, 16)),
    ],
)
def test_one_inside_the_other(words, corpus, background, expected):
    assert words(corpus, background) == expected
    assert words(CorpusReader(corpus), CorpusReader(background)) == expected


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_links(words, link):
    link(Path("all/linked.txt"), Path("d.txt").absolute())
    assert words("all", "d.txt") == (14, 16)
    Path("elsewhere").symlink_to("all/old")
    assert words("all", "elsewhere") == (22, 8)


def test_the_same_source_needs_a_part_to_compare(words):
    texts = ["tide"]
    for corpus, background in (("all", "./all/"), (texts, texts)):
        with pytest.raises(KpxError, match="background is the corpus itself"):
            words(corpus, background)
    assert words("all", "all", where="folder=new") == (4, 10)
    assert words("all", "all", background_where="folder=new") == (10, 4)


def test_a_document_that_meets_both_conditions_is_foreground(words):
    fields = [{"party": "Red", "year": "2001"}, {"party": "Blue", "year": "2001"}]
    corpus = [Document("", "tide " * size, meta) for size, meta in enumerate(fields, 2)]
    assert words(corpus, None, where="party=Red", background_where="year=2001") == (2, 3)
    with pytest.raises(KpxError, match="no words outside the corpus"):
        words(corpus, None, where="year=2001", background_where="party=Red")


def test_lists_inside_the_corpus_are_no_texts(words):
    Path("all/counts.txt").write_text("tide\t60\nmoon\t30\nsand\t10\n")
    Path("all/stop.txt").write_text("moon\n")
    assert words("all", "all/counts.txt", stop_list="all/stop.txt") == (14, 100)
    Path("all/counts.txt").unlink()
    assert words("d.txt", "all", stop_list="all/stop.txt") == (16, 14)


@pytest.mark.parametrize("kind", [list, tuple, pd.Series])
def test_one_list_of_texts_inside_the_other(words, kind):
    texts = ["tide " * size for size in (2, 4, 4, 16)]
    assert words(kind(texts[:2]), kind(texts)) == (6, 20)
    assert words(kind(texts), kind(texts[2:])) == (6, 20)
    # The same short text may well be written on both sides.
    assert words(kind(texts[:2]), kind(texts[2:])) == (6, 20)
    with pytest.raises(KpxError, match="the corpus itself"):
        words(kind(texts), kind(texts[::-1]))
