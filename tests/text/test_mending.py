"""Files, strings, Docs, concordances and components have the same words."""

import logging
from collections import Counter

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from kpx_spacy.pipeline.sentences import read_words

COUNTS = {"lists": "keyphrases", "keyness": "tf-idf", "min_count": 1, "model": None}
BLANK = {lang: spacy.blank(lang) for lang in ("en", "de", "ru", "zh")}
# (language, as typed, its words, with | where a sentence ends)
CASES = [
    ("en", "the parlia-\nment met", "the parliament met"),
    ("en", "the parlia- \r\n  ment met", "the parliament met"),
    ("en", "the parlia- ment met", "the parliament met"),
    ("en", "inter-\nnation-\nal law", "international law"),
    ("en", "inter\xad\nnational law", "international law"),
    ("en", "a long-\nterm plan", "a long - term plan"),
    ("en", "zorb-\nlat or zorb-lat", "zorb - lat or zorb - lat"),
    ("en", "sea-\nwall or seawall", "seawall or seawall"),
    ("en", "an EU-\nfunded road", "an EU - funded road"),
    ("en", "THE PARLIA-\nMENT MET", "THE PARLIAMENT MET"),
    ("en", "pre-\nand postwar", "pre- and postwar"),
    ("en", "a pause -\nthen rain", "a pause - then rain"),
    ("de", "die Hafen-\nmauerkrone bricht", "die Hafenmauerkrone bricht"),
    ("de", "Ein-\nund Ausgang", "Ein- und Ausgang"),
    ("de", "die EU-\nKommission tagt", "die EU-Kommission tagt"),
    ("en", "the fog!--we can't,---see", "the fog ! -- | we ca n't , --- see"),
    ("en", "--Fog came-- fast", "-- Fog came -- fast"),
    ("de", "die Flut—niemand sah sie", "die Flut — niemand sah sie"),
    ("en", "salt;rice(brown) and 1,200 oats", "salt ; rice ( brown ) and 1,200 oats"),
    ("en", "we ate rice.they left", "we ate rice . | they left"),
    ("en", "see rice.org or a.b/c?d=e,f", "see rice.org or a.b / c?d = e , f"),
    ("en", "we WON'T go, I'VE said", "we WO N'T go , I 'VE said"),
    ("en", "we WON’T go", "we WO N’T go"),
    ("en", "we Won'T, we CANNOT, my ID", "we Wo n'T , we CAN NOT , my ID"),
    ("en", "we won´t go", "we wo n´t go"),
    ("en", "I can't—it's the fog's--no", "I ca n't — it 's the fog 's -- no"),
    ("en", "they under-\ntake team-\nwork", "they undertake teamwork"),
    ("de", "ein Kopf-\nan-Kopf-Rennen", "ein Kopf-an-Kopf-Rennen"),
    ("en", "a son-in-\nlaw", "a son - in - law"),
    ("en", "face-\nto-face", "face - to - face"),
    ("en", "the parlia-\n\n\fment, parlia\u2011\nment", "the parliament , parliament"),
    ("ru", "где-\nто прави-\nтельство", "где - то правительство"),
    ("de", "die Ver⸗\nwaltung", "die Verwaltung"),
    (
        "en",
        "we sell 3D. Shares rose in 2020.They fell",
        "we sell 3D . | Shares rose in 2020 . | They fell",
    ),
    ("en", "see:https://a.example/b.", "see : https://a.example/b ."),
    ("en", "[map](www.a.example/b_c), .@ida", "[ map ] ( www.a.example/b_c ) , . | @ida"),
    ("zh", "看http://a.example/b吧 @ida_b", "看 http://a.example/b 吧 @ida_b"),
    ("en", "a big M&A. Shares rose", "a big M&A . | Shares rose"),
    ("en", "in the U.S. The U.S. Army came", "in the U.S. | The U.S. Army came"),
]


def shown(words):
    return " | ".join(" ".join(sentence.words) for sentence in words.sentences())


@pytest.mark.parametrize(("lang", "typed", "expected"), CASES)
def test_a_docs_words_are_mended_and_its_tokens_are_not(lang, typed, expected):
    doc = BLANK[lang](typed)
    before = doc.to_bytes()
    assert shown(read_words(doc)) == expected
    assert doc.to_bytes() == before


@pytest.mark.parametrize("lang", BLANK)
@pytest.mark.parametrize("form", ["strings", "docs", "files"])
def test_a_corpus_has_those_words_in_any_form(rank, tmp_path, lang, form):
    texts, expected = zip(*(case[1:] for case in CASES if case[0] == lang), strict=True)
    (folder := tmp_path / "texts").mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number:02}.txt").write_bytes(text.encode())
    corpus = {"strings": texts, "docs": BLANK[lang].pipe(texts), "files": folder}[form]
    assert shown(rank(corpus, lang=lang, **COUNTS).corpus.shard(0)) == " | ".join(expected)


@given(
    st.lists(
        st.sampled_from([*"ab;.-(' \n", "fog", "DON'T", "--", "-\n", "R&D.", "www.", "@ab", "/"]),
        max_size=12,
    )
)
def test_words_lose_nothing_but_dividing_hyphens(parts):
    doc = BLANK["en"]("".join(parts))
    words = read_words(doc)
    lost = Counter("".join(doc.text.split())) - Counter("".join(words.words))
    assert set(lost) <= {"-"}
    assert (words.start_char[1:] >= words.end_char[:-1]).all()
    for word, start, first, end in zip(
        words.words, words.start_char, words.token, words.end_token, strict=True
    ):
        assert doc.text[start] == word[0] and doc[first].idx <= start < doc[first:end].end_char


def test_a_token_that_the_docs_maker_chose_stays_whole():
    doc = Doc(BLANK["en"].vocab, ["Yahoo!", "rose;fast"])
    assert shown(read_words(doc)) == "Yahoo! rose ; fast"


def test_joined_words_are_counted_found_and_logged(rank, caplog):
    with caplog.at_level(logging.INFO):
        results = rank(["The har-\nbour is full. Our harbour?--no, the har-\nbour."], **COUNTS)
    assert results.keyphrases.set_index("phrase").loc["harbour", "frequency"] == 3
    assert len(results.kwic("harbour", by="form")) == 3
    assert "Joined 2 words" in caplog.text


def test_a_line_end_is_no_space_in_chinese():
    words = read_words(BLANK["zh"]("老磨\n坊 ab\ncd"))
    assert words.stretch(0, len(words)) == "老磨坊 ab cd"


def test_addresses_and_handles_are_in_no_phrase(rank, caplog):
    texts = [
        "RT @ann_b: late trains www.rail.example now",
        "mail a@b.org on late trains t.co/x1 rail.com",
    ]
    with caplog.at_level(logging.INFO):
        phrases = rank(texts, **COUNTS).keyphrases["phrase"]
    assert set(" ".join(phrases).split()) == {"late", "trains", "now", "mail", "on"}
    assert "handles (6)" in caplog.text


def test_components_read_a_divided_word_whole(pipeline):
    nlp = pipeline("mlm_phraseness")
    whole, divided = nlp("We need the people now"), nlp("We need the peo-\nple now")
    assert divided[2:6]._.phraseness == pytest.approx(whole[2:4]._.phraseness, abs=1e-5)
    assert divided[3]._.phraseness_pieces == whole[3]._.phraseness_pieces


def test_no_chunk_splits_a_token_and_a_keyphrase_unites_its_forms(pipeline, tiny_model):
    nlp = pipeline("mlm_chunker")
    nlp.add_pipe("keyphrase_ranker", config={"model": tiny_model()})
    doc = nlp("The harbour;the red tape and the har-\nbour, for a harbour")
    assert all(span._.chunks_confidence is not None for span in doc.spans["chunks"])
    spans = {phrase.text: [span.text for span in phrase.spans] for phrase in doc._.keyphrases}
    assert spans["harbour"] == ["harbour;the", "har-\nbour", "harbour"]
