"""The `keyphrase_ranker` component."""

from pathlib import Path
from typing import Any, cast

from spacy.language import Language
from spacy.tokens import Doc, Span

from kpx_spacy.errors import KpxError
from kpx_spacy.keyphrases.ranking import Ranker
from kpx_spacy.mlm.defaults import default_encoder
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.pipeline.extensions import add_keyphrase_extension, store_keyphrases
from kpx_spacy.pipeline.masked_model_pipe import MaskedModelPipe
from kpx_spacy.pipeline.saved_model import ModelSlot
from kpx_spacy.pipeline.span_groups import AnchoredGroup

LABEL = "KEYPHRASE"


class KeyphraseRanker(MaskedModelPipe):
    """Puts a document's keyphrases into `doc._.<attr>`, and their spans into `doc.spans[attr]`."""

    needs_head = False
    reads_inner_words = False

    def __init__(
        self,
        nlp: Language,
        name: str,
        ranker: Ranker,
        *,
        model: str | None,
        encoder: str | None,
        attr: str,
        **engine_settings: Any,
    ) -> None:
        model = model or ranker.method.default_model(ranker.lang)
        if ranker.method.needs_t5:
            encoder = encoder or default_encoder(ranker.lang)
        elif encoder:
            raise KpxError('Only promptrank has a second model. Name this one as "model".')
        super().__init__(nlp, name, {"encoder": encoder or model}, **engine_settings)
        if ranker.method.needs_t5:
            self.models["t5"] = T5Slot(
                model, device=engine_settings["device"], precision=engine_settings["precision"]
            )
        self.ranker = ranker
        self.claim_attr(attr)
        add_keyphrase_extension(attr)

    def annotate(self, batch: DocBatch) -> None:
        t5 = self.models["t5"].engine if "t5" in self.models else None
        ranked = self.ranker.rank(batch.words, self.models["encoder"].engine, t5)
        for doc, keyphrases in zip(batch.docs, ranked, strict=True):
            widened = [(text, score, _whole_tokens(doc, own)) for text, score, own in keyphrases]
            store_keyphrases(doc, str(self.attr), widened)
            _store_group(doc, str(self.attr))


def _store_group(doc: Doc, attr: str) -> None:
    """A group that a tagger or the user made under the same name is left as it is."""
    if attr in doc.spans and "ranks" not in doc.spans[attr].attrs:
        return
    places = sorted(
        (span.start, span.end, rank, keyphrase.score)
        for rank, keyphrase in enumerate(doc._.get(attr), 1)
        for span in keyphrase.spans
    )
    doc.spans[attr] = AnchoredGroup(
        doc,
        attr,
        [Span(doc, start, end, LABEL) for start, end, _, _ in places],
        ranks=[rank for _, _, rank, _ in places],
        scores=[score for _, _, _, score in places],
    )


def _whole_tokens(doc: Doc, bounds: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """A word that the tokenizer left glued to another is shown with it."""
    spans = (doc.char_span(start, end, alignment_mode="expand") for start, end in bounds)
    return [(span.start_char, span.end_char) for span in spans if span]


class T5Slot(ModelSlot):
    @property
    def engine(self) -> Any:
        from kpx_spacy.mlm.seq2seq import Seq2Seq

        if self._engine is None:
            self._engine = cast(Any, Seq2Seq(self.source, **self.settings))
        return self._engine

    def load(self) -> None:
        _ = self.engine

    def save_parts(self, folder: Path) -> None:
        from kpx_spacy.mlm.seq2seq import load_t5

        for part in load_t5(self.source):
            part.save_pretrained(folder)
