"""No decision that is made in the page is lost."""

from urllib.parse import urlsplit

from selenium.webdriver import Keys

from kpx_spacy.report.decisions import Decisions
from kpx_spacy.report.page import write_report
from tests.report.hostile import MARKUP
from tests.report.serving import served


def said(results):
    return {v.phrase: (v.decision, v.note) for v in Decisions(results).read()[0]}


def test_keys_decide_and_the_download_is_a_decisions_file(page, link_to, results, copied):
    results = copied(results)
    first, second, third = results.phrases["phrase"][:3]
    page.open(link_to(results), view="phrases")
    page.press("a", "r", "a", Keys.ARROW_UP, "u", "n", f"={MARKUP}", Keys.ENTER)
    page.browser.refresh()
    assert page.all("tbody tr", "node.dataset.decision")[:3] == ["accept", "reject", ""]
    page.click("#tab-decisions")
    page.until(lambda: f"={MARKUP}" in page.texts(".written"))
    (results.out / "decisions.tsv").write_bytes(page.download("[name=download]"))
    expected = {first: ("accept", ""), second: ("reject", ""), third: ("", f"={MARKUP}")}
    assert said(results) == expected


def test_a_save_in_the_middle_of_typing_leaves_the_note_alone(page, results, copied):
    results = copied(results)
    with served(results.out) as link:
        page.open(link, view="phrases", row="red tape").press("n", "an old ")
        page.run("dispatchEvent(new Event('focus'))")
        page.until(lambda: said(results) and page.run("return !localStorage.length"))
        page.press("term", Keys.ENTER)
        page.until(lambda: said(results) == {"red tape": ("", "an old term")})


def test_two_tabs_keep_each_others_decisions(page, link_to, results, copied):
    results = copied(results)
    link, (first, second) = link_to(results), results.phrases["phrase"][:2]
    page.open(link, view="phrases")
    with page.other_tab():
        page.open(link, view="phrases", row=second).press("r")
    page.press("a")
    page.until(lambda: page.texts("#tab-decisions small") == ["2"])
    page.browser.refresh()
    page.click("#tab-decisions")
    page.until(lambda: sorted(page.texts("#decided a")) == sorted([first, second]))


def test_a_file_keeps_decisions_through_a_new_run_and_takes_up_edits(page, results, copied):
    results = copied(results)
    path, (first, second) = results.out / "report.html", results.phrases["phrase"][:2]
    page.open(path.as_uri(), view="phrases").press("a")
    Decisions(results).change("phrases", second, decision="reject")
    write_report(results, path)
    page.open(path.as_uri(), view="decisions")
    page.until(lambda: sorted(page.texts("#decided a")) == sorted([first, second]))


def test_what_is_decided_while_the_server_is_down_is_saved_later(page, results, copied):
    results = copied(results)
    first, second = results.phrases["phrase"][:2]
    with served(results.out) as link:
        page.open(link, view="phrases").press("a")
        page.until(lambda: said(results))
    page.press("r")
    page.until(lambda: "1 change not saved yet" in " ".join(page.texts("#problems .problem")))
    with served(results.out, urlsplit(link).port) as link:
        page.open(link, view="decisions")
        page.until(lambda: said(results) == {first: ("accept", ""), second: ("reject", "")})
        assert first in page.download("[name=csv]").decode()


def test_what_a_spreadsheet_wrote_over_is_offered_again(page, results, copied):
    results = copied(results)
    Decisions(results).change("phrases", "red tape", decision="accept")
    older_copy = "list;phrase;decision;note\r\nphrases;+1 vote;Reject;\r\n"
    (results.out / "decisions.tsv").write_text(older_copy, encoding="utf-16")
    with served(results.out) as link:
        page.open(link).click("[name=restore]")
        page.until(lambda: said(results) == {"red tape": ("accept", ""), "+1 vote": ("reject", "")})
