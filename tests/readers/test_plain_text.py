import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.readers.asides import remove_asides
from kpx_spacy.readers.cleaning import set_off_headings

LONG = "The committee met on a wet morning and agreed on nothing at all, as usual."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We won. [Applause] Thank you.", "We won. Thank you."),
        ("We won. (Laughter and applause.) Yes.", "We won. Yes."),
        ("I have plenty—[laughter]—of plans.", "I have plenty—of plans."),
        ("We did it [applause].", "We did it."),
        ("One.\n[Applause]\nTwo.", "One.\nTwo."),
        ("A title\n\n[Music] [Cheers] Two.", "A title\n\nTwo."),
        ("Ja. (Beifall) Nein.", "Ja. Nein."),
        ("Ja.\n(Lebhafter Beifall bei der Opposition –\nZuruf: Nie!)\nNein.", "Ja.\nNein."),
        ("Oui. (Applaudissements sur tous les bancs.) Non.", "Oui. Non."),
        ("Go on. [The audience stood up.] Now.", "Go on. Now."),
        ("[Applause]", ""),
    ],
)
def test_asides_are_removed(text, expected):
    assert remove_asides(text)[0] == expected


@pytest.mark.parametrize(
    "text",
    [
        "A [MASK] and a <mask>. R&D <b>costs</b> rose.",
        '"He [the minister] were [sic] there" [12] (Smith 2001).',
        "She has a BA (Music). Rest (laughter is the best medicine) helps.",
        "Die Reaktion (Beifall von allen Seiten) überraschte ihn.",
        '"They [the audience] left."',
    ],
)
def test_other_brackets_are_text(text):
    assert remove_asides(text) == (text, 0)


@given(st.lists(st.sampled_from(["word", "Ende.", "(so)", "[Applause]", "(Beifall)"])), st.data())
def test_removing_asides_keeps_all_other_words(parts, data):
    text = "".join(part + data.draw(st.sampled_from([" ", "\n"])) for part in parts)
    kept = [part for part in parts if part not in ("[Applause]", "(Beifall)")]
    cleaned, n_removed = remove_asides(text)
    assert (cleaned.split(), n_removed) == (kept, len(parts) - len(kept))
    assert "\n\n" not in cleaned


def test_asides_are_counted_or_kept(read, texts):
    text = " Yes. [Applause]\r\nNo. [Laughter]\r\n"
    documents, log = read("a.txt", text)
    assert documents[0].content == "Yes.\nNo."
    assert log.lines() == ["Left out of the text: transcript asides (2)."]
    assert texts("a.txt", text, verbatim=True) == [text]
    assert texts("a.txt", "", verbatim=True) == [""]


def test_a_heading_directly_above_its_paragraph():
    assert set_off_headings(f"News\n{LONG}\nMore news\n{LONG}") == (
        f"News\n\n{LONG}\nMore news\n\n{LONG}"
    )


@given(
    st.lists(st.sampled_from(["Rat", "Donaudampfschiff", "und", "Ende."]), min_size=40),
    st.integers(20, 120),
)
def test_wrapped_lines_are_not_headings(words, width):
    text = textwrap.fill(" ".join(words), width)
    assert set_off_headings(text) == text
