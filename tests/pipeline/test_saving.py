import gc
import pickle
import shutil
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.cli import app
from typer.testing import CliRunner

from kpx_spacy.errors import KpxError
from tests.pipeline.results import COMPONENTS, TEXTS, assert_same, results
from tests.tiny_models import save_tiny_model

CONFIGS = Path(__file__).parents[2] / "configs"


@pytest.mark.parametrize("family", ["roberta", "xmod"])
def test_a_saved_pipeline_needs_no_other_folder(tmp_path, family):
    # Seeds of their own, so that no other test holds these models in memory.
    base, tuned = (save_tiny_model(family, tmp_path / f"m{seed}", seed) for seed in (11, 12))
    nlp = spacy.blank("de")
    nlp.add_pipe("mlm_phraseness", config={"model": base, "measure": "pmi", "max_words": 2})
    nlp.add_pipe("mlm_keyness", config={"foreground": tuned, "background": base, "max_words": 2})
    nlp.add_pipe("mlm_chunker", config={"model": base, "threshold": 0})
    expected = results(nlp(TEXTS[0]))
    nlp.to_disk(saved := tmp_path / "saved")
    del nlp
    gc.collect()
    shutil.rmtree(base)
    shutil.rmtree(tuned)

    first = spacy.load(saved)
    first.to_disk(saved)
    first.to_disk(moved := tmp_path / "moved")
    shutil.rmtree(saved)
    second = spacy.load(moved)
    shutil.rmtree(moved)
    assert_same(first(TEXTS[0]), expected)
    assert_same(second(TEXTS[0]), expected)
    phraseness, keyness, chunker = (second.get_pipe(name).models for name in COMPONENTS)
    assert phraseness["model"].engine is keyness["background"].engine is chunker["model"].engine


def test_saving_over_another_pipeline_replaces_its_model(pipeline, tmp_path):
    pipeline("mlm_phraseness", family="bert").to_disk(tmp_path)
    old = spacy.load(tmp_path)
    nlp = pipeline("mlm_phraseness")
    nlp.to_disk(tmp_path)
    assert_same(spacy.load(tmp_path)(TEXTS[1]), nlp(TEXTS[1]))
    assert_same(old(TEXTS[1]), pipeline("mlm_phraseness", family="bert")(TEXTS[1]))


def test_bytes_hold_the_models(nlp, pipeline):
    data = nlp.to_bytes()
    other = pipeline(family="bert")
    other(TEXTS[0])
    assert_same(other.from_bytes(data)(TEXTS[0]), nlp(TEXTS[0]))
    chunker = nlp.get_pipe("mlm_chunker")
    assert chunker.to_bytes() == chunker.to_bytes()
    assert len(chunker.to_bytes(exclude=["model"])) < 100


def test_a_pipeline_can_be_pickled_and_sourced(nlp):
    expected = nlp(TEXTS[0])
    assert_same(pickle.loads(pickle.dumps(nlp))(TEXTS[0]), expected)
    other = spacy.blank("en")
    for name in COMPONENTS:
        other.add_pipe(name, source=nlp)
    assert_same(other(TEXTS[0]), expected)


@pytest.mark.parametrize(
    ("name", "role"), [("mlm_phraseness", "model"), ("mlm_keyness", "foreground")]
)
def test_a_saved_model_is_not_passed_off_as_another(pipeline, tiny_model, tmp_path, name, role):
    pipeline(name).to_disk(tmp_path)
    with pytest.raises(KpxError, match=f'"{role}" cannot become'):
        spacy.load(tmp_path, config={f"components.{name}.{role}": tiny_model("bert")})
    shorter = spacy.load(tmp_path, config={f"components.{name}.max_words": 2})
    assert max(len(span) for span, _ in shorter(TEXTS[0])._.get(shorter.get_pipe(name).attr)) == 2


def test_a_doc_of_a_later_format_is_refused(nlp):
    doc = nlp(TEXTS[0])
    doc.user_data["kpx.phraseness"] = {"format": 99}
    with pytest.raises(KpxError, match="Upgrade"):
        doc[:2]._.get("phraseness")


def test_a_later_format_is_refused(pipeline, tmp_path):
    pipeline("mlm_chunker").to_disk(tmp_path)
    srsly.write_json(tmp_path / "mlm_chunker" / "cfg", {"format": 99})
    with pytest.raises(KpxError, match="Upgrade"):
        spacy.load(tmp_path)


@pytest.mark.parametrize(
    ("name", "setting", "value"), [("phraseness", "max_words", 3), ("chunker", "threshold", 0.0)]
)
def test_spacy_assembles_the_configs(pipeline, tiny_model, tmp_path, name, setting, value):
    settings = {"model": tiny_model("roberta"), "precision": "fp32", setting: value}
    overrides = [f"--components.{name}.{key}={value}" for key, value in settings.items()]
    command = ["assemble", str(CONFIGS / f"{name}.cfg"), str(tmp_path), *overrides]
    assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
    assert_same(spacy.load(tmp_path)(TEXTS[0]), pipeline(f"mlm_{name}")(TEXTS[0]))
    listed = spacy.util.load_config(CONFIGS / f"{name}.cfg")["components"][name]
    defaults = spacy.Language.get_factory_meta(listed.pop("factory")).default_config
    assert listed.items() <= defaults.items()
