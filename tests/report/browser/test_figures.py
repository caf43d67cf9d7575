"""Figures, the plot, and searches in the served page."""

import io
import struct

import lxml.etree
import pandas as pd
from selenium.webdriver import ActionChains, Keys

from kpx_spacy import read_tsv
from tests.report.serving import served


def words_in(svg):
    return list(lxml.etree.fromstring(svg).itertext())


def test_a_figure_by_year_is_saved_with_its_axes_and_numbers(page, link_to, compared):
    page.open(link_to(compared), view="keyphrases", row="boat").press("f")
    page.choose("field", "date")
    expected = compared.table_by("date", phrases="boat")
    numbers = read_tsv(io.BytesIO(page.download("[name=tsv]"))).astype({"group": str})
    pd.testing.assert_frame_equal(numbers, expected[numbers.columns], check_dtype=False, rtol=1e-4)
    svg = page.download("[name=svg]")
    titles = ["boat", "date", "Occurrences per million words (95% interval)"]
    assert {*titles, *expected["group"]} <= set(words_in(svg))
    png, drawing = page.download("[name=png]"), lxml.etree.fromstring(svg)
    assert png.startswith(b"\x89PNG") and len(png) > 10_000
    size = tuple(3 * int(drawing.get(side)) for side in ("width", "height"))
    assert struct.unpack(">II", png[16:24]) == size
    page.choose("field", "id")
    assert set(compared.grouping("id").names) <= set(words_in(page.download("[name=svg]")))


def test_a_name_in_the_plot_opens_its_own_row(page, link_to, results):
    page.open(link_to(results), view="plot")
    for place in (0, -1):
        name = page.until(lambda: page.all("text[data-row]"))[place]
        phrase = name.get_attribute("textContent")
        ActionChains(page.browser).move_to_element(name).click().perform()
        assert page.text("#detail h2") == phrase
    page.choose("y", "shape")
    assert any(
        text.startswith("shape (a heuristic")
        for text in words_in(page.download("#plot [name=svg]"))
    )
    page.press(Keys.ESCAPE)
    page.fill("[name=q]", "tape")
    page.tab_to(".plot")
    page.press(Keys.ARROW_RIGHT)
    assert "tape" in page.text(".tip bdi")


def test_any_query_gives_lines_collocates_and_a_figure(page, compared):
    with served(compared.out) as link:
        page.open(link, view="search").fill("[name=q]", "s*", Keys.ENTER)
        lines = compared.kwic("s*")
        assert page.texts(".lines mark") == lines["match"].tolist()[:100]
        page.click("[name=more]")
        assert page.texts(".lines mark") == lines["match"].tolist()[:200]
        page.choose("show", "collocates")
        assert page.texts("#collocates a") == compared.collocates("s*")["collocate"].tolist()
        page.click("#collocates a")
        page.until(lambda: page.all(".lines mark"))
        page.fill("[name=where]", "colour=red", Keys.ENTER)
        assert "colour" in page.text(".problem")
        page.fill("[name=q]", "s*", Keys.ENTER)
        page.click("#search [name=figure]")
        assert "s*" in page.until(lambda: page.texts(".figure text"))
