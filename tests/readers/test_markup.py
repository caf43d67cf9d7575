import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from kpx_spacy.errors import KpxError


def tei(text, header=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader>\n'
        f"<text>{text}</text></TEI>"
    )


def test_a_page_without_its_furniture(read):
    documents, log = read(
        "a.html",
        """<title>A  page</title><meta name="author" content="Al"><style>p {}</style>
        <header>Site</header><nav>Home</nav><article><header><h1>News</h1></header>
        Red <!-- no --><b>ta</b>pe<sup><a href="#n1">1</a></sup>

        &amp; more<br>words<script>x()</script><p hidden>No<ul><li>One<li>Two</ul>
        <pre>Old\n\ntext</pre></article><footer>Imprint</footer>""",
    )
    assert documents[0].content == "News\n\nRed tape & more\nwords\n\nOne\n\nTwo\n\nOld\n\ntext"
    assert documents[0].meta == {"title": "A page", "author": "Al"}
    assert log.left_out["menus, footers and side boxes"] == 3


def test_a_page_in_the_encoding_that_it_declares(texts):
    text = "Zażółć gęślą jaźń, był to zwykły dzień."
    assert texts("a.html", f'<meta charset="windows-1250"><p>{text}'.encode("cp1250")) == [text]


def test_tags_that_are_never_closed_lose_no_text(texts):
    assert texts("a.html", "<font>word " * 1000)[0].split() == ["word"] * 1000


def test_markdown(read):
    documents, log = read(
        "a.md",
        "---\nyear: 2001\nlang: no\ntags: [a, b]\n---\nTitle\n=====\nA [link](x.html) and\n*more*."
        "\n\n    Indented prose.\n\n```\ncode()\n```\n- one\n- two",
    )
    assert documents[0].content == "Title\n\nA link and more.\n\nIndented prose.\n\none\n\ntwo"
    assert documents[0].meta == {"year": "2001", "lang": "no", "tags": "a|b"}
    assert log.left_out == {"code blocks": 1}


def test_word_with_tracked_changes_and_a_table(texts):
    document = docx.Document()
    paragraph = document.add_paragraph("Cold\t")._p
    for change in ["<w:del {}><w:r><w:delText>hands", "<w:ins {}><w:r><w:t>feet"]:
        ends = "</w:delText></w:r></w:del>" if "del" in change else "</w:t></w:r></w:ins>"
        paragraph.append(parse_xml(change.format(nsdecls("w")) + ends))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["One", "Two"], strict=True):
        cell.text = text
    document.save(stream := io.BytesIO())
    assert texts("a.docx", stream.getvalue()) == ["Cold feet\n\nOne\n\nTwo"]


def test_a_play_has_a_document_for_each_speech(read):
    header = """<fileDesc><titleStmt><title>Play</title>
        <author><persName><forename>A</forename><surname>B</surname></persName></author></titleStmt>
        <publicationStmt><date when="2020"/></publicationStmt>
        <sourceDesc><bibl><date>May 1850</date></bibl></sourceDesc></fileDesc>
        <person xml:id="ann" sex="F"><persName>Ann</persName></person>"""
    body = """<front><castList><castItem>Ann</castItem></castList></front><body>
        <div><head>Act</head>
        <sp who="#ann"><speaker>ANN.</speaker><l>Go<stage>points</stage>and</l><l>see.</l></sp>
        <sp><speaker>BOB:</speaker><p>No<note>He lies.</note>.</p></sp></div></body>"""
    documents, log = read("p.xml", tei(body, header))
    assert [(d.content, d.meta.get("speaker")) for d in documents] == [
        ("Act", None),
        ("Go and see.", "ann"),
        ("No.", "BOB"),
    ]
    expected = {"title": "Play", "author": "A B", "year": "1850", "sex": "F", "chapter": "Act"}
    assert documents[1].meta.items() >= expected.items()
    expected = {"speaker labels": 2, "stage directions": 1, "notes": 1, "TEI headers": 1}
    assert log.left_out.items() >= expected.items()


def test_a_novel_has_a_document_for_each_chapter(read):
    body = """<body><div type="part"><head>Part</head>
        <div type="chapter"><head>I</head><p>One.</p><div><head>Aside</head><p>Two.</p></div></div>
        <div type="chapter" n="II"><p>Three.</p></div></div></body>"""
    assert [(d.id, d.meta["chapter"], d.content) for d in read("n.xml", tei(body))[0]] == [
        ("n.xml#1", "I", "Part\n\nI\n\nOne.\n\nAside\n\nTwo."),
        ("n.xml#2", "II", "Three."),
    ]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('Ver-\n <lb break="no"/>bindung<lb/>und', "Verbindung und"),
        ("Ver¬\n<lb/>bindung", "Verbindung"),
        ("<choice>\n <sic>teh</sic>\n <corr>the</corr>\n</choice>re", "there"),
        ("<app><lem>this</lem><rdg>that</rdg></app> one", "this one"),
        ('<w>Red</w><w join="right">tape</w>\n <pc>.</pc>', "Red tape."),
        ("red <fw>12</fw><pb/> tape", "red tape"),
    ],
)
def test_editorial_markup(texts, markup, expected):
    assert texts("a.xml", tei(f"<body><p>{markup}</p></body>")) == [expected]


def test_each_work_of_a_tei_corpus_has_its_own_header(read):
    works = (tei(f"<p>{t}.</p>", f"<titleStmt><title>{t}</title></titleStmt>") for t in "AB")
    documents, _ = read("c.xml", f"<teiCorpus>{''.join(works)}</teiCorpus>")
    assert [(d.meta["title"], d.content) for d in documents] == [("A", "A."), ("B", "B.")]


def test_only_internal_entities_are_resolved(texts, save):
    outside = save("outside.ent", "outside")
    page = tei("<p>An &word; word</p>")
    assert texts("a.xml", '<!DOCTYPE TEI [<!ENTITY word "inner">]>' + page) == ["An inner word"]
    with pytest.raises(KpxError, match="not well-formed XML"):
        texts("a.xml", f'<!DOCTYPE TEI [<!ENTITY word SYSTEM "{outside.as_uri()}">]>{page}')


def test_xml_that_is_broken_or_not_tei(read):
    with pytest.raises(KpxError, match=r"a\.xml, line 2: not well-formed"):
        read("a.xml", tei("<p>R & D</p>"))
    with pytest.raises(KpxError, match="not TEI: its root is <rss>"):
        read("a.xml", "<rss/>")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<w>in</w><rs><w>New</w><hi><w>Ely</w></hi></rs><pc>,</pc><w>too</w>", "in New Ely, too"),
        ("<w><w>ca</w><w>n't</w></w><pb/><w>go</w>", "can't go"),
        ('old<cb break="yes"/>mill<milestone break="yes"/>wh<pb/>eel', "old mill wheel"),
        (
            "wa-\n  <lb/>\n<fw>3</fw> <pb/>ter and mil-<pb/>ler -<lb/>so",
            "wa-\nter and mil-\nler - so",
        ),
        ("a <app><rdgGrp><rdg>big</rdg><rdg>bog</rdg></rdgGrp><rdg>bag</rdg></app>", "a big"),
        ("a <app><rdg>bog</rdg><rdgGrp><lem>big</lem></rdgGrp><wit>B</wit></app>", "a big"),
        ("un<app>\n <lem>kind</lem>\n <rdg>fair</rdg>\n</app>ly", "unkindly"),
        ("<name><forename>Ida</forename><surname>Lee</surname></name>'s", "Ida Lee's"),
        ('a big<app from="#x"><rdg>bog</rdg></app>', "a big"),
    ],
)
def test_words_stay_apart_and_one_reading_stays(texts, markup, expected):
    assert texts("a.xml", tei(f"<body><p>{markup}</p></body>")) == [expected]


def test_a_large_file_without_line_breaks(texts):
    paragraphs = f'<p rend="{"ü" * 50_000}">Mühle.</p>' * 120
    assert texts("a.xml", tei(paragraphs))[0].split() == ["Mühle."] * 120


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space='preserve'>{text}</w:t></w:r>"


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def field(mark):
    return f"<w:r><w:fldChar w:fldCharType='{mark}'/></w:r>"


STYLES = [
    "<w:style {} w:styleId='Verzeichnis2'><w:name w:val='toc 2'/></w:style>",
    "<w:style {} w:styleId='Memo'><w:name w:val='Memo'/><w:rPr><w:vanish/></w:rPr></w:style>",
]
MILL = paragraph(run("Old mill"))
CONTENTS, HIDDEN = "tables of contents and indexes", "hidden passages"
WORD_BODIES = [
    ("<w:p><w:r><w:t>Old</w:t><w:ptab/><w:t>mill</w:t></w:r></w:p>", None),
    (
        paragraph(run("Old "), properties="<w:rPr><w:moveFrom/></w:rPr>") + paragraph(run("mill")),
        None,
    ),
    (paragraph(run("Ol"), properties="<w:rPr><w:del/></w:rPr>") + paragraph(run("d mill")), None),
    (paragraph(run("Old mill", "<w:vanish w:val='0'/>"), run("?", "<w:vanish/>")), HIDDEN),
    (paragraph(run("Old mill"), run(" ask Jo", "<w:rStyle w:val='Memo'/>")), HIDDEN),
    (paragraph(run("Ask Jo"), properties="<w:pStyle w:val='Memo'/>") + MILL, HIDDEN),
    (paragraph(run("Mill 2"), properties="<w:pStyle w:val='Verzeichnis2'/>") + MILL, CONTENTS),
    (
        "<w:sdt><w:sdtPr><w:docPartObj><w:docPartGallery w:val='Table of Contents'/>"
        f"</w:docPartObj></w:sdtPr><w:sdtContent>{MILL}</w:sdtContent></w:sdt>{MILL}",
        CONTENTS,
    ),
    (
        paragraph(field("begin"), "<w:r><w:instrText> TOC \\o</w:instrText></w:r>", run("Mill"))
        + paragraph(field("begin"), run("2"), field("end"), run("Dam"), field("end"))
        + MILL,
        CONTENTS,
    ),
]


@pytest.mark.parametrize(("body", "left_out"), WORD_BODIES)
def test_word_is_read_as_it_is_shown(read, body, left_out):
    document = docx.Document()
    document.styles.element.extend(parse_xml(style.format(nsdecls("w"))) for style in STYLES)
    document.element.body[:0] = list(parse_xml(f"<w:body {nsdecls('w')}>{body}</w:body>"))
    document.save(stream := io.BytesIO())
    documents, log = read("a.docx", stream.getvalue())
    assert documents[0].content == "Old mill"
    assert list(log.left_out) == ([left_out] if left_out else [])
