"""What an idiom head makes of a corpus's sentences, from the store where it has that.

Like probabilities, tags are stored by the exact spelling of their sentence.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from kpx_spacy import __version__
from kpx_spacy.arrays import concatenated_ranges, find_sorted, running_total
from kpx_spacy.compute.progress import progress_bar
from kpx_spacy.compute.workers import Tasks
from kpx_spacy.corpus.scoring.forecast import PIECES_PER_WORD
from kpx_spacy.corpus.scoring.probing import CorpusProber
from kpx_spacy.corpus.scoring.tagging_tasks import TAG_COLUMNS, TaggingTask
from kpx_spacy.corpus.tokens.hashing import hash_spans, hash_strings
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError, UnfitHead
from kpx_spacy.files import file_hash
from kpx_spacy.store import layout
from kpx_spacy.store.checked_files import read_if_intact, write_checked
from kpx_spacy.text.spans import Spans
from kpx_spacy.text.words import remembered

if TYPE_CHECKING:
    from kpx_spacy.tagger.idioms.saved_head import SavedHead

_COLUMNS = ["sentence", *TAG_COLUMNS]


class Tags(NamedTuple):
    """Each word's chance to be in an idiom, and the head's `finds` with their `citations`."""

    membership: np.ndarray
    finds: Spans[Shard]
    citations: np.ndarray


class CorpusTagger:
    """Without a `head`, it uses the one that is shipped for the language."""

    def __init__(self, prober: CorpusProber, lang: str, head: SavedHead | None) -> None:
        from kpx_spacy.tagger.shipped import IDIOM_HEADS

        self._prober, self._head = prober, head
        files = [head.file] if head else map(IDIOM_HEADS.file, IDIOM_HEADS.languages_for(lang))
        # Citation forms follow the package's rules, which another version may have changed.
        deciding = [prober.engine.identity, list(map(file_hash, files)), lang, __version__]
        self._folders = prober.folders(_digest(json.dumps(deciding).encode()), layout.TAGS)

    def tag_missing(self, corpus: StoredCorpus, label: str) -> None:
        """Store what `tags` will need."""
        size = int(self._prober.devices.task_pieces / PIECES_PER_WORD)

        def tasks(advance: Callable[[float], object]) -> Tasks:
            for shard in corpus:
                left = int(np.count_nonzero(~shard.is_punct))
                for sentences in _in_runs(shard, self._missing(shard), size):
                    words, owners = _words_of(shard, sentences)
                    n_words = int(np.count_nonzero(~shard.is_punct[words]))
                    left -= n_words
                    note = shard.number, _sentence_keys(shard)[sentences][owners], n_words
                    yield note, TaggingTask.cut_from(shard, words, self._head)
                advance(left)

        with (
            progress_bar(self._prober.label(label), corpus.n_words, "words") as advance,
            closing(self._prober.tag(tasks(advance))) as results,
        ):
            for (number, keys, n_words), tagged in results:
                if tagged.columns is None:
                    raise UnfitHead(tagged.refusal)
                file = self._folders[-1].file(number, _digest(keys.tobytes()))
                write_checked(pa.table({"sentence": keys, **tagged.columns}), file)
                advance(n_words)

    def tags(self, shard: Shard) -> Tags:
        table, first_rows = self._stored(shard, _COLUMNS)
        if (first_rows < 0).any():
            raise KpxError("Tags vanished from the store during the run. Run it again.")
        rows, _ = concatenated_ranges(first_rows, first_rows + np.diff(shard.sentence_bounds))
        members = table["members"].to_numpy()[rows]
        start = np.flatnonzero(members)
        return Tags(
            table["membership"].to_numpy()[rows].astype(np.float32),
            Spans.from_members(shard, start, members[start]),
            table["citation"].take(rows[start]).to_numpy(),
        )

    def _missing(self, shard: Shard) -> np.ndarray:
        """Each sentence that the store lacks, once."""
        _, first_rows = self._stored(shard, _COLUMNS[:1])
        firsts = np.sort(np.unique(_sentence_keys(shard), return_index=True)[1])
        return firsts[first_rows[firsts] < 0]

    def _stored(self, shard: Shard, columns: list[str]) -> tuple[pa.Table, np.ndarray]:
        """A row for each tagged word, and where each of the shard's sentences begins, or -1."""
        files = sorted(path for folder in self._folders for path in folder.files(shard.number))
        tables = [table for path in files if (table := read_if_intact(path, columns))]
        schema = pa.schema({"sentence": pa.uint64(), **TAG_COLUMNS})
        table = pa.concat_tables(tables or [schema.empty_table()])
        keys, first_rows = np.unique(table["sentence"].to_numpy(), return_index=True)
        return table, np.append(first_rows, -1)[find_sorted(keys, _sentence_keys(shard))]


@remembered
def _sentence_keys(shard: Shard) -> np.ndarray:
    """A pipeline's lemmas have a say in citation forms."""
    if not shard.has("lemma"):
        return shard.sentence_spellings
    (lemmas, codes), bounds = shard.coded("lemma"), shard.sentence_bounds
    return shard.sentence_spellings + hash_spans(
        hash_strings(lemmas)[codes], bounds[:-1], bounds[1:]
    )


def _in_runs(shard: Shard, sentences: np.ndarray, n_words: int) -> Iterator[np.ndarray]:
    """Leaving out any of the runs changes no other, so a resumed run makes the same batches."""
    before = running_total(np.diff(shard.sentence_bounds)[sentences])
    start = 0
    while start < len(sentences):
        end = int(np.searchsorted(before, before[start] + n_words))
        yield sentences[start:end]
        start = end


def _words_of(shard: Shard, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bounds = shard.sentence_bounds
    return concatenated_ranges(bounds[sentences], bounds[sentences + 1])


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()
