"""A corpus in every input format. Each document is a heading and paragraphs of one sentence."""

import csv
import html
import io
import json
import re
import textwrap
import zipfile

import docx
import pyarrow
import pyarrow.parquet
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab


def joined(corpus):
    return ["\n\n".join(paragraphs) for paragraphs in corpus]


def table_rows(corpus):
    return [["id", "text"], *([f"d{i}", text] for i, text in enumerate(joined(corpus)))]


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


def text_formats(corpus):
    """For each format, its files by name."""

    def numbered(suffix, render):
        return {f"{i}{suffix}": render(paragraphs) for i, paragraphs in enumerate(corpus)}

    texts, rows = joined(corpus), table_rows(corpus)
    swissdox = [["id", "medium_code", "head", "content"]] + [
        [i, "X", head, f"<tx>{''.join(wrapped('p', p) for p in rest)}</tx>"]
        for i, (head, *rest) in enumerate(corpus)
    ]
    return {
        "text": numbered(".txt", "\n\n".join),
        "wrapped text": numbered(".txt", lambda ps: "\n\n".join(textwrap.fill(p, 30) for p in ps)),
        "heading above text": numbered(".txt", lambda ps: ps[0] + "\n" + "\n\n".join(ps[1:])),
        "markdown": numbered(".md", lambda ps: f"# {ps[0]}\n" + html.escape("\n\n".join(ps[1:]))),
        "html": numbered(".html", lambda ps: f"<html><body>{body(ps, 'h1')}</body></html>"),
        "jsonl": {"c.jsonl": "\n".join(json.dumps({"text": t}, ensure_ascii=False) for t in texts)},
        "json": {"c.json": json.dumps([{"Text": text} for text in texts], indent=1)},
        "csv": {"c.csv": delimited(rows, ",")},
        "semicolons": {
            "c.csv": "sep=;\n" + delimited([["My corpus, 2024"], [], *rows, ["", ""]], ";")
        },
        "tsv": {"c.tsv": delimited(rows, "\t")},
        "excel text": {"c.txt": delimited(rows, "\t")},
        "swissdox": {"c.tsv": delimited(swissdox, "\t")},
        "tei": {
            "c.xml": "<TEI><text><body>\n"
            + "\n".join(f"<div>{body(paragraphs, 'head')}</div>" for paragraphs in corpus)
            + "</body></text></TEI>"
        },
        "conllu": {
            "c.conllu": "\n".join(
                "# newdoc\n" + "\n".join(map(conllu_sentence, ps)) for ps in corpus
            )
        },
        "vertical": {
            "c.vert": "".join(
                f"<doc>\n{''.join(map(vertical_sentence, ps))}</doc>\n" for ps in corpus
            )
        },
    }


def write_docx(corpus, folder):
    for i, (heading, *paragraphs) in enumerate(corpus):
        document = docx.Document()
        document.add_heading(heading)
        for paragraph in paragraphs:
            document.add_paragraph(paragraph[:5]).add_run(paragraph[5:]).bold = True
        document.save(folder / f"{i}.docx")


def write_parquet(corpus, folder):
    pyarrow.parquet.write_table(pyarrow.table({"text": joined(corpus)}), folder / "c.parquet")


def write_docbin(corpus, folder):
    docs = DocBin()
    for paragraphs in corpus:
        flat = [(*token, i == 0) for p in paragraphs for i, token in enumerate(tokens(p))]
        words, spaces, starts = map(list, zip(*flat, strict=True))
        docs.add(Doc(Vocab(), words=words, spaces=spaces, sent_starts=starts))
    docs.to_disk(folder / "c.spacy")


def write_zip(corpus, folder):
    with zipfile.ZipFile(folder / "c.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._0.txt", b"\0\5")
        for name, text in text_formats(corpus)["text"].items():
            archive.writestr(f"texts/{name}", text)


BINARY_WRITERS = [write_docx, write_parquet, write_docbin, write_zip]
