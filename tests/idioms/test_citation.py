"""Citation forms, and the key that unites an idiom's forms."""

import pytest

from kpx_spacy.idioms.citation import citation_form, cite, guess_roles, idiom_key
from kpx_spacy.idioms.grammar import Role


def cited(marked, lang, lemmas=None):
    """Members are written like "took/VERB" or "beans/"."""
    words, roles = zip(*(word.partition("/")[::2] for word in marked.split()), strict=True)
    members = [place for place, word in enumerate(marked.split()) if "/" in word]
    return cite(words, members, [Role[roles[place] or "FIXED"] for place in members], lang, lemmas)


@pytest.mark.parametrize(
    ("marked", "lang", "expected"),
    [
        ("She spilled/VERB the/ beans/", "en", "spill the beans"),
        ("The/ beans/ were spilled/VERB", "en", "spill the beans"),
        ("SHE SPILLED/VERB THE/ BEANS/", "en", "spill the beans"),
        ("He lost/VERB his/OWN temper/", "en", "lose one's temper"),
        ("He pulled/VERB my/OTHERS leg/", "en", "pull someone's leg"),
        ("He pulled/VERB Tom 's leg/", "en", "pull someone's leg"),
        ("She made/VERB herself/REFLEXIVE scarce/", "en", "make oneself scarce"),
        ("It made/VERB a/ big impression/", "en", "make an impression"),
        ("We tightened/VERB our/OWN belts/", "en", "tighten one's belt"),
        ("Learn the rules/VERB of/ the/ road/", "en", "rules of the road"),
        ("By/ and/ large/ it works", "en", "by and large"),
        ("Sie nimmt/VERB die Branche unter/ die/ Lupe/", "de", "unter die Lupe nehmen"),
        ("Unter/ die/ Lupe/ genommen/VERB wird er", "de", "unter die Lupe nehmen"),
        ("Er nahm/VERB rasch Fahrt/ auf/PARTICLE", "de", "Fahrt aufnehmen"),
        ("Ich mache/VERB mich/REFLEXIVE aus/ dem/ Staub/", "de", "sich aus dem Staub machen"),
        ("Sie nahm/VERB ihren/OWN Hut/", "de", "seinen Hut nehmen"),
        ("Er wirbelt/VERB Staub/ auf/", "de", "Staub aufwirbeln"),
        ("Er hat Kritik laut/ werden/VERB lassen/", "de", "laut werden lassen"),
        ("Wien - Mit/ dem Rücken/ zur/ Wand/", "de", "mit dem Rücken zur Wand"),
        ("Il a pris/VERB la/ parole/", "fr", "prendre la parole"),
    ],
)
def test_only_verbs_and_pronouns_change(marked, lang, expected):
    assert cited(marked, lang) == expected


def test_the_pipelines_lemma_comes_first():
    lemmas = ["he", "lie", "low"]
    assert cited("He lay/VERB low/", "en", lemmas) == "lie low"


@pytest.mark.parametrize(
    ("one", "other", "lang"),
    [
        ("cut corners", "cut a corner", "en"),
        ("take advantage of", "take advantage", "en"),
        ("pull one's leg", "pull someone's leg", "en"),
        ("roter Faden", "einen roten Faden", "de"),
        ("ins Gras beißen", "in das Gras beissen", "de"),
        ("jemandem auf den Zahn fühlen", "auf den Zahn fühlen", "de"),
    ],
)
def test_forms_of_one_idiom_share_a_key(one, other, lang):
    assert idiom_key(one, lang) == idiom_key(other, lang)


@pytest.mark.parametrize(
    ("one", "other", "lang"),
    [("at hand", "in hand", "en"), ("in Frage stellen", "eine Frage stellen", "de")],
)
def test_different_idioms_do_not(one, other, lang):
    assert idiom_key(one, lang) != idiom_key(other, lang)


def test_a_word_keeps_its_form_unless_it_varies():
    assert citation_form({"spill the beans": 9, "spill the bean": 1}, "en") == "spill the beans"
    assert citation_form({"red flags": 3, "red flag": 2}, "en") == "red flag"


def test_roles_are_guessed_for_data_that_has_no_entries():
    assert guess_roles(["lost", "his", "temper"], "en") == [Role.VERB, Role.OWN, Role.FIXED]
    assert guess_roles(["nimmt", "Fahrt", "auf"], "de") == [Role.VERB, Role.FIXED, Role.PARTICLE]
