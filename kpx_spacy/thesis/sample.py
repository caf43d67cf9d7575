"""The thesis's choice of articles: no duplicates, none too long, and then a random sample."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError
from kpx_spacy.wording import counted

if TYPE_CHECKING:
    from kpx_spacy.mlm.alignment import Aligner

MAX_SENTENCES, MAX_PIECES = 100, 50
_SENTENCES_AT_ONCE = 2_000

log = logging.getLogger(__name__)


class Sample(StoredCorpus):
    """Some sentences of a corpus. Shards keep their numbers, so all samples share their scores."""

    def __init__(self, corpus: StoredCorpus, sentences: pd.DataFrame) -> None:
        super().__init__(corpus.store, corpus.files, corpus.lexicon, repeats="keep")
        self._sentences = sentences

    @cached_property
    def n_documents(self) -> int:
        return self._sentences["document"].nunique()

    def _read(self, number: int) -> Shard:
        whole, own = super()._read(number), self._sentences["shard"] == number
        tokens = whole.tokens.filter(np.isin(whole.sentence, self._sentences["sentence"][own]))
        return Shard(number, tokens, self.files[number].first_document, self.lexicon)


def draw_samples(
    corpus: StoredCorpus, aligner: Aligner, sizes: Sequence[int], seed: int
) -> list[Sample]:
    """A sample for each number of documents. A larger one holds the smaller ones."""
    sentences = _eligible(corpus, aligner)
    order = np.random.default_rng(seed).permutation(sentences["document"].unique())
    return [Sample(corpus, sentences[sentences["document"].isin(order[:size])]) for size in sizes]


def _eligible(corpus: StoredCorpus, aligner: Aligner) -> pd.DataFrame:
    sentences = pd.concat([_sentences(shard, aligner) for shard in corpus], ignore_index=True)
    duplicates = corpus.duplicates.copies.query("is_whole")["document"]
    sentences = sentences[~sentences["document"].isin(duplicates)]
    pieces = sentences.groupby("document")["pieces"]
    passes = (pieces.transform("size") <= MAX_SENTENCES) & (pieces.transform("max") <= MAX_PIECES)
    log.info(
        "Left out: %s, and %s with over %d sentences or a sentence of over %d pieces.",
        counted(len(duplicates), "duplicate document"),
        counted(sentences["document"][~passes].nunique(), "document"),
        MAX_SENTENCES,
        MAX_PIECES,
    )
    if passes.any():
        return sentences[passes]
    # The limits were set for news articles. Speeches and books all exceed them.
    sentences = sentences[sentences["pieces"] <= MAX_PIECES].groupby("document").head(MAX_SENTENCES)
    if sentences.empty:
        raise KpxError(
            f"Every sentence has over {MAX_PIECES} pieces, the thesis's limit. Check that the "
            "text has sentence punctuation, and that --model suits its language."
        )
    log.warning(
        "That leaves none, so each document gives its first %d short sentences.", MAX_SENTENCES
    )
    return sentences


def _sentences(shard: Shard, aligner: Aligner) -> pd.DataFrame:
    starts = shard.sentence_bounds[:-1]
    numbers, pieces = np.arange(len(starts)), np.zeros(len(starts), dtype=np.int64)
    for first in range(0, len(numbers), _SENTENCES_AT_ONCE):
        part = numbers[first : first + _SENTENCES_AT_ONCE]
        alignment = aligner.align(shard.sentences(part))
        sizes = alignment.sentence_end - alignment.sentence_start
        pieces[part] = sizes[starts[part] - starts[first]]
    documents = shard.document[starts]
    return pd.DataFrame(
        {"shard": shard.number, "sentence": numbers, "document": documents, "pieces": pieces}
    )
