"""Finding every kind of repeat in a corpus, and keeping the answer in a file."""

import json
from bisect import bisect_left
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from kpx_spacy.arrays import covered, running_total
from kpx_spacy.compute.budget import in_threads
from kpx_spacy.compute.database import Columns, query
from kpx_spacy.corpus.tokens.repeats.banners import MIN_WORDS, banner_ends, find_banners
from kpx_spacy.corpus.tokens.repeats.keys import Shards, opening_keys
from kpx_spacy.corpus.tokens.repeats.near_copies import find_near_copies
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.files import written_whole

_BANNERS_NAMED = 20
_BANNER_CHARACTERS = 300


@dataclass(frozen=True)
class Repeats:
    """`spans` are the stretches that are no new evidence: `shard`, `start` and `end`, in order.

    `copies` are the duplicate documents: `document`, `source`, `is_whole`, `shared` and `words`.
    `summary` holds the counts, and the passages that are repeated most.
    """

    spans: np.ndarray
    copies: pd.DataFrame
    summary: dict[str, Any]

    def of_shard(self, number: int) -> np.ndarray:
        """The `start` and `end` of a shard's repeats."""
        return _of_shard(self.spans, number)

    def save(self, path: Path) -> None:
        copies, summary = self.copies.to_records(index=False), json.dumps(self.summary)
        with written_whole(path) as draft, draft.open("wb") as file:
            np.savez(file, spans=self.spans, copies=copies, summary=summary)

    @classmethod
    def load(cls, path: Path) -> Repeats | None:
        """None if the file is absent or damaged."""
        try:
            with path.open("rb") as file, np.load(file) as saved:
                summary = json.loads(saved["summary"].item())
                return cls(saved["spans"], pd.DataFrame(saved["copies"]), summary)
        except OSError, EOFError, KeyError, ValueError, BadZipFile:
            return None


def find_repeats(shards: Shards, scratch: Path | None = None) -> Repeats:
    """The first of each set of copies stays evidence; the later ones are the repeats."""
    exact = _exact_repeats(shards, find_banners(shards, scratch), scratch)
    documents = _documents(shards, scratch)
    whole = documents[(documents["source"] < documents["document"]) & (documents["words"] > 0)]
    words = np.bincount(documents["document"], documents["words"]).astype(np.int64)
    near, nearly = find_near_copies(shards, words, whole["document"].to_numpy(), scratch)

    spans = np.concatenate([exact[["shard", "start", "end"]], nearly])
    spans = np.unique(spans.astype(np.int32), axis=0)
    whole = whole[["document", "source"]].assign(shared=1.0, is_whole=True)
    copies = pd.concat([whole, near.assign(is_whole=False)]).sort_values("document")
    copies = copies.astype({"document": np.int64, "source": np.int64})
    summary = {"whole_documents": len(whole), "near_documents": len(near)}
    summary |= _count(shards, spans, exact)
    return Repeats(spans, copies.assign(words=words[copies["document"]]), summary)


def _of_shard(spans: np.ndarray, number: int) -> np.ndarray:
    # `searchsorted` would first copy the column.
    first, end = (bisect_left(spans[:, 0], shard) for shard in (number, number + 1))
    return spans[first:end, 1:]


def _passages(shard: Shard, banners: np.ndarray) -> Columns:
    """The shard's sentences, and the banners that open some of them."""
    end = np.concatenate([shard.sentence_bounds[1:], banner_ends(shard, banners)])
    start, words = shard.sentence_bounds[shard.sentence[end - 1]], running_total(~shard.is_punct)
    return {
        "key": opening_keys(shard)[end - 1],
        "shard": np.full(len(end), shard.number),
        "start": start,
        "end": end,
        "document": shard.document[start],
        "words": words[end] - words[start],
    }


def _exact_repeats(shards: Shards, banners: np.ndarray, scratch: Path | None) -> pd.DataFrame:
    """Each passage that came before. `copy` is 2 for the first repeat, of `times` in all."""
    return query(
        """select shard, start, "end", words, count(*) over (partition by key) as times,
                  row_number() over (partition by key order by shard, start) as copy
           from rows qualify copy > 1""",
        in_threads(partial(_passages, banners=banners), shards),
        scratch,
    )


def _documents(shards: Shards, scratch: Path | None) -> pd.DataFrame:
    """Each `document`, its `words`, and as `source` the first one with just its sentences."""
    return query(
        """with placed as (
               select document, words, hash(hash(key, row_number() over (
                          partition by document order by shard, start))) as key from rows),
           summed as (
               select document, sum(words)::bigint as words, sum(key) as key
               from placed group by document)
           select document, words, min(document) over (partition by key) as source from summed""",
        in_threads(partial(_passages, banners=np.empty(0)), shards),
        scratch,
    )


def _count(shards: Shards, spans: np.ndarray, exact: pd.DataFrame) -> dict[str, Any]:
    commonest = exact[(exact["copy"] == 2) & (exact["times"] > 2) & (exact["words"] >= MIN_WORDS)]
    commonest = commonest.sort_values(["times", "shard", "start"], ascending=[False, True, True])
    commonest = commonest.head(_BANNERS_NAMED).assign(text="")
    n_words = n_sentences = n_glued = 0
    for shard in shards:
        start, end = _of_shard(spans, shard.number).T
        marks = covered(start, end, len(shard))
        opens, closes = marks[shard.sentence_bounds[:-1]], marks[shard.sentence_bounds[1:] - 1]
        n_words += int((marks & ~shard.is_punct).sum())
        n_sentences += int(closes.sum())
        n_glued += int((opens & ~closes).sum())
        own = commonest[commonest["shard"] == shard.number]
        texts = shard.texts(own["start"].to_numpy(), own["end"].to_numpy()) if len(own) else []
        commonest.loc[own.index, "text"] = [text[:_BANNER_CHARACTERS] for text in texts]
    return {
        "sentences": n_sentences,
        "glued_banners": n_glued,
        "words": n_words,
        "commonest": commonest[["text", "times"]].to_dict("records"),
    }
