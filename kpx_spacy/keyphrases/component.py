"""The `keyphrase_ranker` component."""

from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from kpx_spacy.errors import KpxError
from kpx_spacy.keyphrases.ranking import Ranker
from kpx_spacy.keyphrases.registry import check_are_read
from kpx_spacy.keyphrases.slots import ResourceSlot, T5Slot
from kpx_spacy.mlm.defaults import default_encoder
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.pipeline.extensions import add_keyphrase_extension, store_keyphrases
from kpx_spacy.pipeline.masked_model_pipe import MaskedModelPipe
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
        paths: dict[str, str | None],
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
        check_are_read(paths, [ranker.name])
        if kind := ranker.method.resource:
            if path := paths[kind.setting]:
                self.models[kind.setting] = ResourceSlot(path, kind, nlp)
            elif kind.is_required:
                raise KpxError(
                    f'{ranker.name} reads a file of yours. Name it as "{kind.setting}", or with '
                    f"--{kind.setting}."
                )
        self.ranker = ranker
        self.claim_attr(attr)
        add_keyphrase_extension(attr)

    def annotate(self, batch: DocBatch) -> None:
        slots = (self.models.get(role) for role in ("t5", self.ranker.method.setting or ""))
        t5, resource = (slot and slot.engine for slot in slots)
        ids = [doc.user_data.get("id") for doc in batch.docs]
        names = [None if name is None else str(name) for name in ids]
        ranked = self.ranker.rank(batch.words, names, self.models["encoder"].engine, t5, resource)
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
