"""A frequency list must give what its own corpus gives as a background."""

import re
from collections import Counter
from itertools import pairwise

import pytest
import spacy
from spacy.tokens import Doc

ENGLISH = (
    "I don't know why the well-known dogs' owner can't come and we've no idea "
    "Mr. Lee's half-hearted plan won’t do well and we cannot know the plan I'm told we can"
)
FRENCH = "l'homme dit qu'il voit l'eau aujourd'hui et l’homme boit dit-il"


@pytest.fixture
def against(rank, tmp_path, monkeypatch):
    monkeypatch.setattr("kpx_spacy.api.write_report", lambda results, path: path.touch())

    def run(corpus, background, **settings):
        if isinstance(background, Counter):
            lines = "".join(f"{entry}\t{n}\n" for entry, n in background.items())
            background = tmp_path / "list.tsv"
            background.write_text(f"word\tfrequency\n{lines}", encoding="utf-8")
        options = {"lists": "keyphrases", "keyness": "llr", "min_count": 1, "max_words": 1}
        results = rank([corpus], background=background, **options | settings)
        return results.keyphrases.set_index("phrase")[["f1", "N1", "f2", "N2"]].sort_index()

    return run


@pytest.mark.parametrize(
    ("text", "lang", "spell"),
    [(ENGLISH, "en", str), (ENGLISH, "en", str.lower), (FRENCH, "fr", str)],
)
def test_a_texts_own_words_are_not_key(against, text, lang, spell):
    table = against(text, Counter(spell(text).split() * 100), lang=lang)
    assert table["f2"].tolist() == (100 * table["f1"]).tolist()
    assert set(table["N2"]) == set(100 * table["N1"])


def test_a_list_in_tokens_stays_as_it_is(against):
    tokens = [token.text for token in spacy.blank("en")(ENGLISH.replace("’", "'"))]
    table = against(ENGLISH, Counter(tokens))
    assert table["f2"].tolist() == table["f1"].tolist()
    assert set(table["N2"]) == set(table["N1"])


def test_pairs_of_words_count_as_in_their_corpus(against):
    other = "I don't know and I do know the well-known plan and I do well"
    pairs = map(" ".join, pairwise(other.split()))
    listed = against(ENGLISH, Counter([*other.split(), *pairs]), max_words=3)
    counted = against(ENGLISH, [other], max_words=3)
    known = listed.index[listed["f1"] > 0]
    assert listed.loc[known].equals(counted.loc[known])
    assert listed["f2"][["I do", "I don't", "don't know", "well-known"]].tolist() == [3, 1, 1, 1]


def test_a_list_cut_at_apostrophes_makes_no_word_key(against):
    table = against(ENGLISH, Counter(re.findall(r"[a-z]+", ENGLISH.lower()) * 100))
    assert table["f2"].tolist() == (100 * table["f1"]).tolist()
    assert table.loc["do", "f2"] == 200


def test_a_corpus_in_tokens_keeps_its_compounds(against):
    corpus = Doc(spacy.blank("en").vocab, ["well-known", "well", "do", "n't", "cannot"])
    entries = Counter({"well-known": 1, "well-meant": 2, "well": 4, "don't": 8, "cannot": 16})
    table = against(corpus, entries)
    assert table["f2"][["well-known", "well", "do", "n't", "cannot"]].tolist() == [1, 4, 8, 8, 16]
    assert set(table["N2"]) == {39}
