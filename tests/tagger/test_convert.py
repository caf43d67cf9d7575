import json

import pytest
import spacy
from spacy.tokens import DocBin
from typer.testing import CliRunner

from kpx_spacy.cli import app
from kpx_spacy.errors import KpxError
from kpx_spacy.tagger.labels.gold import read_gold


@pytest.fixture
def convert(tmp_path):
    """Converts a file, and gives each Doc's text and spans, and what was printed."""

    def run(name, content, *options, encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        command = ["convert", str(tmp_path / name), "--out", str(tmp_path / "out.spacy"), *options]
        screen = CliRunner().invoke(app, command, catch_exceptions=False).stdout
        return read(tmp_path / "out.spacy"), screen

    return run


def read(path):
    return [
        (doc.text, [f"{s.text}/{s.label_}" for group in doc.spans.values() for s in group])
        for doc in DocBin().from_disk(path).get_docs(spacy.blank("en").vocab)
    ]


def table(*rows, width):
    """Rows of number, word, MISC and the further cells."""
    cells = ([row[0], row[1], *"_" * 7, *row[2:]] for row in map(str.split, rows))
    return "".join("\t".join([*row, *"_" * (width - len(row))]) + "\n" for row in cells)


TEXT = "Solar panels pay.\n\nA solar  panel, and IL-6."
KEYS = ["solar panel", "panel", "IL-6", "wind power"]


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.jsonl", json.dumps({"text": TEXT, "keyphrases": KEYS}), "utf-8"),
        ("a.csv", f'Text;Keywords\r\n"{TEXT}";{", ".join(KEYS)}\r\n;\r\n', "utf-8-sig"),
        ("a.tsv", f'text\tKey phrases\n"{TEXT}"\t{"; ".join(KEYS)};\n', "utf-16"),
    ],
)
def test_every_occurrence_of_a_key_phrase_is_marked(convert, name, content, encoding):
    docs, screen = convert(name, content, "--lang", "en", encoding=encoding)
    spans = ["Solar panels", "panels", "solar  panel", "panel", "IL-6"]
    assert docs == [(TEXT, [f"{span}/KEYPHRASE" for span in spans])]
    assert "not in their text (1)" in screen and "in 'keyphrases'" in screen


@pytest.mark.parametrize(
    "content",
    [
        "-DOCSTART- -X- O\n\nHe PRP B-NP\nca MD B-VP\nn't RB I-VP\n# # B-NP\n1 CD I-NP\n. . O\n",
        "# id = 1\r\nHe\tS-NP\r\nca\tB-VP\r\nn't\tE-VP\r\n#\tB-NP\r\n1\tE-NP\r\n.\tO\r\n\r\n\r\n",
        "He|I-NP ca|I-VP n't|I-VP #|I-NP 1|I-NP .|O\n",
    ],
)
def test_iob_chunks_keep_their_labels(convert, content):
    assert convert("a.iob", content)[0] == [("He can't # 1.", ["He/NP", "can't/VP", "# 1/NP"])]


def test_cupt_gives_contiguous_expressions_on_the_written_words(convert):
    first = table(
        *("1 Es _ *", "2 kommt _ 1:VID", "3-4 zum _ _", "3 zu _ 1", "4 dem _ 1"),
        *("5 Zug SpaceAfter=No 1", "5.1 x _ *", "6 . _ *"),
        width=11,
    )
    second = table("1 gibt _ 1:VPC;2:IRV", "2 sich _ 2", "3 auf _ 1", "4 zugeben _ 3:VPC", width=11)
    blind = table("1 nichts _ _", width=11)
    docs, screen = convert("a.cupt", f"# text = x\n{first}\n{second}\n{blind}")
    assert [spans for _, spans in docs] == [["kommt zum Zug/VID"], ["gibt sich/IRV"]]
    assert docs[0][0] == "Es kommt zum Zug. "
    for kind in ("with a gap (1)", "of one word (1)", "without annotation (1)"):
        assert kind in screen


def test_conllulex_gives_strong_and_weak_expressions(convert):
    rows = ("1 highly _ _ _ _ _ _ 2:1", "2 looked _ 1:1 _ _ _ _ 2:2", "3 up _ 1:2 _ _ _ _ 2:3")
    [(_, spans)], _ = convert("a.conllulex", table(*rows, width=19))
    assert spans == ["highly looked up/CHUNK", "looked up/CHUNK"]


def test_a_part_is_held_out(convert, tmp_path):
    records = ({"words": ["a", "b", str(n)], "mwes": [{"tokens": [1, 0]}]} for n in range(300))
    held_out = tmp_path / "held.spacy"
    content, options = "\n".join(map(json.dumps, records)), ["--held-out", held_out]
    kept, _ = convert("a.jsonl", content, *map(str, options), "--share", "0.2")
    assert len(read(held_out)) == 60
    assert sorted(kept + read(held_out)) == sorted((f"a b {n}", ["a b/CHUNK"]) for n in range(300))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.iob", "He B-NP\nran\n", r"a.iob, line 2: expected a word and then"),
        ("a.iob", "He O\n", "no phrase to learn"),
        ("a.iob", "", "no phrase to learn"),
        ("a.cupt", "# x\n1\tHe\t_\n", "line 2: 3 columns"),
        ("a.jsonl", '{"words": ["a"], "mwes": [{"tokens": [0, 1]}]}', "line 1: not a record"),
        ("a.jsonl", '{"words": ["a", "b"], "mwes": [{"tokens": [-1, 0]}]}', "not a record"),
        ("a.jsonl", '{"text": "Some text."}', "field named keyphrases"),
    ],
)
def test_bad_input_is_explained(convert, tmp_path, name, content, message):
    with pytest.raises(KpxError, match=message):
        convert(name, content, "--lang", "en")
    assert not (tmp_path / "out.spacy").exists()


def test_only_our_own_files_are_replaced(convert, tmp_path):
    convert("a.iob", "He B-NP\n")
    assert convert("a.iob", "She B-NP\n")[0] == [("She", ["She/NP"])]
    DocBin(docs=[spacy.blank("en")("Mine")]).to_disk(tmp_path / "out.spacy")
    with pytest.raises(KpxError, match="kpx did not write it"):
        convert("a.iob", "He B-NP\n")
    assert read(tmp_path / "out.spacy") == [("Mine", [])]


def test_brackets_mark_phrases(tmp_path):
    (path := tmp_path / "gold.marked").write_text("[By the way] , we [gave up] .\n\nNo phrase\n")
    docs, _ = read_gold(path)
    assert docs[0].text == "By the way, we gave up."
    assert [[span.text for span in doc.spans["chunks"]] for doc in docs] == [
        ["By the way", "gave up"],
        [],
    ]
    path.write_text("Fine\nWe [gave up .")
    with pytest.raises(KpxError, match="no partner"):
        read_gold(path)
