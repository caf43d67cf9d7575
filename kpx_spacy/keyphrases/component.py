"""The `keyphrase_ranker` component."""

from pathlib import Path
from typing import Any, cast

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import NAMES
from spacy.tokens import Doc

from kpx_spacy.errors import KpxError
from kpx_spacy.keyphrases.ranking import Ranker
from kpx_spacy.keyphrases.registry import default_encoder
from kpx_spacy.keyphrases.text import Text
from kpx_spacy.pipeline.doc_words import DocWords
from kpx_spacy.pipeline.extensions import add_keyphrase_extension, store_keyphrases
from kpx_spacy.pipeline.masked_model_pipe import MaskedModelPipe
from kpx_spacy.pipeline.saved_model import ModelSlot
from kpx_spacy.pipeline.sentences import Words


class KeyphraseRanker(MaskedModelPipe):
    """Puts a document's keyphrases into `doc._.<attr>`."""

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

    def annotate(self, batch: DocWords) -> None:
        pairs = zip(batch.docs, batch.words, strict=True)
        texts = [read_text(doc, words, self.ranker.lang) for doc, words in pairs]
        t5 = self.models["t5"].engine if "t5" in self.models else None
        ranked = self.ranker.rank(texts, self.models["encoder"].engine, t5)
        for doc, keyphrases in zip(batch.docs, ranked, strict=True):
            store_keyphrases(doc, str(self.attr), keyphrases)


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


def read_text(doc: Doc, words: Words, lang: str) -> Text:
    """Tags count only if every word has one."""
    attributes: list[int | str] = ["POS", "IS_STOP"]
    pos, is_stop = doc.to_array(attributes)[words.token].T
    tags = np.array([NAMES[tag] for tag in pos.tolist()]) if pos.all() else None
    return Text(
        doc.text, lang, words.start_char, words.end_char, words.starts_sentence, is_stop == 1, tags
    )
