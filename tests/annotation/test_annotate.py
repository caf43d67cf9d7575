import io
import json
import re
import sys

import conllu
import lxml.html
import pytest
import spacy
import typer
from spacy.tokens import DocBin
from typer.testing import CliRunner

from kpx_spacy.annotation.components import add_components
from kpx_spacy.annotation.job import annotate_files
from kpx_spacy.cli.annotate import annotate
from kpx_spacy.errors import KpxError
from kpx_spacy.readers import CorpusReader

TEXT = (
    " 😀 We cut the  red\r\ntape. [Applause]\u2028\n\n"
    "R&D <b>costs</b> rose </script> \x1b[2J here.\n"
)

app = typer.Typer()
app.command()(annotate)


@pytest.fixture(scope="module")
def run(tiny_model):
    def invoke(*arguments, input=None, lang="en"):
        settings = ["--model", tiny_model("roberta"), "--threshold", "0", "--precision", "fp32"]
        command = [*map(str, arguments), *settings, *(["--lang", lang] if lang else [])]
        result = CliRunner().invoke(app, command, input=input, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout_bytes

    return invoke


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "a <i>&.txt").write_bytes(TEXT.encode())
    return path


@pytest.fixture(scope="module")
def expected(tiny_model):
    nlp, config = spacy.blank("en"), {"model": tiny_model("roberta"), "precision": "fp32"}
    nlp.add_pipe("mlm_chunker", config=config | {"threshold": 0})
    nlp.add_pipe("mlm_phraseness", config=config)
    nlp.add_pipe("keyphrase_ranker", config=config)
    doc = nlp(TEXT)
    assert len(doc._.keyphrases) > 1
    assert len(doc.spans["chunks"]) > 2
    return doc


def test_json_lines_point_into_the_text_as_given(run, file, expected):
    [line] = run(file).decode().splitlines()
    record = json.loads(line)
    assert (record["id"], record["text"]) == (file.name, TEXT)
    assert "spans" not in record
    for chunk, span in zip(record["chunks"], expected.spans["chunks"], strict=True):
        assert TEXT[chunk["start"] : chunk["end"]] == chunk["text"] == span.text
        assert chunk["confidence"] == pytest.approx(span._.chunks_confidence, abs=1e-5)
        assert chunk["phraseness"] == pytest.approx(span._.phraseness, abs=1e-5)


def test_marked_text_scores_no_phraseness(run, file, monkeypatch):
    monkeypatch.setattr("kpx_spacy.pipeline.phraseness.PhrasenessScorer.annotate", None)
    assert run(file, "--format", "text").count(b"[") > 3


def test_every_format_holds_the_keyphrases(run, file, expected):
    phrases = [keyphrase.text for keyphrase in expected._.keyphrases]
    found = json.loads(run(file))["keyphrases"]
    for entry, (text, score, spans) in zip(found, expected._.keyphrases, strict=True):
        assert (entry["text"], entry["score"]) == (text, pytest.approx(score, rel=1e-4))
        assert [TEXT[s["start"] : s["end"]] for s in entry["spans"]] == [s.text for s in spans]
    page = lxml.html.document_fromstring(run(file, "--format", "html").decode())
    assert [item.text for item in page.find_class("keyphrases")[0]] == phrases
    assert f"Keyphrases: {phrases[0]}; " in run(file, "--format", "text").decode()
    [doc] = DocBin().from_bytes(run(file, "--format", "spacy")).get_docs(expected.vocab)
    assert [keyphrase.text for keyphrase in doc._.keyphrases] == phrases
    tokens = [t for s in conllu.parse(run(file, "--format", "conllu").decode()) for t in s]
    best = [token["form"] for token in tokens if token["misc"].get("Keyphrase") in ("B1", "I1")]
    assert "".join(best) == phrases[0].replace(" ", "")


def test_the_number_of_keyphrases_and_the_method_can_be_chosen(run, file, tiny_model):
    def found(*options):
        return json.loads(run(file, *options))["keyphrases"]

    assert found("--keyphrases", 0) == []
    assert found("--keyphrases", 1) == found()[:1]
    by_rva = found("--method", "rva")
    assert found() != by_rva != found("--method", "rva", "--keyphrase-model", tiny_model("bert"))


def test_a_saved_ranker_keeps_its_settings(file, tiny_model, tmp_path):
    nlp, config = spacy.blank("en"), {"method": "rva", "top_n": 1, "precision": "fp32"}
    nlp.add_pipe("keyphrase_ranker", config=config | {"model": tiny_model("bert")})
    nlp.to_disk(saved := tmp_path / "saved")
    out = tmp_path / "out.jsonl"
    annotate_files([file], out=out, pipeline=str(saved), model=tiny_model(), precision="fp32")
    [found], [expected] = json.loads(out.read_bytes())["keyphrases"], nlp(TEXT)._.keyphrases
    assert found["score"] == pytest.approx(expected.score, rel=1e-4)


def test_all_spans_are_scored_on_request(run, file, expected):
    spans = json.loads(run(file, "--all-spans"))["spans"]
    assert {(span["start"], span["end"]): span["phraseness"] for span in spans} == pytest.approx(
        {(span.start_char, span.end_char): score for span, score in expected._.phraseness}, abs=1e-5
    )


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_standard_input_reads_like_a_file(run, file, arguments):
    piped = json.loads(run(*arguments, input=TEXT.encode("utf-16")))
    assert piped == json.loads(run(file)) | {"id": "stdin"}


def test_records_keep_their_order_ids_and_metadata(run, tmp_path):
    records = [
        {"id": "a", "text": "He got cold feet.", "meta": {"year": "2020"}},
        {"id": "b", "text": "", "meta": {}},
        {"id": "c\nd", "text": "red tape", "meta": {"a = b": "two\nlines"}},
    ]
    (path := tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    found = [json.loads(line) for line in run(path).splitlines()]
    assert [{key: record[key] for key in ("id", "text", "meta")} for record in found] == records
    sentences = conllu.parse(run(path, "--format", "conllu").decode())
    assert [sentence.metadata["newdoc id"] for sentence in sentences] == ["a", "c d"]
    assert sentences[1].metadata["meta::a _ b"] == "two lines"


def test_a_docbin_holds_chunks_scores_and_ids(run, file, expected):
    [doc] = DocBin().from_bytes(run(file, "--format", "spacy")).get_docs(expected.vocab)
    assert (doc.text, doc.user_data["id"]) == (TEXT, file.name)
    for span, same in zip(doc.spans["chunks"], expected.spans["chunks"], strict=True):
        assert span.text == same.text
        assert span._.phraseness == pytest.approx(same._.phraseness, abs=1e-5)


def test_conllu_marks_chunks_and_can_be_read_again(run, file, tmp_path, expected):
    run(file, "--out", out := tmp_path / "out.conllu")
    sentences = conllu.parse(out.read_text(encoding="utf-8"))
    assert sentences[0].metadata["text"] == "😀 We cut the red tape."
    chunks = []
    for token in (token for sentence in sentences for token in sentence):
        start, end = map(int, token["misc"]["TokenRange"].split(":"))
        assert TEXT[start:end] == token["form"]
        if token["misc"].get("Chunk") == "B":
            chunks.append([start, end])
        elif token["misc"].get("Chunk") == "I":
            chunks[-1][1] = end
    assert chunks == [[span.start_char, span.end_char] for span in expected.spans["chunks"]]
    again = json.loads(run(out))
    assert again["text"] == " ".join(TEXT.split())
    assert len(again["chunks"]) == len(chunks)


def test_conllu_keeps_the_tags_and_syntax_of_its_docs(run, tmp_path):
    doc = spacy.tokens.Doc(
        spacy.blank("en").vocab,
        words=["We", " ", "cut", "tape"],
        lemmas=["we", " ", "cut", "tape"],
        pos=["PRON", "SPACE", "VERB", "NOUN"],
        heads=[2, 0, 2, 2],
        deps=["nsubj", "dep", "ROOT", "obj"],
    )
    DocBin(docs=[doc]).to_disk(tmp_path / "in.spacy")
    [sentence] = conllu.parse(run(tmp_path / "in.spacy", "--format", "conllu").decode())
    assert [(t["lemma"], t["upos"], t["head"], t["deprel"]) for t in sentence] == [
        ("we", "PRON", 2, "nsubj"),
        ("cut", "VERB", 0, "root"),
        ("tape", "NOUN", 2, "obj"),
    ]


def test_the_page_is_offline_and_keeps_text_as_text(run, file, expected):
    source = run(file, "--format", "html").decode()
    page = lxml.html.document_fromstring(source)
    [text] = page.find_class("text")
    assert text.get("dir") == "auto"
    assert text.text_content().split() == TEXT.split()
    assert [mark.text.split() for mark in text] == [
        s.text.split() for s in expected.spans["chunks"]
    ]
    assert page.findtext(".//h2") == file.name
    assert page.xpath("//*[@id='key']//mark/text()") == ["0.9", "0.6", "0.3"]
    assert not page.xpath("//script | //b | //i | //link | //*[@src]")
    assert "://" not in source


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def test_a_terminal_shows_marked_text_and_obeys_none_of_it(file, tiny_model, expected, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(sys, "stdout", screen := Terminal(io.BytesIO()))
    annotate_files([file], lang="en", model=tiny_model("roberta"), threshold=0, precision="fp32")
    shown = screen.buffer.getvalue().decode()
    marked = re.findall(r"\x1b\[36m\x1b\[1m\[(.*?)\]\x1b\[0m", shown, re.DOTALL)
    assert [text.split()[0] for text in marked] == [
        span.text.replace("\x1b", "\ufffd").split()[0] for span in expected.spans["chunks"]
    ]
    assert "\x1b[2J" not in shown
    with pytest.raises(KpxError, match="--out"):
        annotate_files([file], format="spacy")
    monkeypatch.setattr(sys, "stdin", Terminal(io.BytesIO()))
    with pytest.raises(KpxError, match="Name a file"):
        annotate_files([])


@pytest.mark.parametrize("suffix", ["jsonl", "HTML", "conllu", "spacy"])
def test_only_our_own_files_are_replaced(run, file, tmp_path, suffix):
    out = tmp_path / f"out.{suffix}"
    run("--out", out, input="Earlier words.")
    run(file, "--out", out)
    [document] = CorpusReader(out)
    assert "costs" in str(document.content)
    assert "Earlier" not in str(document.content)
    out.write_bytes(theirs := DocBin().to_bytes() if suffix == "spacy" else b"my notes")
    with pytest.raises(KpxError, match="name another file"):
        run(file, "--out", out)
    assert out.read_bytes() == theirs


def test_a_failed_run_keeps_the_earlier_output(run, file, tmp_path):
    run(file, "--out", out := tmp_path / "out.jsonl")
    earlier = out.read_bytes()
    (broken := tmp_path / "in.jsonl").write_text('{"text": "red tape"}\n{"text": \n')
    with pytest.raises(KpxError, match="line 2"):
        run(broken, "--out", out)
    assert out.read_bytes() == earlier
    assert len(run(broken, "--skip-bad").splitlines()) == 1


def test_the_language_is_detected(run):
    text = "Das Projekt ist ihm schon lange ein Dorn im Auge."
    assert b'lang="de"' in run("--format", "html", input=text, lang=None)


def test_a_saved_pipeline_brings_its_model(file, tiny_model, tmp_path, expected):
    nlp = spacy.blank("en")
    nlp.add_pipe("mlm_phraseness", config={"model": tiny_model("roberta")})
    nlp.to_disk(saved := tmp_path / "saved")
    out = tmp_path / "out.jsonl"
    annotate_files([file], out=out, pipeline=str(saved), threshold=0, precision="fp32")
    chunks = json.loads(out.read_bytes())["chunks"]
    assert [chunk["text"] for chunk in chunks] == [span.text for span in expected.spans["chunks"]]


@pytest.mark.pretrained
def test_english_gets_the_trained_tagger_and_a_saved_one_stays(tmp_path):
    (file := tmp_path / "in.txt").write_text(text := "By and large, the city council gave up.")
    nlp = spacy.blank("en")
    tagger = nlp.add_pipe("phrase_tagger")
    doc = nlp(text)
    confidences = [span._.chunks_confidence for span in doc.spans["chunks"]]
    annotate_files([file], out=(out := tmp_path / "out.jsonl"), lang="en")
    record = json.loads(out.read_bytes())
    assert [c["confidence"] for c in record["chunks"]] == pytest.approx(confidences, abs=1e-4)
    assert [keyphrase["text"] for keyphrase in record["keyphrases"]] == ["city council"]
    add_components(nlp, threshold=1.0, keyphrases=0)
    assert nlp.pipeline[0][1] is tagger
    assert len(nlp(text).spans["chunks"]) == 0 < len(confidences)


def test_a_text_may_be_longer_than_spacys_limit(run):
    record = json.loads(run(input="\n" * 1_000_000 + "red tape"))
    assert [(chunk["start"], chunk["text"]) for chunk in record["chunks"]] == [(10**6, "red tape")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--format", "pdf"], "Unknown format 'pdf'.*conllu"),
        (["--format", "html", "--all-spans"], "--format jsonl"),
        (["--method", "magic"], "Unknown keyphrase method"),
        (["--keyphrases", "-1"], "at least 0"),
        (["missing.txt"], "no file or folder at missing.txt"),
        (["--out", "."], "name another file"),
    ],
)
def test_mistakes_are_explained(run, arguments, message):
    with pytest.raises(KpxError, match=message):
        run(*arguments, input="red tape")
