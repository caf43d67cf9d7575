"""configs/tagger-shared.cfg, through spaCy's own training loop."""

from pathlib import Path

import pytest
import spacy
import torch
import transformers
from spacy.cli.train import train
from spacy.tokens import DocBin

from kpx_spacy import KpxError
from tests.tagger.examples import labelled, toy_texts

CONFIG = Path(__file__).parents[2] / "configs" / "tagger-shared.cfg"


@pytest.mark.parametrize("frozen", [[], ["transformer"]])
def test_a_tagger_learns_from_a_shared_transformer(tiny_model, tmp_path, frozen):
    blank, data = spacy.blank("en"), str(tmp_path / "toy.spacy")
    DocBin(docs=[labelled(blank, text, "keyphrases").y for text in toy_texts(24)]).to_disk(data)
    overrides = {
        "paths.train": data,
        "paths.dev": data,
        "components.transformer.model.name": tiny_model(),
        "components.phrase_tagger.head.width": 32,
        "training.max_steps": 60,
        "training.eval_frequency": 60,
        "training.optimizer.learn_rate.warmup_steps": 2,
        "training.optimizer.learn_rate.initial_rate": 0.002,
        "training.frozen_components": frozen,
        "training.annotating_components": frozen,
    }
    config = spacy.util.load_config(CONFIG, overrides)
    if frozen:
        config.to_disk(tmp_path / "config.cfg")
        with pytest.raises(KpxError, match="source"):
            train(tmp_path / "config.cfg")
        blank.add_pipe(
            "transformer", config={"model": config["components"]["transformer"]["model"]}
        )
        blank.initialize()
        blank.to_disk(tmp_path / "source")
        config["components"]["transformer"] = {"source": str(tmp_path / "source")}
    config.to_disk(tmp_path / "config.cfg")
    train(tmp_path / "config.cfg", tmp_path)
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.meta["performance"]["spans_keyphrases_f"] > 0.8

    trained = nlp.get_pipe("transformer").model.transformer.embeddings.word_embeddings.weight
    original = transformers.AutoModel.from_pretrained(tiny_model()).get_input_embeddings().weight
    assert torch.equal(trained, original) == bool(frozen)

    with nlp.select_pipes(disable="transformer"), pytest.raises(KpxError, match="trf_data"):
        nlp("They need red tape.")
