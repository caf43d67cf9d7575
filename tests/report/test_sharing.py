"""What a page gives away of the corpus."""

import lxml.html
import pytest

from kpx_spacy import Document, Results, export, rank_corpus
from kpx_spacy.report.methods import quoted_share
from kpx_spacy.report.terminal import print_summary

COUNTS = {"lang": "en", "phraseness": "count-pmi", "lists": ["phrases"], "min_count": 2}
BANNER = "Printed for the members of the harbour society only."


@pytest.fixture(scope="module")
def ferry(tmp_path_factory):
    """Of 233 words, only the 6 of the short documents are near a row."""
    far = " ".join(f"w{number}" for number in range(200))
    texts = ["Night ferry late.", "Missed night ferry.", far, *[BANNER] * 3]
    ids = ["/news/2021/a", "b /2", "c", "d", "e", "f"]
    corpus = [
        Document(id, text, {"desk": "/sport/local"}) for id, text in zip(ids, texts, strict=True)
    ]
    return rank_corpus(corpus, tmp_path_factory.mktemp("ferry"), **COUNTS)


def test_the_page_and_the_last_lines_say_how_much_text_it_holds(ferry, capsys):
    share = "3% of the corpus's text (6 of 233 words)"
    page = lxml.html.parse(ferry.out / "report.html").getroot()
    assert share in page.get_element_by_id("quoted").text_content()
    assert "w100" not in page.text_content()
    print_summary(Results(ferry.out), 5)
    assert share in capsys.readouterr().out.splitlines()[-2]


@pytest.mark.parametrize(
    ("quoted", "said"), [(0, "0%"), (1, "under 1%"), (999, "over 99%"), (1000, "100%")]
)
def test_rounding_never_makes_it_none_or_all(quoted, said):
    assert quoted_share({"quoted_words": quoted, "corpus": {"words": 1000}}).startswith(said)


def test_a_page_to_publish_has_the_lists_and_no_running_text(ferry, tmp_path):
    export(ferry, tmp_path / "lists.html")
    report, published = (
        path.read_text("utf-8") for path in (ferry.out / "report.html", tmp_path / "lists.html")
    )
    for text in ("ferry late", "Missed", "harbour society"):
        assert text in report and text not in published
    assert ferry.phrases["phrase"][0] in published


def test_a_page_to_publish_quotes_no_sentence_through_a_slot(tmp_path):
    fillers = ["sea", "sea", "hill", "stone mill", "back lane", "hay barn", "old dam", "far shore"]
    texts = [f"Ida{n} went from the {it} to town{n}." for n, it in enumerate(fillers)]
    results = rank_corpus(texts, tmp_path / "out", **COUNTS | {"lists": ["patterns"]})
    assert "stone mill (1)" in " ".join(results.patterns["fillers"].dropna())
    export(results, tmp_path / "lists.html")
    published = (tmp_path / "lists.html").read_text("utf-8")
    assert "sea (2) | hill (1)" in published and "stone mill" not in published


def test_a_variants_line_counts_as_quoted_and_is_not_published(slots, tmp_path):
    assert slots.run["quoted_words"] == slots.run["corpus"]["words"]
    export(slots, tmp_path / "lists.html")
    report, published = (
        path.read_text("utf-8") for path in (slots.out / "report.html", tmp_path / "lists.html")
    )
    for text in ("Zoe", "at noon", "Ida0", "stone mill"):
        assert text in report and text not in published
    assert '"filler":"tea"' in published and '"filler":"old dogs"' in published


def test_ids_and_values_with_slashes_are_shown_as_given(ferry):
    report = (ferry.out / "report.html").read_text("utf-8")
    assert all(text in report for text in ('"/news/2021/a"', '"b /2"', "desk: /sport/local"))
