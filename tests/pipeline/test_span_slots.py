"""`span_slots` against transformers' own forward pass."""

import math

import pytest
import spacy
import torch

from kpx_spacy import KpxError, span_slots
from kpx_spacy.mlm.alignment import Aligner
from tests.oracle import Oracle

TEXT = "We need to blow off unbelievable steam now."


def chances_at(oracle, ids, place):
    with torch.no_grad():
        return oracle.model(input_ids=torch.tensor([ids])).logits[0, place].double().softmax(-1)


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "modernbert"])
def test_each_column_is_what_a_plain_pass_gives(tiny_model, family, monkeypatch):
    # Few of a tiny vocabulary's pieces are words.
    monkeypatch.setattr("kpx_spacy.mlm.blanks._PIECES_KEPT", 10_000)
    model, doc, members = tiny_model(family), spacy.blank("en")(TEXT), [3, 4, 5]
    table = span_slots(doc[3:6], model=model, precision="fp32")
    oracle = Oracle(model, doc)
    ids, mask = oracle.ids, oracle.tokenizer.mask_token_id
    assert table["word"].to_dict() == {3: "blow", 4: "off", 5: "unbelievable"}
    assert len(oracle.pieces[5]) > 1
    for word, row in table.iterrows():
        first, past = oracle.pieces[word][0], oracle.pieces[word][-1] + 1
        steps = [
            chances_at(oracle, [*ids[:at], *[mask] * (past - at), *ids[past:]], at)[ids[at]]
            for at in range(first, past)
        ]
        assert row["surprise"] == pytest.approx(-sum(map(math.log2, steps)), abs=1e-3)
        rise = math.log2(oracle.p(word, members) / oracle.p(word, [word]))
        assert row["rise"] == pytest.approx(rise, abs=1e-3)
        chances = chances_at(oracle, [*ids[:first], mask, *ids[past:]], first)
        entropy = torch.special.entr(chances).sum().item()
        assert row["choices"] == pytest.approx(math.exp(entropy), rel=1e-3)
        text, chance = next(iter(row["expected"].items()))
        spelt = [oracle.tokenizer.decode([piece]).strip() for piece in range(len(chances))]
        own = chances[[spelling == text for spelling in spelt]]
        assert own.max() - 1e-5 <= chance <= own.sum() + 1e-5


def test_a_gap_stays_visible_and_other_sentences_unseen(tiny_model):
    nlp, settings = spacy.blank("en"), {"model": tiny_model(), "precision": "fp32"}
    doc, oracle = nlp(f"Rain came.\n\n{TEXT}"), Oracle(tiny_model(), nlp(TEXT))
    table = span_slots([doc[10], doc[7]], **settings)
    assert table["word"].to_dict() == {7: "blow", 10: "steam"}
    rises = [math.log2(oracle.p(word, [3, 6]) / oracle.p(word, [word])) for word in (3, 6)]
    assert table["rise"].tolist() == pytest.approx(rises, abs=1e-3)


def test_a_word_that_the_model_lacks_has_no_surprise(tiny_model):
    table = span_slots(spacy.blank("en")("We need 水 now")[1:3], model=tiny_model("bert"))
    assert table["surprise"].isna().tolist() == [False, True]
    assert table["choices"].notna().all()


def test_what_is_no_span_of_one_sentence_is_refused():
    doc = spacy.blank("en")("Rain came. We" + " go" * 40)
    cases = {"no word": doc[1:1], "one sentence": doc[1:5], "30 words": doc[3:], "a Span": "rain"}
    for message, span in cases.items():
        with pytest.raises(KpxError, match=message):
            span_slots(span)


@pytest.mark.pretrained
@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("distilbert/distilroberta-base", {"Ġbeans": "beans", "The": "The", "ieve": "", "Ġ,": ""}),
        ("google-bert/bert-base-german-cased", {"Haus": "Haus", "##en": "", "[SEP]": ""}),
        ("FacebookAI/xlm-roberta-base", {"▁house": "house", "ing": "", "的": "的", "<s>": ""}),
    ],
)
def test_only_words_are_expected(model, words):
    aligner = Aligner(model)
    assert {piece: aligner.word(aligner._backend.token_to_id(piece)) for piece in words} == words
