"""Tables, the opened row and the address."""

import base64
import io
import re
import shutil
import unicodedata

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from selenium.webdriver import Keys

from kpx_spacy import Document, Results, export, rank_corpus, read_tsv
from kpx_spacy.report.page import write_report
from tests.corpus.texts import varied
from tests.report.hostile import HEBREW, MARKUP

FAMILY = "👨‍👩‍👧"
LONG_NAME = "/news/2021/a rather long name for a document, which goes on and on/b /2"


def letters(text):
    return re.sub("[^A-Za-z]", "", unicodedata.normalize("NFKC", text))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    texts = varied("cat’s paw", "große Straße", f"{FAMILY * 20} hot air {FAMILY * 20}", times=3)
    hebrew = " ".join(f"{word} אמר להם {HEBREW} בבוקר." for word in ("הוא", "דוד"))
    corpus = [
        Document(LONG_NAME, " ".join(texts), {"section": "/sport/local"}),
        Document("b /2", hebrew, {"section": "news /local/ desk"}),
    ]
    settings = {"phraseness": "count-pmi", "lists": ["phrases"], "min_count": 2, "names": True}
    out = tmp_path_factory.mktemp("awkward")
    return rank_corpus(corpus, out, lang="en", dispersion_by="section", **settings)


def test_the_address_holds_a_view_that_can_be_saved(page, link_to, results):
    page.open(link_to(results), view="phrases")
    assert page.phrases() == results.phrases["phrase"].tolist()[:100]
    page.click("th [name=frequency]")
    for name, value in {"q": "TÁPE", "frequency": "10", "least": "2", "most": "2"}.items():
        page.fill(f"input[name={name}]", value)
    wanted = results.phrases.query("phrase.str.contains('tape') and frequency >= 10 and words == 2")
    wanted = wanted.sort_values("frequency", ascending=False, kind="stable")["phrase"].tolist()
    assert page.phrases() == wanted != []
    assert read_tsv(io.BytesIO(page.download("[name=save]")))["phrase"].tolist() == wanted

    page.click("#tab-patterns")
    assert page.text("#detail h2") == results.patterns["phrase"][0]
    page.browser.back()
    page.until(lambda: page.phrases() == wanted)
    page.browser.refresh()
    assert page.phrases() == wanted and page.text("#detail h2") == wanted[0]
    page.fill("[name=q]", "no such row")
    assert page.phrases() == page.all("#detail") == []


def test_an_opened_row_has_its_lines_dispersion_and_probabilities(page, link_to, results):
    page.open(link_to(results), view="phrases", row="red tape")
    lines, row = results.kwic("red tape"), results.phrases.set_index("phrase").loc["red tape"]
    assert page.texts(".lines mark") == lines["match"].tolist()
    assert page.texts(".lines .source bdi") == lines["document"].tolist()
    assert len(page.all(".lines .repeat")) == lines["repeat"].sum() > 0
    bars = dict(zip(*(page.texts(f".dispersion .{n}") for n in ("label", "number")), strict=True))
    assert bars == lines.groupby("document").size().astype(str).to_dict()
    shown = [float(title.split()[-1]) for title in page.all(".odds tr", "node.title")]
    expected = row[["first_cond", "first_prior", "last_cond", "last_prior"]].tolist()
    assert shown == pytest.approx(expected, rel=1e-4)
    page.choose("order", "right")
    following = [text.split()[0] for text in page.texts(".after")]
    assert following == sorted(following)
    saved = read_tsv(io.BytesIO(page.download("[name=save-lines]")))
    assert sorted(saved["document"]) == sorted(lines["document"])


def test_an_idiom_has_its_members_marked_and_their_evidence(page, link_to, idioms):
    page.open(link_to(idioms), row="take for granted")
    assert page.texts(".match") == idioms.kwic("take for granted")["match"].tolist()
    marks = page.all(".match", "[...node.children].map((mark) => mark.textContent)")
    assert marks == [["took", "for granted"], ["take", "for granted"], ["took for granted"]]
    assert "67% with a gap" in page.text(".facts") and "took … for granted" in page.text(".forms")
    bars = zip(page.texts(".members .label"), page.texts(".members .number"), strict=True)
    shown = " | ".join(f"{word} {bits.removesuffix(' bits')}" for word, bits in bars)
    assert shown == idioms.idioms.set_index("phrase")["evidence"]["take for granted"] != ""


def test_markup_in_a_text_or_an_id_stays_text(page, link_to, results):
    phrase = next(phrase for phrase in results.phrases["phrase"] if "</script>" in phrase)
    page.open(link_to(results), view="phrases", row=phrase)
    assert page.text("#detail h2") == phrase and MARKUP in page.text(".lines .line")
    page.click("#tab-methods")
    assert page.texts("#duplicates td")[:3] == ["<i>4</i>", "whole", "<i>0</i>"]
    assert page.browser.title == "Corpus report"


def test_awkward_spellings_and_names_are_found_and_shown_whole(page, link_to, awkward):
    page.open(link_to(awkward))
    for typed, phrase in {"cat's paw": "cat’s paw", "GROSSE STRASSE": "große Straße"}.items():
        page.fill("[name=q]", typed)
        assert phrase in page.phrases()
    assert page.text(".source bdi") == LONG_NAME
    assert page.all(".source", "node.scrollWidth <= node.clientWidth") == [True]
    assert page.texts(".dispersion .label") == ["/sport/local", "news /local/ desk"]

    page.go(row="hot air")
    emoji = [text.replace("hot air", "").split() for text in page.texts(".line")]
    assert {word.replace(FAMILY, "") for line in emoji for word in line if "👩" in word} <= {""}
    page.go(row=HEBREW)
    before, match, after = page.all(".line > *", "node.getBoundingClientRect().x")[:3]
    assert before > match > after


def test_a_comparison_is_named_and_has_both_sides_lines(page, link_to, compared):
    page.open(link := link_to(compared), row="boat")
    assert page.texts("#subject strong") == page.texts("th small") == ["party=Red", "the rest"]
    assert page.texts(".sides .label") == ["party=Red", "the rest"]
    page.choose("side", "background")
    lines = compared.kwic("boat", by="form", background=True)
    assert page.texts(".lines .source bdi")[:100] == lines["document"].tolist()[:100]
    assert page.open(link, width=390).overflow() == 0


def test_the_keyboard_alone_works_every_view_at_390_pixels(page, link_to, results):
    page.open(link_to(results), width=390, height=700)
    page.tab_to("#tab-" + next(iter(results.run["lists"])))
    for tab in page.all("[role=tab]", "node.id"):
        assert page.all("[aria-selected=true]:focus", "node.id") == [tab]
        assert page.overflow() == 0, tab
        page.press(Keys.ARROW_RIGHT)
    page.go(view="phrases")
    page.tab_to("tbody tr")
    page.press(Keys.ARROW_DOWN, Keys.ENTER)
    assert page.text("#detail:focus h2") == results.phrases["phrase"][1]
    assert page.overflow() == 0
    page.press(Keys.ESCAPE)
    assert page.all("#detail") == [] and page.all("tr:focus", "node.dataset.row") == ["1"]


def test_the_page_to_publish_has_rows_but_no_lines_or_decisions(page, results, tmp_path):
    export(results, tmp_path / "lists.html")
    page.open((tmp_path / "lists.html").as_uri(), row="red tape").press("a")
    assert page.text("#detail h2") == "red tape" and page.all(".dispersion")
    assert page.all(".concordance, .decide, .sign, #tab-decisions") == []


def test_print_has_the_rows_below_the_fold_and_whole_lines(page, results):
    link = (results.out / "report.html").as_uri()
    wanted = results.phrases.query("words == 2")["phrase"].tolist()
    assert len(wanted) > 30
    page.open(link, view="phrases", row="red tape", most=2)
    lines = page.texts(".line")
    pdf = pypdfium2.PdfDocument(base64.b64decode(page.browser.print_page()))
    printed = letters("".join(sheet.get_textpage().get_text_range() for sheet in pdf))
    assert [text for text in [*wanted, *lines, "Gries"] if letters(text) not in printed] == []


def test_50000_rows_with_odd_columns_beside_an_empty_list(page, results, tmp_path):
    shutil.copytree(results.out / "store", tmp_path / "store")
    large, n = Results(tmp_path), 50_010
    table = pd.DataFrame({"rank": np.arange(n) + 1, "phrase": [f"row {i}" for i in range(n)]})
    odd = np.where(np.arange(n) % 2, np.nan, np.arange(n))
    table = table.assign(score=np.inf, frequency=5, documents=1, novel=odd, nothing=np.nan)
    table.to_parquet(large.run_folder / "keyphrases.parquet")
    table[:0].to_parquet(large.run_folder / "phrases.parquet")
    large.run["lists"] = {
        "phrases": {"rows": 0, "why_empty": "Lower --min-count."},
        "keyphrases": large.run["lists"]["keyphrases"] | {"rows": n},
    }
    write_report(large, tmp_path / "report.html")

    page.open((tmp_path / "report.html").as_uri(), all=1, sort="-novel", closed=1)
    assert "keyphrases.tsv has all 50,010" in page.text(".status")
    assert page.phrases()[:2] == ["row 49998", "row 49996"] and len(page.phrases()) <= 200
    page.open(page.browser.current_url.partition("#")[0], row="row 300")
    assert page.all("tr[aria-current]", "node.getBoundingClientRect().bottom < 901") == [True]
    page.fill("[name=q]", "row 43211")
    assert page.phrases() == ["row 43211"]
    page.click("#tab-phrases")
    assert page.text("#phrases") == "No phrases. Lower --min-count."
