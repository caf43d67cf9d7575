import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from kpx_spacy.errors import KpxError
from kpx_spacy.readers import conllu as conllu_reader


def conllu(*lines):
    """Token lines are given as "id form lemma upos misc"."""

    def expand(line):
        if not line[:1].isdigit():
            return line
        *first, misc = line.split()
        return "\t".join([*first, *"_" * 5, misc])

    return "\n".join(map(expand, lines))


def test_conllu_keeps_the_text_as_written(read):
    content = conllu(
        "1-2 Im _ _ _",
        "1 In in ADP _",
        "2 dem der DET _",
        "3 Alten alt ADJ NER=B-LOC",
        "4 Land Land NOUN NER=I-LOC|SpaceAfter=No",
        "4.1 ist sein AUX _",
        "5 . . PUNCT _",
        "",
        "1-2 Don't _ _ SpaceAfter=No",
        "1 Do do AUX _",
        "2 n't not PART _",
        "3 _ _ SYM _",
    )
    doc = read("c.conllu", content)[0][0].content
    assert [sentence.text for sentence in doc.sents] == ["Im Alten Land.", "Don't_"]
    assert [token.lemma_ for token in doc] == ["in", "alt", "Land", ".", "do", "not", "_"]
    assert (doc[0].pos_, doc[0].lower_, doc[3].is_punct) == ("ADP", "im", True)
    assert [(entity.text, entity.label_) for entity in doc.ents] == [("Alten Land", "LOC")]


def test_conllu_documents_and_speakers(read):
    word = ["1 Yes _ _ _", ""]
    content = conllu(
        *["# newdoc id = talk", "# meta::year = 2001", "# sent_id = 1", "# speaker = Al", *word],
        *["# speaker = Al", *word, "# speaker = Bo", *word, "# newdoc", *word],
    )
    documents, _ = read("c.conllu", content)
    assert [(d.id, d.content.text, d.meta) for d in documents] == [
        ("talk", "Yes Yes", {"year": "2001", "speaker": "Al"}),
        ("talk.2", "Yes", {"year": "2001", "speaker": "Bo"}),
        ("c.conllu#3", "Yes", {}),
    ]
    assert not documents[0].content.has_annotation("LEMMA")
    assert not documents[0].content.has_annotation("POS")


def test_conllu_without_documents_comes_in_parts(texts, monkeypatch):
    monkeypatch.setattr(conllu_reader, "MAX_DOCUMENT_WORDS", 3)
    assert texts("c.conllu", conllu(*["1 a _ _ _", "2 b _ _ _", ""] * 3)) == ["a b a b", "a b"]


def test_a_broken_conllu_line_costs_its_sentence(texts):
    content = conllu("1 Half _ _ _", "two\tcolumns", "", "1 Whole _ _ _")
    with pytest.raises(KpxError, match=r"line 2: .*2 tab-separated columns, not 10"):
        texts("c.conllu", content)
    assert texts("c.conllu", content, skip_bad=True) == ["Whole"]


VERTICAL = """<session id="s1" year="1998" type="R&D &quot;day&quot;">
<speech who="#Al" type="chair">
<s>
<name type="org">
Big\tJJ\tbig-j
Mice\tNNS\tmouse-n
</name>
<note>
Noise\tNN\tnoise-n
</note>
walked\tVVD\twalk-v
<g/>
.\tSENT\t.-x
</s>
<s>
<\tSYM\t<-x
&amp;\tCC\t&amp;-c
</s>
</speech>
<speech id="u2" who="Bo">
<s>
Yes\tUH\tyes-x
</s>
</speech>
</session>
"""


def test_vertical_speeches(read):
    (first, second), log = read("c.vert", VERTICAL)
    doc = first.content
    assert [sentence.text for sentence in doc.sents] == ["Big Mice walked.", "< &"]
    assert [(token.lemma_, token.tag_) for token in doc[1:3]] == [("mouse", "NNS"), ("walk", "VVD")]
    assert [(entity.text, entity.label_) for entity in doc.ents] == [("Big Mice", "ORG")]
    expected = {"speaker": "Al", "year": "1998", "type": "chair", "session.type": 'R&D "day"'}
    assert first.meta.items() >= expected.items()
    assert (first.id, second.id, second.meta["speaker"]) == ("c.vert#1", "u2", "Bo")
    assert log.left_out == {"notes": 1}


def test_vertical_with_a_normalised_column_and_no_sentences(read):
    rows = ["Dogs dogs dog NOUN", "walked walked walk VERB", ". . . PUNCT", "Cats cats cat NOUN"]
    content = '<novel n="1">\n' + "\n".join(rows).replace(" ", "\t") + "\n</novel>"
    (document,), _ = read("c.vrt", content)
    assert [sentence.lemma_ for sentence in document.content.sents] == ["dog walk .", "cat"]
    assert (document.content[1].pos_, document.meta) == ("VERB", {"n": "1"})


def test_a_broken_vertical_tag(read):
    with pytest.raises(KpxError, match="line 20: neither a tag nor a word"):
        read("c.vert", VERTICAL.replace('who="Bo">', 'who="Bo"'))


def test_docbin_keeps_annotation_and_metadata(read):
    doc = Doc(Vocab(), words=["Mice", "ran"], lemmas=["mouse", "run"], ents=["B-X", "O"])
    doc.user_data = {"id": "m", "meta": {"year": 2001}, ("._.", "party", None, None): "A", "v": [1]}
    (document,), _ = read("c.spacy", DocBin(docs=[doc], store_user_data=True).to_bytes())
    assert (document.id, document.meta) == ("m", {"year": "2001", "party": "A"})
    assert [entity.lemma_ for entity in document.content.ents] == ["mouse"]


@pytest.mark.parametrize(
    ("names", "row"),
    [
        ("ref word lemma pos", "{n}\t{word}\t{lemma}\t{tag}"),
        ("word lemma deprel pos", "{word}\t{lemma}\tnsubj\t{tag}"),
        ("lemma msd/ tag word", "{lemma}\tSg\t{tag}\t{word}"),
    ],
)
def test_declared_columns_come_before_guesses(read, names, row):
    words = [("Mills", "mill", "NNS"), ("turned", "turn", "VBD")]
    lines = [row.format(n=n, word=w, lemma=lemma, tag=t) for n, (w, lemma, t) in enumerate(words)]
    [document], _ = read(
        "a.vrt", "\n".join([f"<!-- #vrt positional-attributes: {names} -->", *lines])
    )
    assert [(token.text, token.lemma_, token.tag_) for token in document.content] == words
