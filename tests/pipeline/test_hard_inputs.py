import math
import tracemalloc
import unicodedata

import pytest
import spacy
import tokenizers
import transformers
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.passes import Passes
from tests.oracle import Oracle, span_phraseness
from tests.pipeline.results import COMPONENTS, TEXTS, assert_same, results

TOKENIZER_KINDS = ["bert", "roberta", "xlm-roberta"]


def test_empty_texts_leave_their_neighbours_alone(nlp):
    first, *empty, word, last = nlp.pipe([TEXTS[0], "", " ", "\n", "steam", TEXTS[1]])
    assert_same(first, nlp(TEXTS[0]))
    assert_same(last, nlp(TEXTS[1]))
    for doc in [*empty, nlp("")]:
        assert doc._.phraseness == doc._.keyness == list(doc.spans["chunks"]) == []
    assert list(results(word)) == ["keyness 0-5 steam"]


def test_the_end_of_a_long_text_is_scored(nlp):
    doc, alone = (
        nlp("It rained. " * 400 + "Quantum annealing works."),
        nlp("Quantum annealing works."),
    )
    assert doc[-4:-2]._.phraseness == pytest.approx(alone[:2]._.phraseness, abs=1e-5)
    assert doc[-2:-1]._.keyness == pytest.approx(alone[2:3]._.keyness, rel=1e-3)
    assert doc.spans["chunks"][-1].text == alone.spans["chunks"][-1].text


def test_an_endless_sentence_is_scored_throughout(nlp):
    doc = nlp("word " * 5000)
    assert len(doc._.phraseness) == 4999 + 4998
    assert len(doc._.keyness) == 5000 + 4999 + 4998
    assert sum(map(len, doc.spans["chunks"])) > 3300


@pytest.mark.parametrize("component", ["mlm_phraseness", "mlm_chunker"])
def test_the_models_work_is_linear_in_a_sentences_length(pipeline, monkeypatch, component):
    nlp, sizes, batch = pipeline(component, family="bert"), [], Passes.batch

    def spy(*args):
        result = batch(*args)
        sizes.append(sum(block.size for block in result.blocks))
        return result

    monkeypatch.setattr(Passes, "batch", spy)
    work = []
    for n_words in (70, 280):
        nlp(" ".join(f"{number:03}" for number in range(n_words)))
        work.append(sum(sizes) - sum(work))
    assert 3.5 < work[1] / work[0] < 4.5
    assert max(sizes) <= 2048


def test_a_stream_of_documents_takes_flat_memory(pipeline):
    nlp = pipeline("mlm_chunker", "mlm_phraseness")
    docs = nlp.pipe(("red tape" for _ in range(10**9)), batch_size=20)
    held = []
    tracemalloc.start()
    for _ in range(3):
        assert all(next(docs)._.phraseness for _ in range(100))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[2] - held[1] < 50_000


@pytest.mark.parametrize("family", TOKENIZER_KINDS)
def test_a_giant_token_has_no_score_but_its_neighbours_do(pipeline, family):
    nlp = pipeline(family=family)
    doc = nlp("ab" * 2000 + " cold feet")
    assert doc[:2]._.phraseness is doc[:1]._.keyness is None
    assert doc[1:]._.phraseness is not None
    assert doc[1:]._.keyness is not None
    assert [span.text for span in doc.spans["chunks"]] == ["cold feet"]
    doc = nlp("Well" + "\r\n" * 1000 + "cold feet")
    assert doc[-2:]._.phraseness == pytest.approx(nlp("cold feet")[:]._.phraseness, abs=1e-5)


def assert_special_tokens_are_text(nlp, tokenizer):
    doc = nlp("a [MASK] or <mask> or </s> or [SEP] <s> <pad> here")
    specials = set(tokenizer.all_special_tokens)
    pieces = [piece for token in doc for piece in token._.phraseness_pieces]
    assert not specials & set(pieces)
    assert all(token._.phraseness_pieces for token in doc)
    return doc


@pytest.mark.parametrize("family", TOKENIZER_KINDS)
def test_literal_special_tokens_are_text(pipeline, tiny_model, family):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_model(family))
    doc = assert_special_tokens_are_text(pipeline(family=family), tokenizer)
    assert all(doc[i : i + 1]._.keyness is not None for i in range(len(doc)))
    assert all(doc[i : i + 3]._.phraseness is not None for i in range(len(doc) - 2))


@pytest.mark.pretrained
def test_literal_special_tokens_are_text_for_the_real_xlm_r_tokenizer(tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained("FacebookAI/xlm-roberta-base")
    tokenizer.save_pretrained(tmp_path)
    sizes = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.XLMRobertaConfig(vocab_size=len(tokenizer), intermediate_size=4, **sizes)
    transformers.XLMRobertaForMaskedLM(config).save_pretrained(tmp_path)
    nlp = spacy.blank("en")
    nlp.add_pipe("mlm_phraseness", config={"model": str(tmp_path), "max_words": 2})
    assert_special_tokens_are_text(nlp, tokenizer)


def test_odd_characters_stay_with_their_words(pipeline):
    text = "can't stop.Now (e.g., U.S.). a\u200bb co\u00adop 😀 " + unicodedata.normalize(
        "NFD", "café ok"
    )
    doc = pipeline()(text)

    def spelled(token):
        return tokenizers.decoders.ByteLevel().decode(token._.phraseness_pieces).strip()

    # One piece of this vocabulary covers the end of "ca" and the start of "n't".
    assert list(map(spelled, doc)) == ["can", "an't", *(token.text for token in doc[2:])]


@pytest.mark.parametrize("family", TOKENIZER_KINDS)
def test_a_word_that_is_only_a_zero_width_space_spoils_no_other(pipeline, family):
    doc = pipeline(family=family)("\u200b\n\nHe got \u200b cold feet")
    assert doc[-2:]._.phraseness is not None
    assert doc[-1:]._.keyness is not None
    assert doc.spans["chunks"]


def test_both_spellings_of_an_accent_agree_where_the_model_normalises(pipeline):
    nlp = pipeline(family="xlm-roberta")
    composed, decomposed = (
        list(results(nlp(unicodedata.normalize(form, "a café au lait"))).values())
        for form in ("NFC", "NFD")
    )
    assert decomposed == pytest.approx(composed)


def test_chinese_is_scored_and_shown_without_spaces(pipeline, tiny_model):
    text = "机器学习改变世界。"
    doc = pipeline(lang="zh")(text)
    expected = span_phraseness(Oracle(tiny_model("roberta"), doc), 2, 4)
    assert doc[2:4]._.phraseness == pytest.approx(expected, abs=1e-4)
    assert doc.spans["chunks"]
    assert all(key.split(" ", 2)[2] in text for key in results(doc))


def test_unknown_words_have_no_score(pipeline):
    doc = pipeline(family="bert")("cold 世 feet")
    assert doc[:2]._.phraseness is doc[1:]._.phraseness is doc[1:2]._.keyness is None
    assert doc[:1]._.keyness is not None


def test_two_words_in_one_piece_have_no_phraseness(pipeline):
    doc = pipeline("mlm_phraseness", family="bert")("I cannot stop")
    assert doc[1:3].text == "cannot"
    assert doc[1:3]._.phraseness is None
    assert doc[0:3]._.phraseness is None
    assert doc[0:2]._.phraseness is not None


@pytest.mark.parametrize(
    "text", ["Carbon tax", "of the", "tea tea tea", "IL-6 and p53 rose after H5N1 infection."]
)
def test_small_and_technical_texts_get_finite_scores(nlp, text, recwarn):
    found = results(nlp(text))
    assert {key.split()[0] for key in found} == {"phraseness", "keyness", "chunk"}
    assert all(map(math.isfinite, found.values()))
    assert not [warning for warning in recwarn if warning.category is RuntimeWarning]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.lists(st.text(" \n.a-Zé\u200b\u0301\0世😀<>", max_size=12), min_size=1, max_size=3))
def test_any_text_gives_real_stretches_of_it(nlp, texts):
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        for key, score in results(doc).items():
            _, bounds, shown = key.split(" ", 2)
            assert text[slice(*map(int, bounds.split("-")))] == shown == shown.strip()
            assert math.isfinite(score)


@pytest.mark.parametrize(
    ("component", "settings", "message"),
    [
        ("mlm_phraseness", {"max_words": 0}, "max_words must be from 2 to 30, not 0"),
        ("mlm_keyness", {"max_words": 0}, "max_words must be from 1 to 30, not 0"),
        ("mlm_phraseness", {"measure": "dice"}, "Unknown measure 'dice'.*npmi"),
        ("mlm_keyness", {"measure": "npmi"}, "Unknown measure 'npmi'.*log_ratio"),
        ("mlm_phraseness", {"direction": "up"}, "Unknown direction.*left_to_right"),
        ("mlm_phraseness", {"attr": "my score"}, "must be a Python name"),
        ("mlm_chunker", {"threshold": 30}, "from 0 to 1"),
        ("mlm_chunker", {"precision": "int8"}, "Unknown precision.*bf16"),
        ("mlm_chunker", {"device": "tpu"}, "Unknown device.*cpu"),
        ("mlm_chunker", {"adapter": "de_CH"}, "only X-MOD"),
        *(
            (name, {"family": "xmod", "adapter": "xx"}, "Unknown adapter.*de_CH")
            for name in COMPONENTS
        ),
    ],
)
def test_wrong_settings_name_the_cause_and_the_remedy(pipeline, component, settings, message):
    with pytest.raises(KpxError, match=message):
        pipeline(component, **settings)("")


@pytest.mark.parametrize("component", COMPONENTS)
def test_a_model_without_a_masked_word_head_scores_nothing(
    pipeline, tiny_model, tmp_path, component
):
    transformers.AutoModel.from_pretrained(tiny_model("roberta")).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny_model("roberta")).save_pretrained(tmp_path)
    role = "foreground" if component == "mlm_keyness" else "model"
    with pytest.raises(KpxError, match=r"no trained masked-word head.*fill-mask"):
        pipeline(component, **{role: str(tmp_path)})(TEXTS[1])
