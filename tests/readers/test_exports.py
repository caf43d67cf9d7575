"""Debris that exports leave in a text goes, and ordinary text that resembles it stays."""

import io
import json
from collections import Counter

import docx
import pytest
import spacy

from kpx_spacy.readers.any_corpus import read_documents
from kpx_spacy.readers.cleaning import cleaned
from kpx_spacy.readers.source import ReadingOptions
from kpx_spacy.text.documents import Document


def clean(text):
    documents = list(cleaned(Document("a", text), counts := Counter()))
    return documents, +counts


def contents(text):
    return [document.content for document in clean(text)[0]]


@pytest.mark.parametrize(
    ("text", "expected", "kind", "n"),
    [
        ("Q&amp;A: it&#39;s &#x201C;caf&eacute;&rdquo;", "Q&A: it's “café”", "HTML escapes", 5),
        ("bed &amp;amp; board, R&amp;D; so", "bed & board, R&D; so", "HTML escapes", 2),
        ("\x1b[1;32mAll well\x1b[0m", "All well", "terminal colour codes", 2),
        ("Good.<br /><br />Bad.<BR>Ugly.", "Good.\n\nBad.\nUgly.", "line break tags", 3),
        ("“_So_ kind,” said _the\nold man_.", "“So kind,” said the\nold man.", "emphasis marks", 2),
        ("A *very* dull and **long** day", "A very dull and long day", "emphasis marks", 2),
        ("A ***very*** dull day", "A very dull day", "emphasis marks", 1),
        ("One._x000D_\nTwo.", "One.\nTwo.", "line break tags", 1),
        ("We [inaudible 00:12:03] left", "We left", "transcript asides", 1),
        ("One.\n\n[Illustration: A mill]\n\nTwo.", "One.\n\nTwo.", "transcript asides", 1),
        (
            "Title: Mills\n*** START OF THE PROJECT GUTENBERG EBOOK MILLS ***\nIt turned.\n"
            "*** END OF THE PROJECT GUTENBERG EBOOK MILLS ***\nYou may copy it.",
            "It turned.",
            "Project Gutenberg's headers and licences",
            2,
        ),
    ],
)
def test_debris_is_removed_and_counted(text, expected, kind, n):
    assert clean(text) == ([Document("a", expected)], {kind: n})


@pytest.mark.parametrize(
    "text",
    [
        "R&D; AT&T; x.org/?a=1&copy=2&notaname; the <br> tag and <b>bold</b>",
        "snake_case_name, __init__, _private_name, ____ and @_otter_ at x.org/_a_/b",
        "2 * 3 * 4, f*ck, *He go and *she go, p < .05*, * * *",
        "_One paragraph\n\nand another_",
        "04/05/2020, 08:00 - Rose early.\n04/05/2020, 09:30 - Note: rain.\n5/5/2020, 8:00 - Slept.",
        "09:00 Keynote: Mills\n10:00 Panel: Rivers\n11:00 Panel: Dams",
        "[09:00] Keynote: Mills\n[10:00] Lunch: Soup\n[11:00] Panel: Dams",
        "An essay\n\nBody\n\nIt has three parts.\n\nEnd of Document",
        "Document 1 of 2\n\nDear Sir, we write to complain.",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert clean(text) == ([Document("a", text)], {})


MESSAGES = [("Ida", "lunch at 12:30?"), ("Jo Lee", "note: bring\nthe map"), ("Ida", "will do")]


@pytest.mark.parametrize(
    ("layout", "date"),
    [
        ("14/05/2020, 18:02 - {}: {}", "2020-05-14"),
        ("5/14/20, 6:02\u202fPM - {}: {}", "2020-05-14"),
        ("4/5/20 6:02 p. m. - {}: {}", "4/5/2020"),
        ("[04.05.20, 18:02:11] {}: {}", "2020-05-04"),
        ("14/05/2020,\xa018:02\xa0- {}: {}", "2020-05-14"),
        ("[18:02, 14/05/2020] {}: {}", "2020-05-14"),
        ("[2020-05-14 18:02] {}: {}", "2020-05-14"),
        ("2020-05-14 18:02:11 {}: {}", "2020-05-14"),
        ("{}, [14.05.2020 18:02]\n{}\n", "2020-05-14"),
        ("[14-May-20 06:02 PM] {}\n{}\n", "2020-05-14"),
        ("{} — 05/14/2020 6:02 PM\n{}", "2020-05-14"),
        ("{}  6:02 PM\n{}", None),
        ("18:02:11 From {} to Everyone:\n\t{}", None),
        ("18:02\t{}\t{}", None),
    ],
)
def test_a_chat_has_a_document_for_each_message(layout, date):
    documents, counts = clean("\r\n".join(layout.format(*message) for message in MESSAGES))
    assert [(d.meta["speaker"], d.content) for d in documents] == MESSAGES
    assert [(d.id, d.meta.get("date")) for d in documents] == [(f"a#{n}", date) for n in (1, 2, 3)]
    assert counts == {"chat time stamps and senders": 3}


def test_a_chats_notices_are_no_messages():
    lines = [
        "Ida created the group",
        *(f"Ida added guest {number}" for number in range(6)),
        "Jo: Mensagem apagada",
        "Ida: <Medien ausgeschlossen>",
        "Jo: \u200eimage absente",
        "Jo: IMG-1.jpg (file attached)\nthe old mill",
        "Ida: This message was deleted",
        "Ida: nice <This message was edited>",
    ]
    documents, counts = clean("\n".join(f"04.05.20, 18:02 - {line}" for line in lines))
    assert [document.content for document in documents] == ["the old mill", "nice"]
    assert counts["chat notices"] == 13
    irc = "[18:02] <ida> hello\n[18:02] *** jo has joined\n[18:03] <@ida> anyone?"
    assert contents(irc) == ["hello", "anyone?"]


def test_a_transcript_loses_only_its_times_and_names():
    lines = ["Q: Why?", "A: It was cold", "and so we said this: go", "Q: And then?"]
    text = "\n".join(f"[00:0{n}:15] {line}" for n, line in enumerate(lines))
    assert contents(text) == ["Why?", "It was cold", "and so we said this: go", "And then?"]


def test_a_chat_in_json(read):
    pieces = ["the ", {"type": "bold", "text": "old"}, " mill"]
    messages = [{"from": "Ida", "text": pieces}, {"photo": "a.jpg"}, {"content": "yes"}]
    documents, _ = read("result.json", json.dumps({"name": "Mill", "messages": messages}, indent=1))
    assert [(d.content, d.meta) for d in documents] == [
        ("the old mill", {"from": "Ida"}),
        ("yes", {}),
    ]


def test_one_clear_date_settles_a_chats_others():
    documents, _ = clean("5/4/20, 9:00 - Ida: one\n5/13/20, 9:00 - Ida: two")
    assert [document.meta["date"] for document in documents] == ["2020-05-04", "2020-05-13"]


ARTICLES = [("Mill reopens", "The wheel turns.\n\nNote: it creaks."), ("Dam: a plan", "It holds.")]
EXPORTS = {
    "nexis": "{head}\n\nValley Post\n\nMay 14, 2020 Thursday 6:02 PM GMT\n\nCopyright 2020 VP\n\n"
    "Section:\xa0LOCAL\n\nLength:\xa07 words\n\nBody\n\n{body}\n\nClassification\n\n"
    "Language: ENGLISH\n\nLoad-Date: May 15, 2020\n\nEnd of Document\n\n",
    "lexisnexis": "\n      {n} of 2 DOCUMENTS\n\n      Valley Post\n\n     May 14, 2020 Thursday\n"
    "     Final Edition\n\n{head}\n\nBYLINE: I. Lee\n\nLENGTH: 7 words\n\nDATELINE: Ely\n\n"
    "{body}\n\nLOAD-DATE: May 15, 2020\n\n      Copyright 2020 VP\n",
    "factiva": "News\n{head}\nBy Ida Lee and Jo Lee\n7 words\n14 May 2020\nValley Post\nVP\n"
    "English\n© 2020 VP\n\n{body}\n\nDocument VALPOS0020200514eg5e0000{n}\n\n",
    "factiva with codes": "HD\t{head}\nWC\t7 words\nPD\t14 May 2020\nSN\tValley Post\n"
    "CY\t(c) 2020 VP\nLP\t{body}\nNS\tgcat : News\nAN\tDocument VALPOS0020200514eg5e0000{n}\n",
    "proquest": "______\n\nDocument {n} of 2\n\n{head}\n\nAuthor: Lee, Ida\n\nAbstract: None.\n\n"
    "Full text: {body}\n\nSubject: Water\n\nPublication title: Valley Post\n\n"
    "Publication date: May 14, 2020\n\n",
}


EXPORTS["nexis, copied"] = EXPORTS["nexis"].replace("End of Document", "")


def export(name):
    numbered = enumerate(ARTICLES, 1)
    return "".join(EXPORTS[name].format(n=n, head=head, body=body) for n, (head, body) in numbered)


@pytest.mark.parametrize("name", EXPORTS)
def test_a_news_export_has_a_document_for_each_article(name):
    documents, counts = clean(export(name))
    assert [d.content for d in documents] == ["\n\n".join(article) for article in ARTICLES]
    assert {(d.meta["date"], d.meta["source"]) for d in documents} == {
        ("2020-05-14", "Valley Post")
    }
    assert counts["news databases' headers and footers"] == 2


def test_a_news_export_in_word_with_a_cover_page(read):
    document = docx.Document()
    for paragraph in f"Job Number: 1\n\n1 June 2020\n\n{export('nexis')}".split("\n\n"):
        document.add_paragraph(paragraph)
    document.save(stream := io.BytesIO())
    documents, _ = read("a.docx", stream.getvalue())
    assert [(d.id, d.meta["title"]) for d in documents] == [
        ("a.docx#1", "Mill reopens"),
        ("a.docx#2", "Dam: a plan"),
    ]


def test_strings_are_cleaned_as_files_are_and_docs_are_not(save):
    text = "News\r\nWe met &amp; talked _at length_ (Applause.) and then walked home by the river."
    from_file, from_list, doc = [], [], spacy.blank("en")(text)
    [expected] = read_documents(save("a.txt", text), ReadingOptions(), from_file)
    documents = list(read_documents([text, doc], ReadingOptions(), from_list))
    assert documents[0].content == expected.content != text
    assert documents[1].content is doc
    assert from_list == from_file != []


def test_verbatim_text_keeps_its_debris(texts):
    text = export("nexis") + "&amp; _so_"
    assert texts("a.txt", text, verbatim=True) == [text]
