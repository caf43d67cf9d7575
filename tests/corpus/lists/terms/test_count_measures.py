import math
import re

import numpy as np
import pandas as pd
import pytest
import spacy
from scipy import stats
from spacy.tokens import Doc

from kpx_spacy import KpxError
from kpx_spacy.corpus.columns.keyness import COUNT_MEASURES
from tests.corpus.lists.terms.prose import documents

CORPUS = [*documents(["rotor blade", "old well-known mill"], n_documents=4), "An orchard."]
CORPUS.append(CORPUS[0])
BACKGROUND = documents(["fruit tree", "orchard", "well-known mill"], n_documents=5, seed=1)


def hits(phrase, texts):
    return [len(re.findall(rf"\b{re.escape(phrase)}\b", text, re.IGNORECASE)) for text in texts]


def size(texts):
    return len(re.findall(r"\w+", " ".join(texts)))


def test_counts_and_g2_are_those_of_the_texts(keyphrases, small_shards):
    table = keyphrases(CORPUS, background=BACKGROUND, keyness="llr", max_words=2, min_count=2)
    assert {"of the", "well-known", "the rotor"} < set(table.index)
    for phrase, row in table.iterrows():
        ours, theirs = hits(phrase, CORPUS), hits(phrase, BACKGROUND)
        counts = [sum(ours), size(CORPUS), sum(theirs), size(BACKGROUND)]
        assert list(row[["f1", "N1", "f2", "N2"]]) == counts, phrase
        assert list(row[["range1", "range2"]]) == [np.count_nonzero(n) for n in (ours, theirs)]
        cells = [[f, n - f] for f, n in (counts[:2], counts[2:])]
        g2 = stats.chi2_contingency(cells, correction=False, lambda_="log-likelihood").statistic
        assert abs(row["score"]) == pytest.approx(g2, abs=1e-8)
    assert table["score"].is_monotonic_decreasing
    negative = table[table["f1"] < 2]
    assert negative["f1"].to_dict() == {"orchard": 1, "fruit": 0, "tree": 0}
    assert set(table.index[-3:]) == set(negative.index)


def test_a_rare_negative_keyword_has_its_occurrence(rank):
    results = rank(CORPUS, background=BACKGROUND, keyness="llr", lists="keyphrases", min_count=2)
    ranks = results.keyphrases.set_index("phrase")["rank"]
    lines = pd.read_parquet(results.run_folder / "keyphrases.occurrences.parquet")["rank"]
    assert [(lines == ranks[word]).sum() for word in ("orchard", "fruit")] == [1, 0]


@pytest.mark.parametrize("measure", ["conservative-log-ratio", "text-dispersion"])
def test_a_named_measure_ranks_alone(keyphrases, measure):
    table = keyphrases(CORPUS, background=BACKGROUND, keyness=measure, max_words=1)
    assert table["score"].equals(table[measure.replace("-", "_")])
    assert "the" in table.index
    assert set(COUNT_MEASURES.values()) < set(table.columns)


def write_list(path, counts):
    path.write_text("".join(f"{entry}\t{n}\n" for entry, n in counts.items()), encoding="utf-8")
    return path


def test_a_list_of_words_is_normalised_and_has_no_phrase_counts(keyphrases, tmp_path):
    words = {"the": 5000, "mice": 30, "MICE": 10, "cafe\u0301": 7, "zebra": 4000, "eat": 3}
    settings = {"background": write_list(tmp_path / "list.tsv", words)}
    corpus = ["Mice eat blue cheese in the café."]
    table = keyphrases(corpus, **settings)
    assert table["f2"][["Mice", "café", "cheese"]].tolist() == [40, 7, 0]
    assert table.loc["blue cheese", ["f2", "N2", "G2"]].isna().all()
    assert table.loc["Mice", "N2"] == sum(words.values())
    named = keyphrases(corpus, keyness="llr", **settings)
    assert (named["words"] == 1).all()
    assert (named.index[-1], *named.iloc[-1][["f1", "f2"]]) == ("zebra", 0, 4000)
    with pytest.raises(KpxError, match="counts nothing of these lengths"):
        keyphrases(corpus, keyness="llr", min_words=2, **settings)


def test_a_list_with_phrases_counts_them(keyphrases, tmp_path):
    entries = {"the": 5000, "of": 4000, "Blue cheese": 9, "well-aged": 4, "eat": 3}
    background = write_list(tmp_path / "list.tsv", entries)
    f2 = keyphrases(["Mice eat well-aged blue cheese."], background=background)["f2"]
    assert f2[["blue cheese", "well-aged", "Mice eat"]].tolist() == [9, 4, 0]


@pytest.mark.parametrize("spell", [str, str.lower])
def test_german_nouns_are_found_in_a_list_of_either_case(keyphrases, tmp_path, spell):
    entries = {"die": 5000, "und": 4000, spell("Regierung"): 50, "tagt": 3}
    background = write_list(tmp_path / "list.tsv", entries)
    table = keyphrases(["Die Regierung tagt."], lang="de", background=background, keyness="llr")
    assert table["f2"][["Die", "Regierung"]].tolist() == [5000, 50]
    assert "regierung" not in table.index


def test_forms_stay_apart_unless_lemmas_are_asked_for(keyphrases):
    def tagged(text):
        words = text.split()
        return Doc(spacy.blank("en").vocab, words, lemmas=[w.removesuffix("s") for w in words])

    corpus, background = [tagged("blades turn a blade , blades hum")], [tagged("a blade of blades")]
    settings = {"background": background, "keyness": "llr", "max_words": 1}
    for group_by, counts in (("auto", [2, 1]), ("lemma", [3, 2])):
        table = keyphrases(corpus, group_by=group_by, **settings)
        assert table.loc["blades", ["f1", "f2"]].tolist() == counts


def test_the_ngram_method_by_hand(keyphrases):
    corpus = ["Wind farm output rose. A wind farm of the north. Wind fell."]
    background = ["The wind blew. Farm output fell. Wind farm."]
    n1, n2, vocabulary = 12, 8, 11
    table = keyphrases(corpus, background=background, keyness="ngram-add-delta")
    p, q = 2 / n1, (2 + 0.01) / (n2 + 0.01 * vocabulary) * (1 + 0.01) / (2 + 0.01 * vocabulary)
    phraseness, keyness = p * math.log2(p / (3 / n1 * 2 / n1)), p * math.log2(p / q)
    row = table.loc["Wind farm", ["phraseness", "keyness", "score"]]
    assert list(row) == pytest.approx([phraseness, keyness, phraseness + keyness])
    assert "Wind farm output rose" in table.index
    assert {"of", "farm of the north"}.isdisjoint(table.index)


@pytest.mark.parametrize("measure", ["ngram", "ngram-llr"])
def test_the_ngram_method_finds_the_planted_terms(keyphrases, small_shards, measure):
    table = keyphrases(CORPUS, background=BACKGROUND, keyness=measure)
    assert "rotor blade" in table.index[:10]
    assert table.loc["rotor blade", "keyness"] > table.loc["mill", "keyness"]
    assert np.isfinite(table["score"]).all()


def test_the_ngram_method_keeps_noun_phrases_where_there_are_tags(keyphrases):
    words, tags = ["big", "rotors", "spin"], ["ADJ", "NOUN", "VERB"]
    corpus = [Doc(spacy.blank("en").vocab, words, pos=tags)]
    table = keyphrases(corpus, background=BACKGROUND, keyness="ngram")
    assert set(table.index) == {"big rotors", "rotors"}
