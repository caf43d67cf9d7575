"""A corpus in every input format. Each document is a heading and paragraphs of one sentence."""

import csv
import html
import io
import itertools
import json
import re
import textwrap
import zipfile
from urllib.parse import quote

import docx
import pyarrow
import pyarrow.parquet
import pypdf
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject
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


def rtf(paragraphs):
    def escaped(text):
        return "".join(c if c.isascii() else f"\\u{ord(c)}?" for c in text)

    return "{\\rtf1\\ansi\n" + "".join(f"{escaped(p)}\\par\n" for p in paragraphs) + "}"


def cues(paragraphs, mark):
    """A paragraph takes several cues, and a pause follows it."""
    lines = (
        (f"00:{minute:02}:{second:02}{mark}000 --> 00:{minute:02}:{second:02}{mark}900", line)
        for minute, paragraph in enumerate(paragraphs)
        for second, line in enumerate(textwrap.wrap(paragraph, 40, break_on_hyphens=False))
    )
    return "".join(
        f"{n}\n{times}\n<i>{html.escape(line, False)}</i>\n\n"
        for n, (times, line) in enumerate(lines, 1)
    )


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def odt(text, styles=""):
    prefixes = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "style")
    )
    content = (
        f"<office:document-content {prefixes}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{text}</office:text></office:body></office:document-content>"
    )
    return zipped({"content.xml": content})


def epub(pages, guide="", others=None):
    """The files' names sort against the spine's order."""
    names = [f"page {len(pages) - n}.xhtml" for n in range(len(pages))]
    items = "".join(f'<item id="p{n}" href="{quote(name)}"/>' for n, name in enumerate(names))
    spine = "".join(f'<itemref idref="p{n}"/>' for n in range(len(pages)))
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
        "book/a.opf": "<package><metadata><title>Mills</title></metadata>"
        f"<manifest>{items}</manifest><spine>{spine}</spine><guide>{guide}</guide></package>",
    }
    for name, page in zip(names, pages, strict=True):
        files[f"book/{name}"] = f"<html><head><title/></head><body>{page}</body></html>"
    return zipped(files | (others or {}))


def pdf(pages):
    """Each page is a list of lines as (height on the page, size of type, text)."""
    writer = pypdf.PdfWriter()
    font = {"/Subtype": "/Type1", "/BaseFont": "/Helvetica", "/Encoding": "/WinAnsiEncoding"}
    for lines in pages:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = pdf_value({"/Font": {"/F": font}})
        contents = DecodedStreamObject()
        drawn = (
            f"BT /F {size} Tf 70 {y} Td <{text.encode('cp1252').hex()}> Tj ET\n"
            for y, size, text in lines
        )
        contents.set_data("".join(drawn).encode())
        page.replace_contents(contents.flate_encode())
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def pdf_value(value):
    if isinstance(value, str):
        return NameObject(value)
    return DictionaryObject({NameObject(key): pdf_value(inner) for key, inner in value.items()})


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
        "rtf": numbered(".rtf", rtf),
        "srt": numbered(".srt", lambda ps: cues(ps, ",")),
        "vtt": numbered(".vtt", lambda ps: "WEBVTT\n\nNOTE A remark\n\n" + cues(ps, ".")),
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


def write_odt(corpus, folder):
    for i, (heading, *paragraphs) in enumerate(corpus):
        text = wrapped("text:h", heading) + "".join(wrapped("text:p", p) for p in paragraphs)
        (folder / f"{i}.odt").write_bytes(odt(text))


def write_epub(corpus, folder):
    for i, paragraphs in enumerate(corpus):
        pages = [body(paragraphs[:2], "h1"), *(wrapped("p", p) for p in paragraphs[2:])]
        (folder / f"{i}.epub").write_bytes(epub(pages))


def write_pdf(corpus, folder):
    """Two lines to a page, between a running head and a page number."""
    for i, (heading, *paragraphs) in enumerate(corpus):
        lines = [(16, heading, 10)]
        for paragraph in paragraphs:
            *first, last = textwrap.wrap(paragraph, 45, break_on_hyphens=False)
            lines += [*((10, line, 2) for line in first), (10, last, 12)]
        pages = []
        for number, batch in enumerate(itertools.batched(lines, 2, strict=False), 1):
            page, y = [(800, 9, "Collected papers")] * (len(lines) > 2), 740
            for size, text, space in batch:
                page.append((y, size, text))
                y -= size + space
            pages.append([*page, (40, 9, str(number))])
        (folder / f"{i}.pdf").write_bytes(pdf(pages))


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


BINARY_WRITERS = [
    write_docx,
    write_odt,
    write_epub,
    write_pdf,
    write_parquet,
    write_docbin,
    write_zip,
]
