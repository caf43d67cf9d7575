"""Decisions outlast other runs, other programs and crashes."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc

from kpx_spacy import KpxError, Results, rank_corpus
from kpx_spacy.report.decisions import Decisions
from tests.corpus.texts import varied

COUNTS = {"lang": "en", "phraseness": "count-pmi", "lists": ["phrases"], "min_count": 3}
HEADER = "list\tphrase\tdecision\tnote\n"
CLEAN = f"{HEADER}phrases\tred tape\taccept\tgrün, “sagt” er\nphrases\tcold feet\treject\t\n"


@pytest.fixture(scope="module")
def ranked(tmp_path_factory):
    return rank_corpus(varied("red tape", "cold feet"), tmp_path_factory.mktemp("run"), **COUNTS)


@pytest.fixture
def decisions(ranked, tmp_path):
    shutil.copytree(ranked.out / "store", tmp_path / "store")
    return Decisions(Results(tmp_path))


def said(decisions):
    return {verdict.phrase: (verdict.decision, verdict.note) for verdict in decisions.read()[0]}


def decided_rows(results):
    return {v.phrase: v.decision for v in Decisions(results).read()[0] if v.rank}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode("utf-8-sig"),
        CLEAN.replace("grün, “sagt” er", '"grün, “sagt” er"').encode("cp1252"),
        f"sep=;\n{CLEAN}".replace("\t", ";").encode(),
        CLEAN.replace("grün, “sagt” er", '"grün, “sagt” er"').replace("\t", ",").encode(),
        f"My glossary\n\t\t\t\n{CLEAN}\n{HEADER}".replace("\n", "\t\t\n").encode(),
        CLEAN.removeprefix(HEADER).encode(),
        "Notes\tDecision \tPHRASE\ngrün, “sagt” er\tAccepted\t Red  Tape\n\tNO\tcold feet".encode(),
        CLEAN.replace("phrases\t", "Phrase\t").replace("reject\t", "reject").encode(),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(decisions, saved):
    decisions.file.path.write_bytes(saved)
    expected = {"red tape": ("accept", "grün, “sagt” er"), "cold feet": ("reject", "")}
    assert said(decisions) == expected
    decisions.change("phrases", "cold feet", decision="accept")
    assert said(decisions) == expected | {"cold feet": ("accept", "")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{HEADER}phrases\tred tape\tmaybe\n", "line 2: 'maybe' is no decision"),
        (f"{HEADER}phrases red tape accept\n", "line 2: .* is no list"),
        (f"{HEADER}phrases\t\taccept\n", "line 2: the phrase is missing"),
        ("red tape\ncold feet\n", "no header"),
    ],
)
def test_an_unclear_file_is_named_and_never_written_over(decisions, text, cause):
    decisions.file.path.write_text(text)
    with pytest.raises(KpxError, match=cause):
        decisions.change("phrases", "cold feet", decision="accept")
    assert decisions.file.path.read_text() == text


def test_a_change_keeps_the_users_title_columns_and_other_phrases(decisions):
    decisions.file.path.write_text(
        "Glossary\nphrase\tGerman\tdecision\nred tape\tAmtsschimmel\tyes\nhot air\t\tno\n"
    )
    decisions.change("phrases", "red tape", decision="", note='=1+1\t"a"\nb')
    assert decisions.file.path.read_text("utf-8-sig") == (
        "Glossary\nlist\tphrase\tdecision\tnote\tGerman\n"
        '\tred tape\t\t"\'=1+1 ""a""\nb"\tAmtsschimmel\n\thot air\treject\t\t\n'
    )
    assert said(decisions) == {"red tape": ("", '=1+1 "a"\nb'), "hot air": ("reject", "")}


def test_writers_at_the_same_time_lose_nothing(decisions):
    def accept(number):
        Decisions(Results(decisions.file.path.parent)).change("", f"w{number}", decision="accept")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(accept, range(12)))
    assert len(said(decisions)) == 12


def test_a_note_that_the_writer_had_not_seen_is_kept(decisions):
    decisions.change("phrases", "red tape", note="first tab")
    decisions.change("phrases", "red tape", decision="accept")
    decisions.change("phrases", "red tape", note="second tab")
    assert said(decisions) == {"red tape": ("accept", "first tab / second tab")}
    decisions.change("phrases", "red tape", note="both", note_seen="first tab / second tab")
    assert said(decisions) == {"red tape": ("accept", "both")}


def test_a_note_that_is_saved_half_typed_is_not_doubled(decisions):
    for note, seen in [("an old ", ""), ("an odd", "an old "), ("an odd term", ""), ("an", "")]:
        decisions.change("phrases", "red tape", note=note, note_seen=seen)
    assert said(decisions) == {"red tape": ("", "an odd term")}


def test_a_write_that_fails_leaves_the_file_whole(decisions, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "In use")

    decisions.change("phrases", "red tape", decision="accept")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(KpxError, match="Excel"):
        decisions.change("phrases", "cold feet", decision="accept")
    assert list(said(decisions)) == ["red tape"]


@pytest.mark.parametrize("restore", [True, False])
def test_what_a_spreadsheet_writes_over_can_be_restored(decisions, restore):
    decisions.change("phrases", "red tape", decision="accept")
    opened = decisions.file.path.read_text("utf-8-sig")
    decisions.change("phrases", "red tape", note="meanwhile")
    decisions.change("phrases", "cold feet", decision="reject")
    decisions.file.path.write_text(f"{opened}phrases\thot air\taccept\t\n")
    assert [line.phrase for line in decisions.read()[1]] == ["red tape", "cold feet"]
    decisions.settle_undone(restore=restore)
    assert decisions.read()[1] == []
    restored = {"red tape": ("accept", "meanwhile"), "cold feet": ("reject", "")}
    theirs = {"red tape": ("accept", ""), "hot air": ("accept", "")}
    assert said(decisions) == theirs | (restored if restore else {})


def test_decisions_follow_a_row_whose_commonest_spelling_changes(tmp_path):
    def run(texts, **settings):
        (tmp_path / "texts.txt").write_text(" ".join(texts))
        return rank_corpus(tmp_path, tmp_path, **COUNTS | settings)

    small = varied("cat’s paw", "cold feet", times=4)
    first = Decisions(run(small))
    first.change("phrases", "cat’s paw", decision="accept")
    first.change("phrases", "cold feet", decision="reject")
    saved = first.file.path.read_bytes()
    larger = [*small, *varied("Cat's Paw", times=9, seed=1)]
    results = run(larger, min_count=6, names=True)
    assert decided_rows(results) == {"Cat's Paw": "accept"}
    assert results.run["corpus"]["documents"] == 1  # The file is not read as a text.
    assert decided_rows(run(small)) == {"cat’s paw": "accept", "cold feet": "reject"}
    assert first.file.path.read_bytes() == saved


def test_decisions_follow_a_row_that_unites_forms(tmp_path, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.counting.ngrams.MAX_FORMS", 2)
    vocab = spacy.blank("en").vocab
    verbs = ["take"] * 3 + ["took"] * 2 + ["takes"]
    docs = [
        Doc(vocab, [f"w{n}", verb, "place"], lemmas=[f"w{n}", "take", "place"])
        for n, verb in enumerate(verbs)
    ]
    results = rank_corpus(docs, tmp_path, group_by="lemma", **COUNTS)
    for wording in ("took place", "takes place"):
        (tmp_path / "decisions.tsv").write_text(f"phrases\t{wording}\taccept\n")
        assert decided_rows(results) == {"take place": "accept"}
    Decisions(results).change("phrases", "take place", decision="")
    assert decided_rows(results) == {}


@pytest.mark.parametrize("wording", ["take something for granted", "took … for granted"])
def test_decisions_follow_an_idiom_to_another_citation_form(idioms, copied, wording):
    results = copied(idioms)
    (results.out / "decisions.tsv").write_text(f"idioms\t{wording}\taccept\n", encoding="utf-8")
    assert decided_rows(results) == {"take for granted": "accept"}


def test_a_german_noun_is_not_the_word_in_lower_case(tmp_path):
    texts = [f"Das Boot{n} kennt deshalb den Weg." for n in range(3)]
    settings = {"lang": "de", "lists": ["keyphrases"], "keyness": "tf-idf", "min_count": 3}
    (tmp_path / "decisions.tsv").write_text(
        f"{HEADER}Key phrases\tweg\taccept\nkeyphrases\tDeshalb\treject\n"
    )
    results = rank_corpus([*texts, "Er ist weg."], tmp_path, **settings)
    assert "Weg" in results.keyphrases["phrase"].tolist()
    assert decided_rows(results) == {"deshalb": "reject"}
