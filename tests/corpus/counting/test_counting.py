import unicodedata
from collections import Counter, defaultdict

import nltk
import pandas as pd
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from kpx_spacy import KpxError
from tests.corpus.texts import varied

sentences = st.lists(st.sampled_from(["red", "tape", "boat", "sail"]), min_size=1, max_size=7)
corpora = st.lists(st.lists(sentences, min_size=1, max_size=4), min_size=1, max_size=12)


@settings(max_examples=8)
@given(corpus=corpora, min_count=st.integers(1, 3))
def test_counts_match_nltk(counted, small_shards, corpus, min_count):
    corpus = [*corpus, [["red", "tape"] * n for n in (1, 2, 3)]]
    frequency, documents = Counter(), defaultdict(set)
    for number, document in enumerate(corpus):
        for ngram in (n for words in document for n in nltk.everygrams(words, 2, 4)):
            frequency[ngram] += 1
            documents[ngram].add(number)
    unique = {tuple(words) for document in corpus for words in document}
    distinct = Counter(ngram for words in unique for ngram in nltk.everygrams(words, 2, 4))
    texts = [" ".join(" ".join(words) + "." for words in document) for document in corpus]

    table = counted(texts, min_count=min_count, max_words=4)

    assert {
        phrase: list(row)
        for phrase, *row in table[["frequency", "distinct", "documents"]].itertuples()
    } == {
        " ".join(ngram): [frequency[ngram], n, len(documents[ngram])]
        for ngram, n in distinct.items()
        if n >= min_count
    }
    n_words = sum(len(words) for document in corpus for words in document)
    assert table["per_million"].to_numpy() == pytest.approx(1e6 * table["frequency"] / n_words)


def test_a_banner_is_evidence_once_but_counted_in_full(counted):
    texts = [f"{text} Subscribe to our newsletter today." for text in varied("red tape")]
    assert "our newsletter" not in counted(texts, min_count=2).index
    assert counted(texts).loc["our newsletter", ["frequency", "distinct"]].tolist() == [6, 1]
    assert counted(texts, repeats="keep").loc["our newsletter", "distinct"] == 6
    assert counted(texts, repeats="drop").loc["our newsletter", "frequency"] == 1


def test_spellings_are_one_type_shown_by_the_commonest(counted):
    decomposed = unicodedata.normalize("NFD", "café noir")
    table = counted(
        ["Café noir is hot.", f"A {decomposed} here.", "My café noir.", "No café noir."]
    )
    assert table.loc["café noir", "frequency"] == 4
    assert "Café noir" not in table.index


def test_german_keeps_case_except_at_the_start_of_a_sentence(counted):
    texts = [
        "Er ist weg gewesen.",
        "Da ist Weg gewesen.",
        "Ist weg gut?",
        "Die Maße hier, die Masse hier.",
    ]
    table = counted(texts, lang="de", names=True)
    assert table.loc[["ist weg", "ist Weg", "Maße hier", "Masse hier"], "frequency"].tolist() == [
        2,
        1,
        1,
        1,
    ]
    assert counted(texts, lang="de", names=True, case="lower").loc["ist weg", "frequency"] == 3


def test_a_quoted_german_sentence_starts_like_any_other(counted):
    table = counted(
        ['Das ist gut, das ist wahr. Er sagt: Das ist alt, und ruft "Das ist neu".'], lang="de"
    )
    assert table.loc[["Das ist"], "frequency"].tolist() == [4]


def test_a_german_noun_keeps_its_capital_at_the_start_of_a_sentence(counted):
    table = counted(["Hand in Hand geht es.", "Es geht Hand in Hand."], lang="de")
    assert table.loc["Hand in Hand", "frequency"] == 2


def test_a_hyphen_inside_a_word_does_not_count_towards_the_length(counted):
    table = counted(["A state-of-the-art boat - a new one."], max_words=4)
    assert table.loc["state-of-the-art", "words"] == 4
    assert not [phrase for phrase in table.index if phrase.strip("-") != phrase or " -" in phrase]


def test_phrases_are_real_stretches_of_text(counted):
    table = counted(["a boat we sail", "IL-6 and p53 rose after H5N1 infection."], names=True)
    assert {"boat we sail", "IL-6 and p53", "H5N1 infection"} <= set(table.index)
    assert "boat sail" not in table.index


def test_no_phrase_crosses_a_sentence_a_blank_line_or_a_document(counted):
    assert set(counted(["red tape. cold feet\n\nboat\r\nsail", "more rain"]).index) == {
        "red tape",
        "cold feet",
        "boat sail",
        "more rain",
    }


def test_chinese_is_shown_without_spaces(counted):
    assert counted(["机器学习改变世界。"], lang="zh").loc["机器学习", "frequency"] == 1


def test_empty_texts_leave_their_neighbours_alone(counted):
    assert (
        counted(["", "red tape", " ", "\n", "word", "red tape now"]).loc["red tape", "documents"]
        == 2
    )


def test_shards_do_not_change_the_table(counted, request):
    texts = [
        "\n\n".join(varied("red tape", "cold feet", times=30, seed=seed)) for seed in (0, 1, 0)
    ]
    whole = counted(texts, min_count=3)
    request.getfixturevalue("small_shards")
    pd.testing.assert_frame_equal(counted(texts, min_count=3), whole)


def test_docs_keep_their_tokens(counted):
    doc = Doc(spacy.blank("en").vocab, words=["ice cream", "cone"])
    assert counted([doc], lang=None)["words"].to_dict() == {"ice cream cone": 2}


def test_one_file_longer_than_spacys_limit(counted, tmp_path):
    text = ("It rained. " * 100_000)[:999_975] + ". Quantum annealing works."
    assert len(text) == 1_000_001
    (tmp_path / "long.txt").write_text(text)
    table = counted(tmp_path / "long.txt")
    assert table.loc[["It rained", "annealing works"], "frequency"].tolist() == [
        text.count("rained"),
        1,
    ]


def test_a_hundred_thousand_documents_from_a_generator(counted):
    table = counted((f"red tape {number}" for number in range(100_000)), min_count=5)
    assert table[["frequency", "documents"]].to_numpy().tolist() == [[100_000, 100_000]]


def test_names_are_left_out_unless_asked_for(counted):
    texts = varied("Angela Merkel", "red tape")
    assert "Angela Merkel" not in counted(texts).index
    marked = counted(texts, names=True)["is_name"]
    assert marked["Angela Merkel"] and not marked["red tape"]


def test_german_nouns_are_no_names(counted):
    table = counted(["Das ist Angela Merkel ein Dorn im Auge, sagt die SPÖ heute."], lang="de")
    assert "Dorn im Auge" in table.index
    assert not {"Angela Merkel", "die SPÖ"} & set(table.index)


def test_entities_decide_where_the_pipeline_has_them(counted):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": "bell hooks"}])
    phrases = counted(varied("bell hooks", "Achilles heel"), pipeline=nlp).index
    assert "Achilles heel" in phrases and "bell hooks" not in phrases


def test_filters_for_punctuation_length_and_split_words(counted):
    texts = ["We cut the red tape, the zesty tape"]
    assert "tape, the" not in counted(texts).index
    assert "tape, the" in counted(texts, punctuation=True).index
    assert set(counted(texts, min_words=3, max_words=4)["words"]) == {3, 4}
    assert counted(texts, split_words=False).index.isin(["red tape", "zesty tape"]).sum() == 1


def test_a_stop_list_excludes_whole_phrases(counted, tmp_path):
    (tmp_path / "stop.txt").write_text("Annual Report\r\n\r\n", encoding="utf-16")
    for stop_list in (["annual report"], tmp_path / "stop.txt"):
        table = counted(["the annual report"], stop_list=stop_list)
        assert set(table.index) == {"the annual", "the annual report"}


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["red tape"], {"min_count": 9}, "Lower --min-count"),
        (["red, tape"], {}, "Add --punctuation"),
        (["Angela Merkel"], {}, "Add --names"),
        (["zesty tape"], {"split_words": False}, "--no-split-words"),
        (["red tape"], {"group_by": "lemma", "lang": "xx"}, "lemmatizer"),
        (["red tape"], {"max_words": 0}, "max_words cannot be 0"),
        (["red tape"], {"max_contexts": "many"}, "max_contexts cannot be 'many'.*'auto' or 'all'"),
        (["red tape"], {"phraseness": "magic"}, "Unknown phraseness measure 'magic'"),
        (["red tape"], {"subphrases": "bonus"}, "--phraseness npmi"),
        (["red tape"], {"lang": "klingon"}, "cannot tokenise"),
        (["red tape"], {"pipeline": "en_absent"}, "spacy download"),
        (["red tape"], {"dispersion_by": "speaker"}, "No document has the field"),
        (["", "..."], {}, "holds no words"),
        ([], {}, "holds no words"),
        ([42], {}, "Item 1 is a int"),
    ],
)
def test_errors_name_the_remedy(counted, texts, options, message):
    with pytest.raises(KpxError, match=message):
        counted(texts, **options)


def test_a_stop_list_holds_for_either_apostrophe(counted):
    assert "nation’s capital" in counted(["our nation’s capital"]).index
    table = counted(["our nation’s capital"], stop_list=["nation's capital"])
    assert "nation’s capital" not in table.index


def test_a_stop_list_from_a_generator_holds_for_every_list(rank):
    results = rank(["red tape rules"], lists="phrases, keyphrases", stop_list=iter(["red tape"]))
    for table in (results.phrases, results.keyphrases):
        assert {"red tape", "tape rules"} & set(table["phrase"]) == {"tape rules"}


def test_a_word_that_opens_speech_is_no_name(counted):
    assert counted(['"Oh dear," she said. "Oh dear," he cried.']).loc["Oh dear", "frequency"] == 2
