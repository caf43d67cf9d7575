"""The component: what it stores, where that survives, and its dictionary."""

import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from spacy.vocab import Vocab

from kpx_spacy.errors import KpxError
from kpx_spacy.tagger.gaps import set_gaps
from kpx_spacy.tagger.scoring import score_members
from tests.tagger.idioms.toy import TEXT, idioms, toy_texts, trained, write_dictionary

EXPECTED = [("took for granted", "take for granted"), ("red tape", "red tape")]


@pytest.fixture(scope="module")
def nlp(tmp_path_factory, tiny_model):
    return trained(tmp_path_factory.mktemp("idioms"), tiny_model())


@pytest.fixture(scope="module")
def saved(nlp, tmp_path_factory):
    nlp.to_disk(folder := tmp_path_factory.mktemp("saved"))
    return folder


def with_dictionary(saved, dictionary):
    return spacy.load(saved, config={"components.idiom_tagger.dictionary": dictionary})


def test_a_span_covers_the_gap_and_its_members_do_not(nlp):
    doc = nlp(TEXT)
    assert idioms(doc) == EXPECTED
    assert doc.spans["idioms"][0].text == "took the boat for granted"
    assert all(0.5 < span._.idioms_confidence <= 1 for span in doc.spans["idioms"])
    assert (doc[:2]._.citation, doc[:2]._.idioms_confidence) == (None, None)


def test_a_line_break_is_no_member_and_no_gap(nlp):
    doc = nlp("We need red\ntape.")
    assert idioms(doc) == EXPECTED[1:]
    assert not doc.spans["idioms_gaps"]


@pytest.mark.parametrize(
    "copy",
    [
        lambda doc: next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(Vocab())),
        lambda doc: Doc(Vocab()).from_json(doc.to_json()),
        lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        Doc.copy,
    ],
    ids=["DocBin", "JSON", "bytes", "pickle", "copy"],
)
def test_members_and_citation_forms_survive(nlp, copy):
    assert idioms(copy(nlp(TEXT))) == EXPECTED


def test_they_survive_joining_docs(nlp):
    assert idioms(Doc.from_docs([nlp(TEXT), nlp(TEXT)])) == EXPECTED * 2


def test_members_follow_a_merge(nlp):
    doc = nlp(f"And some people came. {TEXT}")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    assert idioms(doc) == EXPECTED


def test_several_processes_give_the_same(nlp):
    docs = list(nlp.pipe([TEXT, "", TEXT], n_process=2, batch_size=1))
    assert list(map(idioms, docs)) == [EXPECTED, [], EXPECTED]
    assert docs[2].spans["idioms"][0]._.idioms_confidence > 0.5


def test_a_batch_gives_what_each_text_gives_alone(nlp):
    hard = ["", " ", "Word", "<mask> red tape", "\u200b\u00ad 😀 机器", "red tape " * 200]
    texts = [*toy_texts(5), *hard]
    assert list(map(idioms, nlp.pipe(texts))) == [idioms(nlp(text)) for text in texts]


def test_a_saved_pipeline_gives_the_same(saved):
    assert idioms(spacy.load(saved)(TEXT)) == EXPECTED


def test_listed_idioms_are_marked_and_cited_as_the_dictionary_writes_them(saved):
    doc = with_dictionary(saved, ["take sth for granted"])(TEXT)
    assert [span.label_ for span in doc.spans["idioms"]] == ["LISTED_IDIOM", "IDIOM"]
    assert idioms(doc) == [("took for granted", "take sth for granted"), EXPECTED[1]]


def test_an_entry_is_found_where_the_head_finds_nothing(saved):
    doc = with_dictionary(saved, ["need time"])("We needed some time.")
    assert idioms(doc) == [("needed time", "need time")]


def test_a_saved_pipeline_holds_its_dictionary(saved, tmp_path):
    file = write_dictionary(tmp_path, ["need time"])
    with_dictionary(saved, str(file)).to_disk(tmp_path / "pipeline")
    file.unlink()
    assert idioms(spacy.load(tmp_path / "pipeline")("We need time.")) == [("need time",) * 2]


def test_a_missing_dictionary_is_named(saved, tmp_path):
    with pytest.raises(KpxError, match=r"lost\.txt"):
        with_dictionary(saved, str(tmp_path / "lost.txt"))(TEXT)


def test_the_scorer_goes_by_members_and_counts_an_idiom_once():
    def marked(*idioms):
        doc = Doc(Vocab(), words=list("abcdefgh"))
        doc.spans["idioms"] = [Span(doc, own[0], own[-1] + 1, "IDIOM") for own in idioms]
        set_gaps(doc, "idioms", idioms)
        return doc

    # One find lies in the gap, one is exact, and one hits an idiom that is already found.
    example = Example(marked([1, 2], [0, 3, 4], [4, 5]), marked([0, 3, 4], [6, 7]))
    scores = score_members([example], spans_key="idioms")
    assert [scores[f"spans_idioms_{name}"] for name in ("p", "r", "exact_f")] == pytest.approx(
        [1 / 3, 1 / 2, 0.4]
    )


def test_the_shipped_head_refuses_another_encoder(tiny_model):
    nlp = spacy.blank("en")
    nlp.add_pipe("idiom_tagger", config={"model": tiny_model()})
    with pytest.raises(KpxError, match=r"idiom_tagger is not trained.*distilroberta"):
        nlp(TEXT)
