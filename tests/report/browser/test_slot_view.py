"""What a slot allows, in an opened row."""

import shutil

import pytest

from kpx_spacy import Results
from kpx_spacy.report.page import write_report
from kpx_spacy.store import layout
from tests.report.serving import served

ROW = {"view": "patterns", "row": "went between _ and _"}


def test_a_row_shows_what_python_gives_and_text_stays_text(page, link_to, slots):
    [slot] = slots.slots(ROW["row"], max_fillers=6)
    page.open(link_to(slots), **ROW)
    expected = [text.partition(" (")[0] for text in page.texts(".slot .expected bdi")]
    assert expected and expected == list(slot.expected)[:6]
    assert "6 of 8 fillers shown" in page.text(".slot .facts")
    page.click(".slot summary")
    lines = slot.fillers["left"] + slot.fillers["filler"] + slot.fillers["right"]
    assert sorted(page.texts(".slot .line")) == sorted(lines)
    assert "<b>" in lines[0] and sorted(page.texts(".slot mark")) == sorted(slot.fillers["filler"])
    assert page.overflow() == 0
    page.go(view="idioms", row="spill the beans")
    page.until(lambda: page.texts(".slot strong") == ["_ the beans", "spilled the _"])
    assert page.texts(".slot mark") == ["tea"]
    assert "Own word" in page.texts(".slot th")


@pytest.fixture
def unprepared(slots, tmp_path):
    results = Results(shutil.copytree(slots.out, tmp_path / "copy"))
    layout.slots_file(results.run_folder).unlink()
    write_report(results, results.out / "report.html")
    return results


def test_only_a_server_offers_to_ask_the_model(page, unprepared):
    page.open((unprepared.out / "report.html").as_uri(), **ROW)
    assert page.text("#detail h2") == ROW["row"] and not page.all(".slots")
    with served(unprepared.out) as link:
        page.open(link, **ROW)
        assert not page.all(".slot")
        page.click("[name=slots]")
        page.click(".slot summary")
        assert len(page.texts(".slot mark")) == 8 and not page.all("[name=slots]")
