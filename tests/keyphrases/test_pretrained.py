"""The default on its real encoder, with no tagger."""

import pytest
import spacy

from tests.keyphrases.documents import entries, scores

pytestmark = pytest.mark.pretrained

ABSTRACT = (
    "Offshore wind farms and seabird migration\n\nRadar tracks reveal that migrating seabirds "
    "avoid offshore wind farms. We compare several methods and estimate the collision risk, which "
    "depends on flight height. The results suggest that wind turbines threaten few species."
)


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("keyphrase_ranker")
    return nlp


def test_an_abstract_gets_its_terms_and_no_verbs(nlp):
    found = [phrase.lower() for phrase in scores(nlp(ABSTRACT))]
    assert found[0] == "offshore wind farms"
    assert {"seabird migration", "collision risk", "wind turbines", "radar tracks"} <= set(
        found[:7]
    )
    assert not {"reveal", "avoid", "compare", "threaten"} & set(" ".join(found).split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IL-6 and p53 rose after H5N1 infection.", {"IL-6", "p53", "H5N1 infection"}),
        ("Solar panel. solar panels.", {"Solar panel"}),
        ("The ledger, a ledger, each ledger.", {"ledger"}),
        ("Carbon tax", {"Carbon tax"}),
        ("tea tea tea", {"tea"}),
        ("of the", set()),
        ("ab" * 2000 + " cold feet", {"cold feet"}),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_hard_inputs(nlp, text, expected):
    assert set(scores(nlp(text))) == expected


def test_phrases_are_real_stretches_up_to_the_last_word(nlp):
    assert entries(nlp("red tape, more red tape")) == [("red tape", [(0, 8), (15, 23)])]
    assert {"boat"} <= set(scores(nlp("a boat we sail"))) <= {"boat", "sail"}
    [best, *_] = nlp("It rained. " * 400 + "Quantum annealing works.")._.keyphrases
    assert best.text.startswith("Quantum annealing")
