"""What reads the same is one type, however it was typed."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.text.spelling import normalised

PLAIN = "the nation's café cooperation"
TYPED = [
    PLAIN,
    PLAIN.replace("'", "’"),
    PLAIN.replace("coop", "co\u00adop\u200b"),
    unicodedata.normalize("NFD", PLAIN),
]


@given(st.text("ae'’\u0301\u00ad\u200b\ufeffé ", min_size=1))
def test_a_normalised_text_stays_as_it_is(text):
    assert normalised(normalised(text)) == normalised(text) != ""


@pytest.mark.parametrize("query", TYPED)
def test_typography_makes_no_second_row(rank, query):
    texts = [f"Day {number} saw {text} grow" for number, text in enumerate([PLAIN, *TYPED])]
    results = rank(texts, phraseness="count-pmi", min_count=1, min_words=5, max_words=5)
    assert results.phrases.set_index("phrase").loc[PLAIN, "frequency"] == 5
    for by in (None, "form"):
        assert results.kwic(query, by=by)["match"].tolist() == [PLAIN, *TYPED]


def test_a_sentence_that_is_typed_another_way_is_a_repeat(counted):
    assert counted(TYPED).loc[PLAIN, ["frequency", "distinct"]].tolist() == [4, 1]


@pytest.mark.parametrize("name", ["O’Brien", unicodedata.normalize("NFD", "Zoé")])
def test_a_name_at_a_sentences_start_is_known_in_any_spelling(counted, name):
    table = counted([f"We met {name} there", f"{name} spoke"], names=True)
    assert table.loc[f"{name} spoke", "is_name"]


@pytest.mark.parametrize(
    ("lang", "typed", "typeset"),
    [
        ("de", "wie geht's dir", "wie geht’s dir"),
        ("nl", "zo'n auto", "zo’n auto"),
        ("en", "high-speed rail", "high\u2011speed rail"),
        ("en", "final office", "ﬁnal ofﬁce"),
    ],
)
def test_typeset_text_is_tokenised_like_typed_text(rank, lang, typed, typeset):
    written = [typed, typeset, typeset]
    texts = [f"{number} {text}" for number, text in enumerate(written)]
    results = rank(texts, lang=lang, phraseness="count-pmi", min_count=1)
    assert results.phrases.set_index("phrase").loc[typeset, "frequency"] == 3
    assert results.kwic(typed, by="form")["match"].tolist() == written


def test_a_word_that_a_soft_hyphen_wraps_is_whole(counted):
    assert counted(["inter\xad\nnational law"]).index.tolist() == ["international law"]


def test_a_stop_list_is_read_like_the_corpus(counted, tmp_path):
    (stop_list := tmp_path / "stop.txt").write_text("GROSSE BÄUME", "mac-roman")
    table = counted(["große Bäume wachsen"], lang="de", stop_list=stop_list, encoding="mac-roman")
    assert "Bäume wachsen" in table.index and "große Bäume" not in table.index
