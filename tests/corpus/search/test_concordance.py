import re
import unicodedata

import pyarrow as pa
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from kpx_spacy import Document, KpxError
from kpx_spacy.corpus.search.query import Query
from kpx_spacy.corpus.tokens.lexicon import Lexicon
from kpx_spacy.corpus.tokens.shard import Shard
from tests.corpus.texts import varied

COUNTS = {"phraseness": "count-pmi", "min_count": 1}
CORPORA = {
    "en": [
        "A state-of-the-art café. The State-of-the-Art won't do, a well - known art.",
        unicodedata.normalize("NFD", "A well-known café won't do. A well-known café won't do."),
    ],
    "de": ["Auf jeden Fall geht der Weg weg. Das ist auf jeden Fall der Weg. Haben Sie es? Ja."],
    "zh": ["机器学习改变世界。我们研究机器学习。"],
}


@pytest.mark.parametrize("lang", CORPORA)
def test_each_row_has_as_many_lines_as_its_frequency(rank, lang):
    results = rank(CORPORA[lang], lang=lang, max_words=3, **COUNTS)
    assert results.phrases["frequency"].max() > 1
    for row in results.phrases.query("frequency > 1 or rank % 3 == 0").itertuples():
        assert len(results.kwic(row.phrase)) == row.frequency, row.phrase
        if lang != "de":
            assert results.kwic(row.phrase, by="form").equals(results.kwic(row.phrase))


def test_german_case_counts_except_at_the_start_of_a_sentence(rank):
    results = rank(CORPORA["de"], lang="de", **COUNTS)
    found = {text: len(results.kwic(text, by="form")) for text in ("auf jeden Fall", "Weg", "weg")}
    assert found == {"auf jeden Fall": 2, "Weg": 2, "weg": 1}
    assert results.kwic("Haben Sie", by="form")["match"].tolist() == ["Haben Sie"]


def test_lines_come_in_order_with_the_context_of_their_own_document(rank, small_shards):
    texts = [Document(f"d{n}", text) for n, text in enumerate(varied("red tape", times=20))]
    results = rank(texts, **COUNTS)
    assert len(results.corpus.files) > 1
    for lines in (results.kwic("Red  tape"), results.kwic("red _", gap=1)):
        assert lines["document"].tolist() == [text.id for text in texts]
        whole = lines["left"] + " " + lines["match"] + " " + lines["right"]
        assert whole.tolist() == [text.content for text in texts]
    assert results.kwic("red tape", width=8)["left"].str.len().between(1, 8).all()


def test_lemmas_unite_forms_and_gaps_reach_a_split_idiom(rank):
    vocab = spacy.blank("de").vocab
    texts = [
        "Er spielt eine Rolle",
        "Wir spielten eine Rolle",
        "Es spielt , klar , eine große Rolle",
    ]
    docs = [
        Doc(vocab, text.split(), lemmas=re.sub(r"spielt\w*", "spielen", text).split())
        for text in texts
    ]
    results = rank(docs, lang="de", group_by="lemma", **COUNTS)
    assert results.phrases.set_index("phrase").loc["spielt eine Rolle", "frequency"] == 2
    assert results.kwic("spielt eine Rolle")["document"].tolist() == ["1", "2"]
    assert results.kwic("spielt eine Rolle", by="form")["document"].tolist() == ["1"]
    assert len(results.kwic("spielen _ Rolle", by="lemma")) == 2
    assert len(results.kwic("spielen Rolle", by="lemma", gap=2)) == 2
    assert len(results.kwic("spielen Rolle", by="lemma", gap=3)) == 3


def test_a_row_of_patterns_and_of_key_phrases(rank):
    fillers = ["cats", "old dogs", "boats", "long days", "rivers", "trees", "well-known men"]
    texts = varied(*(f"between {filler} and" for filler in fillers), times=1) + varied(
        "x", times=60
    )
    results = rank(texts, lists=["keyphrases", "patterns"], min_count=4)
    assert results.patterns["phrase"].str.startswith("between _ and").any()
    for name in ("patterns", "keyphrases"):
        for row in results.table(name).head(5).itertuples():
            assert len(results.kwic(row.phrase, list_name=name)) == row.frequency
    assert len(results.kwic("between _ and", by="form")) == 4
    assert len(results.kwic("between _ men", by="form")) == 1


@pytest.mark.parametrize(
    ("phrase", "options", "message"),
    [
        (" ", {}, "empty"),
        ("red tape", {"by": "lemma"}, "--pipeline"),
        ("red tape", {"by": "stem"}, "form, lemma"),
        ("red tape", {"gap": -1}, "at least 0"),
        ("red tape", {"list_name": "patterns"}, "made no patterns"),
        ("red tape", {"rank": 2}, "no such row"),
    ],
)
def test_a_bad_query_names_its_cause(rank, phrase, options, message):
    with pytest.raises(KpxError, match=message):
        rank(["red tape"], **COUNTS).kwic(phrase, **options)


@given(
    st.lists(st.text("abc", min_size=1, max_size=9), min_size=1, max_size=4),
    st.from_regex(r"_?[ab]([ab_]{0,2})", fullmatch=True),
    st.integers(0, 2),
)
def test_the_scan_finds_what_a_regular_expression_does(sentences, items, gap):
    words = "".join(sentences)
    starts = [place == 0 for sentence in sentences for place in range(len(sentence))]
    constants = {"space_after": True, "is_punct": False, "document": 0}
    columns = {name: [value] * len(words) for name, value in constants.items()}
    tokens = pa.table({"text": list(words), "starts_sentence": starts, **columns})
    shard = Shard(0, tokens, 0, Lexicon([], "en", "lower"))
    shard.lexicon.usually_capitalised = set()
    found = Query(" ".join(items), gap=gap).find(shard)

    core = re.compile(f".{{0,{gap}}}".join(items.strip("_").replace("_", ".")))
    before, after = items.startswith("_"), len(items) - len(items.rstrip("_"))
    latest_start, offset = {}, 0
    for sentence in sentences:
        for start in range(before, len(sentence)):
            ends = range(start + 1, len(sentence) + 1 - after)
            if end := next((end for end in ends if core.fullmatch(sentence, start, end)), None):
                latest_start[offset + end] = offset + start
        offset += len(sentence)
    assert dict(zip(found[1], found[0], strict=True)) == latest_start
