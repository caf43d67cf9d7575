"""Headings and emphasis, as marks on the text."""

import io

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.readers import markup


@pytest.fixture
def looks(read):
    def looks(name, content):
        [document] = read(name, content, verbatim=True)[0]
        return {(document.content[start:end], look) for start, end, look in document.layout}

    return looks


def test_a_page_has_the_looks_of_its_tags_and_inline_styles(looks):
    page = """<nav><b>Menu</b></nav><h1> Red   tape </h1><p>It <del><b>was</b></del>is
        <b>cut <i>öff</i></b>, <a href=x>😀 here</a> <a id=y>not</a> <b> </b>
        <span style="FONT-WEIGHT: 700">now</span>.<h3>More</h3><ul><li>One<li><u>Two</u></ul>
        <table><tr><td>Cell</table>"""
    assert looks("a.html", page) == {
        *[("Red tape", "title"), ("cut öff", "bold"), ("öff", "italic"), ("here", "link")],
        *[("now", "bold"), ("More", "heading"), ("One", "list"), ("Two", "list")],
        *[("Two", "underline"), ("Cell", "table")],
    }


def test_markdown_has_them_too(looks):
    assert looks("a.md", "## Red tape\n\nIt is **cut**.") == {
        ("Red tape", "heading"),
        ("cut", "bold"),
    }


def test_a_word_file_has_the_looks_of_its_styles_and_runs(looks):
    document, stream = docx.Document(), io.BytesIO()
    document.add_heading("Red tape", 0)
    document.add_heading("Cold feet", 2)
    paragraph = document.add_paragraph("It is ")
    paragraph.add_run("cut ").bold = True
    paragraph.add_run("off ", "Emphasis")
    paragraph.add_run("not ", "Strong").bold = False
    paragraph.add_run("nor ").underline = False
    paragraph.add_run("now").underline = True
    document.add_paragraph("One", "List Bullet")
    document.add_table(1, 1).cell(0, 0).text = "Cell"
    document.save(stream)
    assert looks("a.docx", stream.getvalue()) == {
        *[("Red tape", "title"), ("Cold feet", "heading"), ("cut", "bold"), ("off", "italic")],
        *[("now", "underline"), ("One", "list"), ("Cell", "table")],
    }


def test_a_text_that_is_cleaned_has_no_marks_to_go_stale(read):
    assert read("a.html", "<p>[Applause] <b>Red</b> tape")[0][0].layout == ()


@given(st.lists(st.sampled_from(["<p>", "<br>", " ", "\n", "a-", "\xad ", "é", "𝔸", "<b>X</b>"])))
def test_marks_stay_on_their_letters_whatever_happens_to_the_spaces(pieces):
    root = markup.parse_html("".join(pieces))
    roles = {"p": markup.BLOCK, "br": markup.NEW_LINE}
    collector = markup.TextCollector(lambda element: roles.get(element.tag, markup.INLINE), {})
    text, layout = collector.text_and_layout(root, lambda element: ["bold"] * (element.tag == "b"))
    assert text == collector.text_of(root)
    assert layout == tuple((at, at + 1, "bold") for at, letter in enumerate(text) if letter == "X")
