"""A dictionary's entries are found in all their forms, and nowhere else."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.errors import KpxError
from kpx_spacy.idioms.dictionary import Dictionary


def members(entry, sentence, lang):
    words = sentence.split()
    matches = Dictionary([entry], lang).match(words)
    return [" ".join(words[place] for place in match.members) for match in matches]


@pytest.mark.parametrize(
    ("entry", "sentence", "expected"),
    [
        ("spill the beans", "She spilled the beans .", "spilled the beans"),
        ("to spill the beans", "Stop spilling the beans", "spilling the beans"),
        ("Spill The Beans", "She spilled the beans .", "spilled the beans"),
        ("spill the beans", "THEY SPILLED THE BEANS", "SPILLED THE BEANS"),
        ("spill the beans", "The beans have been spilled", "The beans spilled"),
        ("lose one's temper", "He lost his temper", "lost his temper"),
        ("lose one’s temper", "He lost his famous temper", "lost his temper"),
        ("pull sb's leg", "He pulled the old man 's leg", "pulled leg"),
        ("pull someone's leg", "I am pulling your leg", "pulling your leg"),
        ("take sth. for granted", "They took her help for granted", "took for granted"),
        ("take a look", "We took a long hard look", "took a look"),
        ("make a fool of oneself", "She made a fool of herself", "made a fool of herself"),
        ("(just) in the nick of time", "It came in the nick of time", "in the nick of time"),
        ("sweep under the rug/carpet", "They swept it under the carpet", "swept under the carpet"),
        ("jack of all trades", "a jack - of - all - trades", "jack - of - all - trades"),
        ("rain on * parade", "It rained on our big parade", "rained on parade"),
    ],
)
def test_english_forms(entry, sentence, expected):
    assert members(entry, sentence, "en") == [expected]


@pytest.mark.parametrize(
    ("entry", "sentence", "expected"),
    [
        (
            "etwas unter die Lupe nehmen",
            "Er nimmt sie genau unter die Lupe",
            "nimmt unter die Lupe",
        ),
        ("unter die Lupe nehmen", "Es wird unter die Lupe genommen", "unter die Lupe genommen"),
        ("Fahrt aufnehmen", "Der Zug nimmt langsam Fahrt auf .", "nimmt Fahrt auf"),
        ("Fahrt aufnehmen", "um Fahrt aufzunehmen", "Fahrt aufzunehmen"),
        ("jdm. auf den Zahn fühlen", "Sie fühlte ihm auf den Zahn", "fühlte auf den Zahn"),
        ("sich aus dem Staub machen", "Ich mache mich aus dem Staub", "mache mich aus dem Staub"),
        ("ins Gras beißen", "Er biss in das Gras", "biss in das Gras"),
        ("seinen Hut nehmen", "Sie nahm ihren Hut", "nahm ihren Hut"),
    ],
)
def test_german_forms(entry, sentence, expected):
    assert members(entry, sentence, "de") == [expected]


def test_a_language_without_rules_still_has_lemmas():
    assert members("meter la pata", "Ayer metió la pata", "es") == ["metió la pata"]


@pytest.mark.parametrize(
    ("entry", "sentence", "lang"),
    [
        ("spill the beans", "Do not spill , the beans are hot", "en"),
        ("kick the bucket", "He kicked at the bucket", "en"),
        ("in the red", "It lies in the deep red", "en"),
        ("Fahrt aufnehmen", "Er nimmt an der Fahrt teil", "de"),
        ("unter die Lupe nehmen", "Er nimmt es , und es liegt unter die Lupe", "de"),
    ],
)
def test_words_that_only_stand_near_each_other_are_no_match(entry, sentence, lang):
    assert members(entry, sentence, lang) == []


def test_a_match_within_another_is_left_out():
    dictionary = Dictionary(["out of the bag", "let the cat out of the bag"], "en")
    [match] = dictionary.match(["She", "let", "the", "cat", "out", "of", "the", "bag"])
    assert match.entry == "let the cat out of the bag"


def test_a_pipelines_lemma_finds_a_form_that_the_lemmatiser_lacks():
    dictionary, words = Dictionary(["spill the beans"], "en"), ["spylt", "the", "beans"]
    assert not dictionary.match(words)
    assert dictionary.match(words, ["spill", "the", "bean"])


def test_a_citation_form_leads_to_its_entry_however_that_is_written():
    dictionary = Dictionary(["to pull sb's leg", "at hand"], "en")
    assert dictionary.entry_for("pull someone's leg") == "to pull sb's leg"
    assert dictionary.entry_for("in hand") is None


def test_an_entry_with_its_definition_is_refused():
    with pytest.raises(KpxError, match="without its definition"):
        Dictionary(["spill the beans: " + "to tell a secret " * 12], "en")


PIECES = ["take", "the", "one's", "someone", "*", "(", ")", "/", ",", "-", "sich", "’s", "é", "to"]


@pytest.mark.parametrize("lang", ["en", "de", "xx"])
@given(st.lists(st.sampled_from(PIECES), max_size=6), st.lists(st.sampled_from(PIECES), max_size=9))
def test_any_entry_gives_members_in_order_and_inside_the_sentence(lang, entry, words):
    for match in Dictionary([" ".join(entry)], lang).match(words):
        assert list(match.members) == sorted(set(match.members) & set(range(len(words))))
