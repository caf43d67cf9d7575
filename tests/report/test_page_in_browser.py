import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from kpx_spacy import Results, rank_corpus
from kpx_spacy.report.page import write_report
from tests.report.hostile import HEBREW, MARKUP

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not BROWSER, reason="Chromium is not on the PATH")
# Named points are the only thing that is painted orange.
FIRST_NAMED_POINT = """canvas => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const pixel = new Uint32Array(data.buffer).indexOf(0xff0b56b4);
    return { x: pixel % width, y: Math.floor(pixel / width) };
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a page, and at the end checks that it logged nothing and fetched nothing."""
    page, unwanted = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("console", lambda message: unwanted.append(message.text))
    page.on("pageerror", unwanted.append)
    page.on("request", lambda sent: sent.url.endswith("/report.html") or unwanted.append(sent.url))

    def open_page(folder):
        page.goto((folder / "report.html").as_uri())
        return page

    yield open_page
    assert page.locator("img, b, i").count() == 0
    page.close()
    assert unwanted == []


def phrases(page, view="phrases"):
    return page.locator(f"#{view} td.phrase > bdi").all_text_contents()


def open_row(page, phrase):
    page.fill("#phrases [type=search]", phrase)
    page.locator("#phrases").get_by_text(phrase, exact=True).click()


def test_tables_sort_search_and_filter(visit, results):
    page = visit(results.out)
    for name, table in results.tables().items():
        page.click(f"#tab-{name}")
        assert phrases(page, name)[:50] == table["phrase"].tolist()[:50]
        page.click(f"#{name} button[name=frequency]")
        by_frequency = table.sort_values("frequency", ascending=False, kind="stable")
        assert phrases(page, name)[:50] == by_frequency["phrase"].tolist()[:50]
    page.click("#tab-phrases")
    page.click("#phrases button[name=rank]")
    page.fill("#phrases [type=search]", "TÁPE")
    page.fill("#phrases input[name=frequency]", "10")
    page.select_option("#phrases select", "2")
    wanted = results.phrases.query("phrase.str.contains('tape') and frequency >= 10 and words == 2")
    assert phrases(page) == wanted["phrase"].tolist() != []
    page.check("#phrases [name=all]")
    assert page.locator("#phrases th button[name=first_cond]").count() == 1


def test_a_click_shows_the_lines_the_dispersion_and_the_probabilities(visit, results):
    page, lines = visit(results.out), results.kwic("red tape")
    open_row(page, "red tape")
    assert page.locator(".lines mark").all_text_contents() == lines["match"].tolist()
    assert page.locator(".lines .source bdi").all_text_contents() == lines["document"].tolist()
    assert page.locator(".lines .repeat").count() == lines["repeat"].sum() > 0
    bars = [int(bar.get_attribute("data-count")) for bar in page.locator(".bars > div").all()]
    assert bars == lines.groupby("document").size().tolist()
    row = results.phrases.set_index("phrase").loc["red tape"]
    shown = [tr.get_attribute("title").split()[-1] for tr in page.locator(".odds tr").all()]
    expected = row[["first_cond", "first_prior", "last_cond", "last_prior"]].tolist()
    assert list(map(float, shown)) == pytest.approx(expected, rel=1e-4)
    page.select_option("#detail select", "right context")
    following = [text.split()[0] for text in page.locator(".after").all_text_contents()]
    assert following == sorted(following)


def test_markup_and_formulas_stay_text(visit, results):
    page = visit(results.out)
    open_row(page, "+1 vote")
    assert page.text_content("#detail h2") == "+1 vote"
    open_row(page, "</script>")
    assert MARKUP in page.locator(".lines .line").first.text_content()
    page.click("#tab-methods")
    assert page.locator("#duplicates td").all_text_contents()[:3] == [
        "<i>4</i>",
        "whole",
        "<i>0</i>",
    ]
    assert page.title() == "Corpus report"


def test_right_to_left_lines_begin_on_the_right(visit, tmp_path):
    texts = [f"{word} אמר להם {HEBREW} בבוקר." for word in ("הוא", "דוד")]
    rank_corpus(texts, tmp_path, lang="he", phraseness="count-pmi", lists=["phrases"])
    page = visit(tmp_path)
    open_row(page, HEBREW)
    before, match, after = (
        part.bounding_box()["x"] for part in page.locator(".line > *").all()[:3]
    )
    assert before > match > after


def test_the_keyboard_alone_reaches_a_row_on_a_narrow_screen(visit, results):
    page = visit(results.out)
    page.set_viewport_size({"width": 380, "height": 700})
    page.reload()
    for key in ["Tab", "ArrowRight", *["Tab"] * 10, "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    assert page.text_content("#detail:focus h2") == results.keyphrases["phrase"][1]
    page.keyboard.press("Escape")
    assert page.is_hidden("#detail")
    assert page.get_attribute("tr:focus", "data-row") == "1"
    assert page.locator("html").evaluate("page => page.scrollWidth") == 380


def test_points_of_the_plot_can_be_identified(visit, results):
    page = visit(results.out)
    table = results.keyphrases.dropna(subset=["keyness", "phraseness"])
    page.click("#tab-plot")
    page.press("#plot canvas", "ArrowRight")
    assert page.text_content(".tip bdi") == table["phrase"].iloc[0]

    sought = table["phrase"].iloc[-1]
    page.fill("#plot [type=search]", sought)
    point = page.locator("#plot canvas").evaluate(FIRST_NAMED_POINT)
    page.hover("#plot canvas", position=point)
    pointed_at = page.text_content(".tip bdi")
    page.click("#plot canvas", position=point)
    assert sought.lower() in pointed_at.lower()
    assert page.text_content("#detail h2") == pointed_at


def test_50000_rows_with_odd_columns_beside_an_empty_list(visit, results, tmp_path):
    shutil.copytree(results.out / "store", tmp_path / "store")
    large, n = Results(tmp_path), 50_010
    table = pd.DataFrame({"rank": np.arange(n) + 1, "phrase": [f"row {i}" for i in range(n)]})
    odd = np.where(np.arange(n) % 2, np.nan, np.arange(n))
    table = table.assign(score=np.inf, frequency=5, documents=1, novel=odd, nothing=np.nan)
    table.to_parquet(large.run_folder / "keyphrases.parquet")
    table[:0].to_parquet(large.run_folder / "phrases.parquet")
    large.run["lists"]["keyphrases"]["rows"] = n
    large.run["lists"]["phrases"] = {"rows": 0, "why_empty": "Lower --min-count."}
    del large.run["lists"]["patterns"]
    write_report(large, tmp_path / "report.html")

    page = visit(tmp_path)
    assert "keyphrases.tsv has all 50,010" in page.text_content("#keyphrases [role=status]")
    page.check("#keyphrases [name=all]")
    page.click("#keyphrases button[name=novel]")
    assert phrases(page, "keyphrases")[:2] == ["row 49998", "row 49996"]
    assert page.locator("#keyphrases tbody tr").count() <= 200
    page.fill("#keyphrases [type=search]", "row 43211")
    assert phrases(page, "keyphrases") == ["row 43211"]
    page.click("#tab-phrases")
    assert page.text_content("#phrases") == "No phrases. Lower --min-count."
