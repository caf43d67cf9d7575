"""The heads that come with the package."""

from pathlib import Path

from thinc.api import Model

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.pipeline.saved_model import ModelSlot
from kpx_spacy.tagger.encoders import is_same_encoder, probe_encoder
from kpx_spacy.tagger.head_layer import load_head, read_head

_HEADS = Path(__file__).with_name("weights")


def has_shipped_head(lang: str) -> bool:
    return _head_file(lang).exists()


def load_shipped_head(head: Model, lang: str, encoder: ModelSlot | None) -> None:
    """A head means nothing on another encoder, so that is checked by what the encoder computes."""
    if not has_shipped_head(lang):
        raise _untrained(f"no head for the language {lang!r} comes with kpx_spacy")
    facts, weights = read_head(_head_file(lang).read_bytes())
    plan = head.attrs["plan"]
    if encoder is None or facts.plan != str(plan):
        raise _untrained("the shipped head needs the default settings of `head` and `tok2vec`")
    if not is_same_encoder(facts.fingerprint, probe_encoder(encoder.engine, plan.reading)[1]):
        raise _untrained(f"the shipped head reads {default_model(lang)}, not {encoder.source}")
    load_head(head, facts, weights)


def _head_file(lang: str) -> Path:
    return _HEADS / f"{lang}.safetensors"


def _untrained(reason: str) -> KpxError:
    return KpxError(
        f"This phrase_tagger is not trained: {reason}. To train one, run `kpx init DIR` and there "
        "`spacy project run tagger` on labelled data, or `spacy project run silver-tagger` on "
        "plain texts; both call `spacy train`. mlm_chunker needs no training."
    )
