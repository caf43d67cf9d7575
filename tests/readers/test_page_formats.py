"""What is particular to PDF, EPUB, OpenDocument, Rich Text and subtitles."""

import io

import pypdf
import pytest

from kpx_spacy.errors import KpxError
from kpx_spacy.readers import CorpusReader
from tests.readers.saved_formats import epub, odt, pdf

PAGES = [
    [
        "The miller opened the sluice, and the water ran to the",
        "wheel, which began to turn, slowly at first. Then he saw",
    ],
    ["Anna on the bridge, and waved to her with his red hand-", "kerchief. She waved back at"],
    ["him, since nobody else was about at that hour of the", "morning."],
]


def printed(head, foot):
    return pdf(
        [(800, 9, head(n)), (740, 10, first), (728, 10, second), (40, 9, foot(n))]
        for n, (first, second) in enumerate(PAGES, 7)
    )


@pytest.mark.parametrize(
    ("head", "foot"),
    [
        (lambda n: "Journal of Mills 12 (2020)", str),
        (lambda n: f"{n} {['Sluices', 'Bridges', 'Weather'][n - 7]}", lambda n: "Draft"),
        (lambda n: f"Page {n} of 9", lambda n: f"- {['vii', 'viii', 'ix'][n - 7]} -"),
    ],
)
def test_a_sentence_runs_past_heads_and_page_numbers(read, head, foot):
    [document], log = read("a.pdf", printed(head, foot))
    assert document.content == "\n".join(line for page in PAGES for line in page)
    assert +log.left_out == {"page headers and footers": 6}


def test_chapter_headings_and_repeated_body_lines_stay(texts):
    lines = [(740, 10, "Row, row the boat"), (728, 10, "gently down the stream")]
    pages = [[(780, 18, f"Chapter {n}"), *lines] for n in (1, 2, 3)]
    expected = (f"Chapter {n}\n\nRow, row the boat\ngently down the stream" for n in (1, 2, 3))
    assert texts("a.pdf", pdf(pages)) == ["\n\n".join(expected)]


def test_a_scan_gets_a_message(read, save):
    with pytest.raises(KpxError, match=r"a\.pdf.*seems to be a scan; run OCR"):
        read("c/a.pdf", pdf([[], []]))
    reader = CorpusReader(save("c/b.pdf", pdf([[], [(700, 10, "Words.")]])).parent)
    assert [document.content for document in reader] == ["Words."]
    assert "pages without text, which may be scans (1)" in reader.log.lines()[0]
    assert "scan" in reader.log.passed_over[0].reason


def test_a_pdf_is_read_unless_it_takes_a_password_to_open(texts):
    def locked(password):
        writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf([[(700, 10, "Words.")]])))
        writer.encrypt(password, "owner", algorithm="AES-128")
        writer.write(buffer := io.BytesIO())
        return buffer.getvalue()

    assert texts("a.pdf", locked("")) == ["Words."]
    with pytest.raises(KpxError, match="needs a password"):
        texts("a.pdf", locked("reader"))


def test_a_book_without_its_apparatus(read):
    pages = [
        "<p>1. Mills</p>",
        '<p>Old <span epub:type="pagebreak" title="3"/>mills<a epub:type="noteref">1</a> turn.</p>',
        '<div role="doc-footnote">Slowly.</div><p>Some do not.</p>',
    ]
    [document], log = read("a.epub", epub(pages, '<reference type="toc" href="page%203.xhtml"/>'))
    assert (document.content, document.meta) == (
        "Old mills turn.\n\nSome do not.",
        {"title": "Mills"},
    )
    assert log.left_out["notes"] == 1


def test_a_locked_book_gets_a_message(read):
    lock = {"META-INF/encryption.xml": '<e><CipherReference URI="book/page%201.xhtml"/></e>'}
    with pytest.raises(KpxError, match="DRM"):
        read("a.epub", epub(["x"], others=lock))


def test_opendocument_is_read_as_it_is_shown(read):
    style = (
        '<style:style style:name="T1"><style:text-properties text:display="none"/></style:style>'
    )
    text = """<text:tracked-changes><text:deletion><text:p>No</text:p></text:deletion>
        </text:tracked-changes>
        <text:table-of-content><text:p>Mills 1</text:p></text:table-of-content>
        <text:p>Old<text:s/>mills<text:note><text:p>A note</text:p></text:note><text:tab
        />turn<text:span text:style-name="T1"> ask Jo</text:span>.</text:p>"""
    [document], log = read("a.odt", odt(text, style))
    assert document.content == "Old mills turn."
    assert log.left_out.total() == 4


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (r"\ansicpg1251 \'f0\'e5\'ea\'e0 \u-10179?\u-8704?", "река 😀"),
        (r"One\cell Two\cell\row C:\\par\line x", "One\n\nTwo\n\nC:\\par\nx"),
        (r"{\header Draft}Old {\v ask Jo}{\deleted new }mills\v no\v0  turn", "Old mills turn"),
        (r'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{\ul Mills}}}', "Mills"),
        ("Title\\\nText", "Title\n\nText"),
    ],
)
def test_rich_text(texts, markup, expected):
    assert texts("a.rtf", f"{{\\rtf1\\ansi {markup}}}") == [expected]


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(
        f"00:{a:06.3f} --> 00:{b:06.3f}\n{text}\n\n" for a, b, text in cues
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (vtt((0, 1, "<v Ida>the old"), (1, 2, "mill"), (2, 3, "<v Jo>yes")), "the old mill\n\nyes"),
        (vtt((0, 1, "[door slams]\n- Who?\n- Me")), "Who?\n\nMe"),
        (vtt((0, 1, "the old"), (1, 1.01, "the old"), (1.01, 2, "the old\nmill")), "the old mill"),
        (vtt((0, 1, "(sighs) IDA: One (or two)."), (1, 2, "Note: no")), "One (or two). Note: no"),
        (vtt((0, 1, "Jo Lee: a"), (1, 2, "Jo Lee: mill"), (2, 3, "Ida: yes")), "a mill\n\nyes"),
        (vtt((0, 1, "No."), (1, 2, "No.")), "No. No."),
        ("1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<font color=red>1 < 2</font>\n", "1 < 2"),
    ],
)
def test_subtitles(texts, content, expected):
    assert texts("a.srt", content) == [expected]


def test_a_cue_with_a_broken_time_is_not_lost_in_silence(read):
    content = "1\n00:00:01,000 --> 00:00:02,000\nOne.\n\n2\n00:00:0x --> 00:00:04,000\nTwo.\n"
    with pytest.raises(KpxError, match="--skip-bad"):
        read("a.srt", content)
