"""The rows of `idioms.tsv`, under a head whose answers are known."""

import pandas as pd
import pytest
import spacy
from spacy.tokens import Doc
from typer.testing import CliRunner

from kpx_spacy import Document, KpxError
from kpx_spacy.cli import app
from tests.corpus.texts import varied

TEXTS = [
    "They spilled the beans. We took the boat for granted.",
    "Now she spills the beans. He lost his temper.",
    "People take time for granted, and she spilled the beans. Rain came.",
]


def rows(results):
    return results.idioms.set_index("phrase")


def test_forms_and_gaps_make_one_row_with_its_lines(scripted):
    results = scripted(TEXTS)
    table = rows(results)
    counts = table[["frequency", "documents", "gapped"]].T.to_dict("list")
    assert counts == {
        "spill the beans": [3, 3, 0],
        "take for granted": [2, 2, 1],
        "lose one's temper": [1, 1, 0],
    }
    assert table.loc["spill the beans", "forms"] == "spilled the beans | spills the beans"
    assert table.loc["take for granted", "forms"] == "took … for granted | take … for granted"
    assert [len(results.kwic(phrase)) for phrase in table.index] == table["frequency"].tolist()
    assert results.lines("take for granted")["lines"][0]["parts"] == [
        "took",
        " the boat ",
        "for granted",
    ]
    written = pd.read_csv(results.out / "idioms.tsv", sep="\t")
    assert written["phrase"].tolist() == table.index.tolist()


def test_kwic_marks_the_members_and_not_the_gap(scripted):
    folder = str(scripted(TEXTS).out)

    def matches(*arguments):
        lines = CliRunner().invoke(app, ["kwic", folder, *arguments]).stdout.splitlines()
        return [line.split("\t")[2] for line in lines]

    assert matches("take for granted") == [
        "[took] the boat [for granted]",
        "[take] time [for granted]",
    ]
    assert matches("lose one's temper") == ["lost his temper"]
    assert matches("take granted", "--gap", "2") == ["take time for granted"]


def test_kwic_means_an_idiom_only_if_it_ranks_as_high_as_the_phrase(scripted):
    settings = {"lists": "idioms,phrases", "phraseness": "count-pmi", "min_count": 2}
    texts = [f"Red tape {word}." for word in ("literally", "came", "now")]
    assert len(scripted(texts, **settings).kwic("red tape")) == 2
    results = scripted([*texts, *(f"Lose {w} temper." for w in ("his", "her", "my"))], **settings)
    assert len(results.kwic("red tape")) == 3
    assert len(results.kwic("red tape", list_name="idioms")) == 2


def test_a_pipelines_lemmas_serve_the_citation_form(scripted):
    vocab, words = spacy.blank("en").vocab, ["They", "spilled", "the", "beans", "."]
    doc = Doc(vocab, words, lemmas=["they", "spill", "the", "bean", "."])
    assert rows(scripted([doc]))["frequency"].to_dict() == {"spill the beans": 1}


def test_a_german_verb_goes_last(scripted):
    texts = ["Sie nimmt die Branche genau unter die Lupe.", "Er hat es unter die Lupe genommen."]
    row = rows(scripted(texts, lang="de")).loc["unter die Lupe nehmen"]
    assert (row["frequency"], row["gapped"]) == (2, 0.5)


def test_other_occurrences_count_but_literal_ones_do_not(scripted):
    texts = [
        "They spilled the beans.",
        "We faintly spill the beans.",
        "I literally spill the beans.",
    ]
    results = scripted(texts)
    assert rows(results).loc["spill the beans", ["frequency", "literal"]].tolist() == [2, 1]
    assert results.kwic("spill the beans")["left"].tolist() == ["They", "We faintly"]


def test_a_stump_gives_way_to_its_whole(scripted):
    texts = [*TEXTS, "The stump spilled the beans.", "We need the beans."]
    table = rows(scripted(texts))
    assert table.loc["spill the beans", "frequency"] == 4
    assert "the beans" not in table.index
    stump = rows(scripted([*texts, "The stump needs the beans."])).iloc[-1]
    assert (stump.name, stump["frequency"], stump["freedom"]) == ("the beans", 1, 1 / 5)


def test_a_repeated_sentence_is_evidence_once(scripted):
    texts = [f"{start}. Some of the people spilled the beans on the boat." for start in "AB"]
    assert rows(scripted(texts)).iloc[0][["frequency", "distinct"]].tolist() == [2, 1]
    assert rows(scripted(texts, repeats="drop")).iloc[0]["frequency"] == 1


def test_doubt_lowers_a_row(scripted):
    table = rows(scripted(["They maybe spilled the beans.", "He lost his temper."]))
    assert table.index.tolist() == ["lose one's temper", "spill the beans"]
    assert table["confidence"].tolist() == pytest.approx([0.9, 0.4], abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"min_count": 2}, {"spill the beans", "take for granted"}),
        ({"stop_list": ["spill the beans", "lost his temper"]}, {"take for granted", "red tape"}),
        ({"max_words": 2}, {"red tape"}),
    ],
)
def test_filters(scripted, settings, expected):
    assert set(rows(scripted([*TEXTS, "We need red tape."], **settings)).index) == expected


def test_names_stay_out_unless_they_are_wanted(scripted):
    texts = ["They came to the old Marks and Spencer with red tape."]
    assert rows(scripted(texts)).index.tolist() == ["red tape"]
    assert rows(scripted(texts, names=True))["is_name"].sum() == 1


def test_a_dictionary_marks_rows_and_adds_its_own(scripted, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(
        "idiom;note\nspill the beans;\npull someone's leg;\nkick the bucket;\n", "utf-16"
    )
    results = scripted([*TEXTS, "They pulled my leg.", "She pulls Ada's leg."], dictionary=path)
    assert rows(results)["listed"].to_dict() == {
        "spill the beans": True,
        "pull someone's leg": True,
        "take for granted": False,
        "lose one's temper": False,
    }
    assert len(results.kwic("pull someone's leg")) == 2
    assert "listed" not in scripted(TEXTS).idioms


def test_an_entry_displaces_its_stump_but_not_a_longer_idiom(scripted):
    results = scripted(["The stump counts the beans."], dictionary=["count the beans"])
    assert rows(results).index.tolist() == ["count the beans"]
    results = scripted(["They spilled the beans."], dictionary=["the beans"])
    assert rows(results)["listed"].to_dict() == {"spill the beans": False, "the beans": True}


def test_a_dictionarys_entry_gets_the_benefit_of_the_doubt(scripted):
    texts = [f"They {word} spilled the beans." for word in ("now", "hardly", "literally")]
    assert rows(scripted(texts))["frequency"].tolist() == [1]
    assert rows(scripted(texts, dictionary=["spill the beans"]))["frequency"].tolist() == [2]


def test_a_subcorpus_is_counted_like_the_rest(scripted):
    texts = [*TEXTS, "I literally spill the beans. We lose our temper."]
    documents = [Document(str(n), text, {"side": "ab"[n > 0]}) for n, text in enumerate(texts)]
    results = scripted(documents, where="side=a")
    assert rows(results)[["f1", "f2"]].T.to_dict("list") == {
        "spill the beans": [1, 2],
        "take for granted": [1, 1],
    }
    (line,) = results.lines("take for granted", background=True)["lines"]
    assert line["parts"] == ["take", " time ", "for granted"]
    assert "G2" in scripted(documents, where="side=a", rank_by="llr").idioms


def test_an_empty_list_says_why_and_leaves_the_others(scripted, rank):
    settings = {"lists": "idioms,phrases", "phraseness": "count-pmi"}
    results = scripted(["Rain came now."], **settings)
    assert results.idioms.empty and len(results.phrases)
    assert "None was found" in results.run["lists"]["idioms"]["why_empty"]


def test_a_text_without_full_stops_loses_no_match(rank):
    text = " ".join(varied("took the boat for granted", times=70)).replace(".", "")
    table = rows(rank([text], lists="idioms", dictionary=["take something for granted"]))
    assert table["frequency"].tolist() == [70]


def test_a_model_that_the_head_does_not_fit(rank):
    results = rank(TEXTS, lists="idioms,phrases", phraseness="count-pmi")
    assert "distilroberta-base" in results.run["lists"]["idioms"]["why_empty"]
    assert len(results.phrases)
    results = rank(TEXTS, lists="idioms", dictionary=["spill the beans"])
    assert rows(results)["frequency"].to_dict() == {"spill the beans": 3}
    assert "Only the dictionary's" in results.run["reading_notes"][-1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dictionary": "absent.txt"}, "absent.txt"),
        ({"dictionary": ["red tape"], "lists": "phrases"}, "Add those to --lists"),
        ({"idiom_head": "."}, "no trained idiom_tagger"),
        ({"min_count": 9}, "Leave out --min-count"),
    ],
)
def test_errors_name_their_cause(scripted, settings, message):
    with pytest.raises(KpxError, match=message):
        scripted(TEXTS, **settings)


@pytest.mark.pretrained
def test_the_shipped_head_finds_what_occurs_once(rank):
    texts = ["In the end the senator spilled the beans about the deal.", "The bus leaves at six."]
    assert rank(texts, lists="idioms", model=None).idioms["phrase"][0] == "spill the beans"


@pytest.mark.pretrained
def test_tags_in_int8_are_close_to_fp32_and_stored_apart(rank, allows_int8, tmp_path):
    texts = ["In the end the senator spilled the beans about the deal, and lost his temper."]
    exact, rough = (
        rank(texts, tmp_path, lists="idioms", model=None, device="cpu", precision=name).idioms
        for name in ("fp32", "auto")
    )
    assert len(list((tmp_path / "store/tags").iterdir())) == 2
    assert rough["phrase"].tolist() == exact["phrase"].tolist()
    assert rough["confidence"].tolist() == pytest.approx(exact["confidence"].tolist(), abs=0.02)
