import logging
import random

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from kpx_spacy import Document, KpxError, Results
from kpx_spacy.corpus.tokens.lexicon import CorpusLexicon
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.corpus.tokens.writing import write_shards

NLP = spacy.blank("en")
WORDS = [a + b + c for a in "bcdfghklmn" for b in ("ar", "el", "im", "ox", "un") for c in "aeiou"]
BANNER = "Acme Daily News brings you the world"
COUNTS = {"phraseness": "count-pmi", "min_count": 1}


def sentences(n, seed, length=12):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=length)) + "." for _ in range(n)]


def edited(sentence):
    return sentence.replace(sentence.split()[1], "changed", 1)


def stored(texts, folder):
    files = write_shards((Document(str(n), text) for n, text in enumerate(texts)), NLP, folder)
    lexicon = CorpusLexicon([file.tokens(folder) for file in files], "en", "auto")
    return StoredCorpus(folder, files, lexicon)


def evidence(corpus, document):
    return [
        word
        for shard in corpus
        for word in shard.forms[shard.form[(shard.document == document) & ~shard.is_repeat]]
    ]


@pytest.mark.parametrize("in_shards", [False, True])
def test_only_the_new_sentences_of_a_near_copy_are_evidence(in_shards, request, tmp_path):
    if in_shards:
        request.getfixturevalue("small_shards")
    original = sentences(14, seed=1)
    reprint = [*map(edited, original[:4]), "Nobody was hurt.", *map(edited, original[4:8])]
    texts = [original, sentences(9, seed=2), reprint + original[8:], original]
    corpus = stored([" ".join(text) for text in texts], tmp_path)
    assert (len(corpus.files) > 1) == in_shards
    copies = corpus.duplicates.copies
    assert copies[["document", "source", "is_whole"]].values.tolist() == [[2, 0, 0], [3, 0, 1]]
    assert evidence(corpus, 2) == ["Nobody", "was", "hurt", "."]
    assert corpus.documents["repeated_words"].tolist() == [0, 0, 168, 168]


@settings(max_examples=6)
@given(st.lists(st.sets(st.integers(0, 11), min_size=3), min_size=2, max_size=4, unique_by=str))
def test_near_copies_are_those_that_comparing_all_pairs_finds(tmp_path_factory, choices):
    pool = sentences(12, seed=3)
    texts = [" ".join(pool[n] for n in sorted(chosen)) for chosen in choices]
    words = [text.replace(".", "").split() for text in texts]
    shingles = [{tuple(text[n : n + 5]) for n in range(len(text) - 4)} for text in words]
    expected = {}
    for number, own in enumerate(shingles[1:], start=1):
        shared = max(len(own & earlier) / len(own) for earlier in shingles[:number])
        if texts[number] in texts[:number] or (shared > 0.5 and len(words[number]) >= 50):
            expected[number] = pytest.approx(shared)
    copies = stored(texts, tmp_path_factory.mktemp("store")).duplicates.copies
    assert dict(zip(copies["document"], copies["shared"], strict=True)) == expected


def test_a_document_pieced_together_from_several_is_no_copy(tmp_path):
    sources = [sentences(6, seed) for seed in range(3)]
    digest = [edited(sentence) for source in sources for sentence in source[:3]]
    corpus = stored([" ".join(text) for text in [*sources, digest]], tmp_path)
    assert corpus.duplicates.copies.empty
    assert corpus.n_distinct_words == corpus.n_words


def test_templates_stay_distinct(counted):
    template = "On day {} the board of the company met behind closed doors to review its plans."
    short = [template.format(n) for n in range(5)]
    long = [" ".join([template.format(n), *sentences(6, seed=n)]) for n in range(5, 10)]
    opening = [f"We all went on to see {name} in May." for name in ("Rome", "Oslo", "The Hague")]
    table = counted(short + long + opening)
    assert table.loc["closed doors", ["frequency", "distinct"]].tolist() == [10, 10]
    assert table.loc["went on", "distinct"] == 3


def test_a_glued_banner_is_evidence_once_and_the_text_after_it_stays(rank):
    openers = ["The", "We", "The", "Smith", "In"]
    texts = [
        f"{BANNER} {word} {sentences(1, n)[0][:-1]} red tape." for n, word in enumerate(openers)
    ]
    texts.append("Here we say the red tape in the end we say.")
    results = rank(texts, **COUNTS)
    table = results.phrases.set_index("phrase")[["frequency", "distinct"]]
    assert table.loc["brings you"].tolist() == [5, 1]
    assert table.loc["red tape"].tolist() == [6, 6]
    assert results.run["duplicates"]["glued_banners"] == 4
    assert results.run["duplicates"]["commonest"] == [{"text": BANNER, "times": 5}]

    dropped = rank(texts, repeats="drop", **COUNTS)
    assert len(dropped.kwic("brings you")) == 1
    assert dropped.kwic("tape . We").empty, "what follows a dropped banner starts a sentence"


def test_duplicates_are_reported_and_found_once(rank, caplog, monkeypatch, tmp_path):
    original = [*sentences(9, seed=4), "In the end they all had to cut the red tape once more."]
    texts = {"a": original, "b": [*original[:-1], edited(original[-1])], "c": original}
    corpus = [Document(name, " ".join(text)) for name, text in texts.items()]
    with caplog.at_level(logging.INFO, "kpx_spacy"):
        results = rank(corpus, tmp_path / "out", **COUNTS)
    row = results.phrases.set_index("phrase").loc["red tape"]
    assert (row["frequency"], row["distinct"], row["documents"]) == (3, 1, 3)
    assert results.kwic("red tape")["repeat"].tolist() == [False, True, True]
    assert results.run["duplicates"]["words"] == 2 * 121
    assert "1 duplicate document and 1 near-duplicate document" in caplog.text

    monkeypatch.delattr("kpx_spacy.corpus.tokens.stored_corpus.find_repeats")
    rank(corpus, tmp_path / "out", **COUNTS | {"max_words": 3})
    found = Results(tmp_path / "out").duplicates[["document", "kind", "copy_of"]]
    assert found.values.tolist() == [["b", "near", "a"], ["c", "whole", "a"]]


def test_damaged_repeats_are_found_again_and_damaged_tokens_are_named(tmp_path):
    corpus = stored(["Red tape rules.", "Red tape rules."], tmp_path)
    assert corpus.n_distinct_words == 3
    (cache,) = tmp_path.glob("documents/*.repeats-*")
    for size in (0, 10, cache.stat().st_size - 10):
        cache.write_bytes(cache.read_bytes()[:size])
        assert StoredCorpus(tmp_path, corpus.files, corpus.lexicon).n_distinct_words == 3
    corpus.files[0].tokens(tmp_path).write_bytes(b"PAR1")
    with pytest.raises(KpxError, match=r"is damaged\. Run `kpx rank` again"):
        len(StoredCorpus(tmp_path, corpus.files, corpus.lexicon).shard(0))
