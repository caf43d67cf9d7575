"""Idioms in each format of `kpx annotate`."""

import json

import conllu
import lxml.html
import pytest
import spacy
from spacy.tokens import DocBin

from kpx_spacy.annotation.job import annotate_files
from kpx_spacy.errors import KpxError
from kpx_spacy.tagger.labels.gold import read_gold
from tests.tagger.idioms.toy import TEXT, idioms, trained

EXPECTED = [("took for granted", "take for granted"), ("red tape", "red tape")]


@pytest.fixture(scope="module")
def annotated(tiny_model, tmp_path_factory):
    """A function from a file's name to that output's path."""
    folder = tmp_path_factory.mktemp("idioms")
    trained(folder, tiny_model()).to_disk(folder / "pipeline")
    (folder / "in.txt").write_text(TEXT)
    usual = {"pipeline": str(folder / "pipeline"), "model": tiny_model(), "precision": "fp32"}

    def run(name, **settings):
        annotate_files([folder / "in.txt"], out=folder / name, threshold=0, **usual | settings)
        return folder / name

    return run


def test_json_lines(annotated):
    found = json.loads(annotated("out.jsonl").read_bytes())["idioms"]
    members = [" ".join(TEXT[m["start"] : m["end"]] for m in idiom["members"]) for idiom in found]
    assert list(zip(members, [idiom["citation"] for idiom in found], strict=True)) == EXPECTED
    assert found[0]["text"] == "took the boat for granted"


def test_docbin(annotated):
    [doc] = DocBin().from_disk(annotated("out.spacy")).get_docs(spacy.blank("en").vocab)
    assert idioms(doc) == EXPECTED


def test_conllu(annotated):
    tokens = [t for sentence in conllu.parse(annotated("out.conllu").read_text()) for t in sentence]
    marked = {token["form"]: token["misc"] for token in tokens if "Idiom" in token["misc"]}
    assert {word: misc["Idiom"] for word, misc in marked.items()} == dict(
        zip(["took", "for", "granted", "red", "tape"], "11122", strict=True)
    )
    assert marked["took"]["Citation"] == "take for granted"


def test_cupt_is_read_again_and_may_be_replaced(annotated):
    annotated("out.cupt")
    lines = (path := annotated("out.cupt")).read_text().splitlines()
    assert lines[0].startswith("# global.columns = ID FORM")
    codes = [line.split("\t")[10] for line in lines if line[:1].isdigit()]
    assert " ".join(codes) == "* 1:IDIOM * * 1 1 * * * 1:IDIOM 1 *"
    docs, _ = read_gold(path, spans_key="idioms", vocab=spacy.blank("en").vocab, gaps=True)
    assert [members for doc in docs for members, _ in idioms(doc)] == [e[0] for e in EXPECTED]


def test_page_and_marked_text(annotated):
    [text] = lxml.html.parse(annotated("out.html")).getroot().find_class("text")
    assert text.text_content() == TEXT
    members = [word for member in text.find_class("member") for word in member.text.split()]
    assert members == ["took", "for", "granted", "red", "tape"]
    line = "Idioms: took … for granted (take for granted); red tape\n"
    assert line in annotated("out.txt").read_text("utf-8")


def test_a_dictionary_marks_its_entries(annotated, tmp_path):
    (path := tmp_path / "mine.txt").write_text("take something for granted\n")
    found = json.loads(annotated("out.jsonl", dictionary=path).read_bytes())["idioms"]
    assert {idiom["citation"]: idiom["listed"] for idiom in found} == {
        "take something for granted": True,
        "red tape": False,
    }


def test_another_model_gives_no_idioms_and_says_so(annotated, caplog):
    path = annotated("out.jsonl", pipeline=None, lang="en")
    assert json.loads(path.read_bytes())["idioms"] == []
    assert "No idioms are marked" in caplog.text
    with pytest.raises(KpxError, match="no other --model"):
        annotated("out.cupt", pipeline=None, lang="en")
