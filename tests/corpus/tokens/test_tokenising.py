import logging
import re

import pyarrow.parquet as pq
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from kpx_spacy import Document
from kpx_spacy.compute import progress
from kpx_spacy.corpus.tokens import token_tables, writing
from kpx_spacy.corpus.tokens.pipeline_identity import can_be_copied
from kpx_spacy.corpus.tokens.token_tables import Block, TokenTables
from kpx_spacy.pipeline.sentences import read_words
from tests.corpus.texts import varied

NLP = spacy.blank("en")
WORDS = ["don't", "(U.S.)", "red", "Red.", "e.g.,", "well-known", ":)", "10km", "a.b/c", "—", "é"]
WORDS += ["Mr", "cannot", "tape,"]


def tokens(texts, nlp, store):
    shards = writing.write_shards((Document("", text) for text in texts), nlp, store)
    return [word for s in shards for word in pq.read_table(s.tokens(store))["text"].to_pylist()]


@given(st.text("ab \t\n\r\v\x1c\x1f\x85\xa0\u2028\u200b\u3000", max_size=30))
def test_layout_is_reduced_to_words_and_paragraphs(text):
    lines = re.sub("\r\n|[\r\v\x1c\x85\u2028]", "\n", text)
    paragraphs = [" ".join(part.split()) for part in re.split(r"\n\s*\n", lines)]
    assert writing._unwrapped(text) == "\n\n".join(filter(None, paragraphs))


def test_the_cached_rules_give_spacys_tokens(monkeypatch):
    monkeypatch.setattr(token_tables, "_LONG_TEXT", 0)
    tables = TokenTables(NLP)

    @given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", " ", ""])), min_size=1))
    def check(words):
        text = "".join(word + space for word, space in words).strip()
        table = tables([[Block(0, text)]]).to_pydict()
        words = read_words(NLP(text))
        expected = list(zip(words.words, words.is_punct, strict=True))
        assert list(zip(table["text"], table["is_punct"], strict=True)) == expected

    check()
    assert tables._rules is not None


def test_the_vocabulary_does_not_grow_with_the_corpus(monkeypatch):
    monkeypatch.setattr(token_tables, "_LONG_TEXT", 0)
    monkeypatch.setattr(token_tables, "_MOST_CACHED", 3000)
    tables, before = TokenTables(NLP), len(NLP.vocab)
    for task in range(6):
        tables([[Block(0, " ".join(f"w{task}x{n}" for n in range(1500)))]])
        assert len(tables._rules._tokenizer.vocab) <= 4500
    assert len(NLP.vocab) == before


@pytest.mark.parametrize("marks", ["!?", "'s", "_"])
def test_a_long_run_of_marks_is_cut_and_loses_nothing(tmp_path, marks):
    text = f"cold feet{marks * 20_000} and {'ab' * 300}"
    found = tokens([text], NLP, tmp_path)
    assert "".join(found) == text.replace(" ", "")
    assert found[-1] == "ab" * 300


def test_changed_rules_are_noticed(tmp_path):
    nlp = spacy.blank("xx")
    assert tokens(["gimme tape"], nlp, tmp_path) == ["gimme", "tape"]
    assert can_be_copied(nlp)
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim"}, {"ORTH": "me"}])
    assert tokens(["gimme tape"], nlp, tmp_path) == ["gim", "me", "tape"]
    # A function shows nothing of its rules.
    for separator, expected in ((" ", ["a-b", "c"]), ("-", ["a", "b c"])):
        nlp.tokenizer = lambda text, at=separator: Doc(nlp.vocab, text.split(at))
        assert tokens(["a-b c"], nlp, tmp_path) == expected
    assert not can_be_copied(nlp)


def test_an_intact_shard_is_not_tokenised_again(tmp_path, monkeypatch):
    first = tokens(["Cut the red tape."], NLP, tmp_path)
    monkeypatch.setattr(TokenTables, "__call__", None)
    assert tokens(["Cut the red tape."], NLP, tmp_path) == first


@pytest.mark.parametrize("make", [str, NLP])
def test_a_generator_that_holds_the_background_too(rank, make):
    documents = [
        Document(str(number), make(text), {"side": "ab"["cold" in text]})
        for number, text in enumerate(varied("red tape", "cold feet"))
    ]
    settings = {"where": "side=a", "lists": "keyphrases", "keyness": "llr"}
    streamed = rank(iter(documents), **settings)
    assert streamed.run["background"]["documents"] == 6
    assert streamed.keyphrases.equals(rank(documents, **settings).keyphrases)


def test_a_log_gets_the_last_line_of_progress_once(monkeypatch, caplog):
    monkeypatch.setattr(progress, "_SILENT_SECONDS", 0)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    with caplog.at_level(logging.INFO), progress.progress_bar("Scoring", 3, "contexts") as advance:
        for _ in range(3):
            advance(1)
    assert re.findall(r"(\d+)% of 3 contexts", caplog.text) == ["33", "67", "100"]
