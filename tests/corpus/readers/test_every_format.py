"""One corpus, saved in every format and in every usual way, reads the same."""

import bz2
import csv
import gzip
import html
import io
import json
import lzma
import re
import subprocess
import sys
import textwrap
import zipfile

import docx
import pyarrow
import pyarrow.parquet
import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from kpx_spacy.corpus.readers import CorpusReader

# Each document is a heading and paragraphs of one sentence.
CORPUS = [
    [
        "Kalte Füße",
        'Er bekam, wie er sagte, "kalte Füße"; die Größe des Cafés zählte für ihn am Ende nicht.',
        "R&D <b>costs</b> rose by 5 € (see above).",
    ],
    ["Déjà vu", "Le café était déjà froid quand elle est enfin arrivée à la gare de l’Est."],
]
TEXTS = ["\n\n".join(paragraphs) for paragraphs in CORPUS]
ROWS = [["id", "text"], *([f"d{i}", text] for i, text in enumerate(TEXTS))]


def tokens(sentence):
    return [(m[1], bool(m[2])) for m in re.finditer(r"(\w+|\S)( )?", sentence + " ")]


def wrapped(tag, text):
    return f"<{tag}>{html.escape(text)}</{tag}>"


def body(paragraphs, heading):
    return wrapped(heading, paragraphs[0]) + "".join(wrapped("p", p) for p in paragraphs[1:])


def delimited(rows, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return out.getvalue()


def conllu_sentence(sentence):
    return "".join(
        f"{i}\t{word}\t_\t_\t_\t_\t_\t_\t_\t{'_' if space else 'SpaceAfter=No'}\n"
        for i, (word, space) in enumerate(tokens(sentence), 1)
    )


def vertical_sentence(sentence):
    lines = (
        html.escape(w, False) + ("\n" if space else "\n<g/>\n") for w, space in tokens(sentence)
    )
    return f"<s>\n{''.join(lines)}</s>\n"


def numbered(suffix, render):
    return {f"{i}{suffix}": render(paragraphs) for i, paragraphs in enumerate(CORPUS)}


SWISSDOX = [["id", "medium_code", "head", "content"]] + [
    [i, "X", head, f"<tx>{''.join(wrapped('p', p) for p in rest)}</tx>"]
    for i, (head, *rest) in enumerate(CORPUS)
]
TEXT_FORMATS = {
    "text": numbered(".txt", "\n\n".join),
    "wrapped text": numbered(".txt", lambda ps: "\n\n".join(textwrap.fill(p, 30) for p in ps)),
    "heading above text": numbered(".txt", lambda ps: ps[0] + "\n" + "\n\n".join(ps[1:])),
    "markdown": numbered(".md", lambda ps: f"# {ps[0]}\n" + html.escape("\n\n".join(ps[1:]))),
    "html": numbered(".html", lambda ps: f"<html><body>{body(ps, 'h1')}</body></html>"),
    "jsonl": {"c.jsonl": "\n".join(json.dumps({"text": t}, ensure_ascii=False) for t in TEXTS)},
    "json": {"c.json": json.dumps([{"Text": text} for text in TEXTS], indent=1)},
    "csv": {"c.csv": delimited(ROWS, ",")},
    "semicolons": {"c.csv": "sep=;\n" + delimited([["My corpus, 2024"], [], *ROWS, ["", ""]], ";")},
    "tsv": {"c.tsv": delimited(ROWS, "\t")},
    "excel text": {"c.txt": delimited(ROWS, "\t")},
    "swissdox": {"c.tsv": delimited(SWISSDOX, "\t")},
    "tei": {
        "c.xml": "<TEI><text><body>\n"
        + "\n".join(f"<div>{body(paragraphs, 'head')}</div>" for paragraphs in CORPUS)
        + "</body></text></TEI>"
    },
    "conllu": {
        "c.conllu": "\n".join("# newdoc\n" + "\n".join(map(conllu_sentence, ps)) for ps in CORPUS)
    },
    "vertical": {
        "c.vert": "".join(f"<doc>\n{''.join(map(vertical_sentence, ps))}</doc>\n" for ps in CORPUS)
    },
}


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


def write_docx(folder):
    for i, (heading, *paragraphs) in enumerate(CORPUS):
        document = docx.Document()
        document.add_heading(heading)
        for paragraph in paragraphs:
            document.add_paragraph(paragraph[:5]).add_run(paragraph[5:]).bold = True
        document.save(folder / f"{i}.docx")


def write_parquet(folder):
    pyarrow.parquet.write_table(pyarrow.table({"text": TEXTS}), folder / "c.parquet")


def write_docbin(folder):
    docs = DocBin()
    for paragraphs in CORPUS:
        flat = [(*token, i == 0) for p in paragraphs for i, token in enumerate(tokens(p))]
        words, spaces, starts = map(list, zip(*flat, strict=True))
        docs.add(Doc(Vocab(), words=words, spaces=spaces, sent_starts=starts))
    docs.to_disk(folder / "c.spacy")


def write_zip(folder):
    with zipfile.ZipFile(folder / "c.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._0.txt", b"\0\5")
        for name, text in TEXT_FORMATS["text"].items():
            archive.writestr(f"texts/{name}", text)


@pytest.mark.parametrize("write", [write_docx, write_parquet, write_docbin, write_zip])
def test_binary_formats(tmp_path, write):
    write(tmp_path)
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
        "import sys; from kpx_spacy.corpus.readers import CorpusReader, frequency_lists\n"
        "list(CorpusReader(sys.argv[1]))\n"
        "print({'spacy', 'torch', 'lxml', 'pyarrow', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "set()\n"
