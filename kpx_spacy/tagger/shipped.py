"""The heads that come with the package."""

from dataclasses import dataclass
from pathlib import Path

from thinc.api import Model

from kpx_spacy.errors import UnfitHead
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.engine import Engine
from kpx_spacy.tagger.encoders import is_same_encoder, probe_encoder
from kpx_spacy.tagger.head_layer import load_head, read_head

_FOLDER = Path(__file__).with_name("weights")
_ANY_LANGUAGE = "xx"


@dataclass(frozen=True)
class ShippedHeads:
    """One component's heads. Each reads the default model of its language."""

    component: str
    prefix: str
    advice: str

    def file(self, lang: str) -> Path:
        return _FOLDER / f"{self.prefix}{lang}.safetensors"

    def languages_for(self, lang: str) -> list[str]:
        """Those whose heads can serve it, the best first."""
        return [code for code in (lang, _ANY_LANGUAGE) if self.file(code).exists()]

    def load(self, head: Model, lang: str, engine: Engine | None) -> None:
        """A head means nothing on another encoder, so that is checked by what it computes."""
        if not (codes := self.languages_for(lang)):
            raise self._untrained(f"no head for the language {lang!r} comes with kpx_spacy")
        plan = head.attrs["plan"]
        for code in codes:
            facts, weights = read_head(self.file(code).read_bytes())
            if engine is None or facts.plan != str(plan):
                raise self._untrained(
                    "the shipped head needs the default settings of `head` and `tok2vec`"
                )
            if is_same_encoder(facts.fingerprint, probe_encoder(engine, plan.reading)[1]):
                load_head(head, facts, weights)
                return
        raise self._untrained(f"the shipped head reads {default_model(lang)}, not another model")

    def _untrained(self, reason: str) -> UnfitHead:
        return UnfitHead(
            f"This {self.component} is not trained: {reason}. To train one, run `kpx init DIR` "
            f"and there {self.advice}"
        )


PHRASE_HEADS = ShippedHeads(
    "phrase_tagger",
    "",
    "`spacy project run tagger` on labelled data, or `spacy project run silver-tagger` on plain "
    "texts; both call `spacy train`. mlm_chunker needs no training.",
)
IDIOM_HEADS = ShippedHeads(
    "idiom_tagger", "idioms-", "`spacy project run idiom-tagger` on a dictionary and a corpus."
)


def has_shipped_head(lang: str) -> bool:
    return bool(PHRASE_HEADS.languages_for(lang))
