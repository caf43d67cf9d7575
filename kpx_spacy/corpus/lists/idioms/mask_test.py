"""The mask test between an idiom's members: how much likelier the others make each of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from kpx_spacy.compute.database import Columns, query
from kpx_spacy.corpus.counting.types import Occurrences, Types
from kpx_spacy.corpus.scoring.contexts import Sampling, draws
from kpx_spacy.corpus.scoring.probing import Requests
from kpx_spacy.corpus.scoring.rounds import sample_size
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.mlm.evidence import members_layout
from kpx_spacy.mlm.passes import CONTEXT_PIECES
from kpx_spacy.mlm.probes import MAX_WINDOW
from kpx_spacy.text.spans import Spans

# By default the model reads this many words for the test, as a share of the corpus, within bounds.
_SHARE_OF_CORPUS, _LEAST_WORDS, _MOST_WORDS = 0.25, 5_000, 100_000
# What a typical idiom comes to.
_BITS_OF_HALF_COHESION = 5.0


class _Context(NamedTuple):
    type: int
    draw: float
    bits: float
    evidence: str


def mask_test(sampling: Sampling, types: Types, best_first: np.ndarray) -> pd.DataFrame:
    """`cohesion`, `contexts` and `evidence` for each of some types. The budget goes to the best."""
    chosen = _chosen_contexts(sampling, types, best_first)

    def wanted() -> Iterator[tuple[Shard, Requests, list[pd.DataFrame]]]:
        for number, own in chosen.groupby("shard"):
            groups = [group for _, group in own.groupby("members")]
            requests = [
                (members_layout(_places(group["members"].iloc[0])), group["start"].to_numpy())
                for group in groups
            ]
            yield types.corpus.shard(int(str(number))), requests, groups

    prober = sampling.prober
    tested: list[_Context] = []
    prober.score_missing((each[:2] for each in wanted()), "Scoring idioms", len(chosen))
    for shard, requests, groups in wanted():
        for group, log_probs in zip(groups, prober.evidence(shard, requests), strict=True):
            tested += _read(shard, group, np.subtract(*np.split(log_probs, 2, axis=1)))
    contexts = pd.DataFrame(tested, columns=_Context._fields).sort_values("draw").groupby("type")
    bits = contexts["bits"].mean().astype(float).clip(lower=0).reindex(best_first)
    return pd.DataFrame(
        {
            "cohesion": bits / (bits + _BITS_OF_HALF_COHESION),
            "contexts": contexts.size().reindex(best_first, fill_value=0),
            "evidence": contexts["evidence"].first().reindex(best_first, fill_value="").astype(str),
        }
    )


def _chosen_contexts(sampling: Sampling, types: Types, best_first: np.ndarray) -> pd.DataFrame:
    place = np.zeros(len(types), dtype=np.int64)
    place[best_first] = np.arange(len(best_first))

    def rows(found: Occurrences) -> Columns:
        found = found[found.length <= MAX_WINDOW]
        return {
            "type": found.type,
            "place": place[found.type],
            "draw": draws(found, sampling.seed),
            "shard": np.full(len(found), found.shard.number),
            "start": found.start,
            "members": np.asarray(found.members),
            "cost": _words_read(found),
        }

    chosen = query(
        f"""from rows qualify row_number() over (partition by type order by draw, shard, start)
                              <= {sample_size(sampling.max_contexts, 1)}
            order by place, draw, shard, start""",
        map(rows, types.occurrences(best_first)),
        types.scratch,
    )
    if sampling.max_contexts != "auto":
        return chosen
    return chosen[chosen["cost"].cumsum() <= word_budget(types.corpus.n_distinct_words)]


def word_budget(n_corpus_words: int) -> float:
    return min(max(_SHARE_OF_CORPUS * n_corpus_words, _LEAST_WORDS), _MOST_WORDS)


def _words_read(found: Spans[Shard]) -> np.ndarray:
    """A pass over the sentence for each member, and one with all of them masked."""
    sentence_size = np.diff(found.text.sentence_bounds)[found.text.sentence[found.start]]
    return (found.n_members + 1) * sentence_size.clip(max=CONTEXT_PIECES)


def _read(shard: Shard, group: pd.DataFrame, gains: np.ndarray) -> Iterator[_Context]:
    """A member that the model does not know leaves its context out."""
    places = np.array(_places(group["members"].iloc[0]))
    for row, own in zip(group.to_dict("records"), gains, strict=True):
        if np.isfinite(own).all():
            words = shard.forms[shard.form[row["start"] + places]]
            # A word too many shows in the weakest member.
            of_words = own[~shard.is_punct[row["start"] + places]]
            bits = (of_words.mean() + of_words.min()) / 2 if len(of_words) else 0.0
            members = (f"{word} {gain:z.1f}" for word, gain in zip(words, own, strict=True))
            yield _Context(row["type"], row["draw"], bits, " | ".join(members))


def _places(members: int) -> list[int]:
    return [place for place in range(MAX_WINDOW) if members >> place & 1]
