"""The default models' files, read by us and by transformers."""

import json
import subprocess
import sys

import pytest

from kpx_spacy.mlm import known_models
from kpx_spacy.mlm.alignment import Aligner
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.mlm.loading import load_config, load_tokenizer
from kpx_spacy.text.words import Sentence
from tests.tiny_models import TRAINING_TEXT

pytestmark = pytest.mark.pretrained
ODD = "A <mask> [MASK] </s> [UNK] Ö O\u0308 ß İ 😀 中文 \u200b a\xadb ½ ﬁ \x07 " + "x" * 120


@pytest.mark.parametrize("lang", ["en", "de", "xx"])
def test_settings_and_pieces_are_those_of_transformers(lang, monkeypatch):
    name = default_model(lang)
    expected, tokenizer = load_config(name), load_tokenizer(name)
    config = known_models.engine_config(name)
    assert type(config) is not type(expected), "the hub has a newer commit"
    assert vars(config) == {key: getattr(expected, key) for key in vars(config)}

    ours = Aligner(name)
    monkeypatch.setattr(known_models, "engine_tokenizer", lambda _: tokenizer)
    theirs = Aligner(name)
    assert {**vars(ours), "_backend": 0} == {**vars(theirs), "_backend": 0}
    assert ours.vocabulary() == theirs.vocabulary()
    text = [Sentence(words := t.split(), [True] * len(words)) for t in [*TRAINING_TEXT, ODD]]
    for key, values in vars(theirs.align(text)).items():
        assert getattr(ours.align(text), key).tolist() == values.tolist()


def test_a_first_result_needs_no_transformers():
    shared_engine(default_model("en")).load()  # This fills the hub's cache.
    script = """
import json, sys, spacy
nlp = spacy.blank("en")
sys.modules.update(dict.fromkeys(["transformers", "pandas", "scipy"]))
nlp.add_pipe("phrase_tagger")
doc = nlp("We cut the red tape.")
print(json.dumps([span.text for span in doc.spans["chunks"]]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert "red tape" in json.loads(done.stdout)
