"""Each head for key phrases trains through `spacy train`, from its config."""

from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin

from tests.tagger.examples import CNN, labelled, toy_texts

CONFIGS = Path(__file__).parents[2] / "configs"
NAMES = "bilstm-crf joint-layer dake phraseformer hyper sasake tnt-kid pointer visual rivals"


def saved_parser(folder):
    """Untrained, but laid out as spaCy's own pipelines are."""
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": CNN})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": CNN["width"]}
    nlp.add_pipe("parser", config={"model": {"tok2vec": listener}}).add_label("dep")
    nlp.initialize()
    nlp.to_disk(folder)
    return str(folder)


@pytest.mark.parametrize("name", [*NAMES.split(), "mixed"])
def test_a_config_trains(tiny_model, tmp_path, name):
    blank, data = spacy.blank("en"), tmp_path / "data.spacy"
    DocBin(docs=[labelled(blank, text, "keyphrases").y for text in toy_texts(8)]).to_disk(data)
    overrides = {
        **{"paths.train": str(data), "paths.dev": str(data)},
        **{"training.max_steps": 2, "training.eval_frequency": 2},
        "components.phrase_tagger.model": tiny_model(),
        "components.phrase_tagger.threshold": 0.0,
    }
    if name == "sasake":
        overrides["paths.parser"] = saved_parser(tmp_path / "parser")
    if name == "tnt-kid":
        overrides |= {
            "paths.corpus": str(data),
            "components.phrase_tagger.head.pretraining_steps": 2,
        }
    train(CONFIGS / f"tagger-{name}.cfg", tmp_path, overrides=overrides)

    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.config["training"]["score_weights"]["spans_keyphrases_f"] > 0
    assert nlp.meta["performance"]["phrase_tagger_loss"] > 0
    # The untrained parser would make each word a sentence.
    doc = nlp(Doc(nlp.vocab, ["cut", "red", "tape"], sent_starts=[True, False, False]))
    assert len(doc.spans["keyphrases"]) > 0
