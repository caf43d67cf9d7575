import logging
import random

import pytest

from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.language import load_language
from kpx_spacy.text.documents import Document

ENGLISH = "The old mill stands beside the river, where the children play."
FRENCH = "Le vieux moulin se trouve près de la rivière, où jouent les enfants."


def language_of(texts):
    nlp, documents = load_language(None, None, (Document("", text) for text in texts))
    assert [document.content for document in documents] == texts
    return nlp.lang


@pytest.mark.parametrize(
    "texts",
    [
        [ENGLISH] * 700 + [FRENCH] * 400,
        [FRENCH] * 250 + [ENGLISH] * 5000,
        random.Random(0).sample([ENGLISH, FRENCH] * 500, 1000),
        [f"{ENGLISH}\n" * 50 + f"{FRENCH}\n" * 150],
        [ENGLISH * 2, FRENCH],
    ],
    ids=["late", "early", "shuffled", "in one text", "short"],
)
def test_a_mixture_is_found_wherever_it_lies(texts):
    with pytest.raises(KpxError, match=r"mixes languages \((en and fr|fr and en)\)"):
        language_of(texts)


def test_a_small_share_is_pointed_out(caplog):
    with caplog.at_level(logging.WARNING, "kpx_spacy"):
        assert language_of([ENGLISH] * 10 + [FRENCH]) == "en"
    assert "10% of the text is in fr" in caplog.text


def test_short_lines_and_names_are_no_other_language(caplog):
    assert language_of([ENGLISH, "ok lol", "Maria Rossi", "12:30", "tea tea tea"] * 100) == "en"
    assert "of the text is in" not in caplog.text
