"""What TopicRank and MultipartiteRank share: topics of like phrases, and how near phrases stand."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from kpx_spacy.arrays import numbered
from kpx_spacy.keyphrases.candidates import Candidates

# A topic's phrases share a quarter of their words, on average.
_MAX_DISTANCE = 0.74
# Both keep time and memory linear. An article is within them.
_MAX_PHRASES, _REACH = 2000, 1000


class Clusters(NamedTuple):
    """The most frequent phrases of a document, in the order of their first appearance."""

    phrases: np.ndarray
    topic: np.ndarray  # numbered in the same order
    nearness: np.ndarray  # of two phrases in different topics: 1 / distance, over all occurrences

    @classmethod
    def of(cls, document: Candidates) -> Self:
        phrases = np.sort(np.argsort(-document.counts, kind="stable")[:_MAX_PHRASES])
        topic = _topics([document.phrase_keys[number].split() for number in phrases])
        return cls(phrases, topic, _nearness(document, phrases) * (topic[:, None] != topic))

    @property
    def leaders(self) -> np.ndarray:
        """The place in `phrases` of each topic's first."""
        return np.unique(self.topic, return_index=True)[1]

    @property
    def membership(self) -> sparse.csr_array:
        """A row for each topic, with a one for each of its phrases."""
        return sparse.csr_array((np.ones(len(self.topic)), (self.topic, range(len(self.topic)))))


def _topics(phrases: list[list[str]]) -> np.ndarray:
    """By average linkage on the Jaccard distance between their words."""
    if len(phrases) == 1:
        return np.zeros(1, dtype=np.int64)
    distinct = [dict.fromkeys(words) for words in phrases]
    sizes = np.array(list(map(len, distinct)))
    places = np.repeat(range(len(sizes)), sizes), numbered(w for own in distinct for w in own)[1]
    holds = sparse.csr_array((np.ones(sizes.sum()), places))
    shared = (holds @ holds.T).toarray()
    distances = squareform(1 - shared / (sizes[:, None] + sizes - shared), checks=False)
    return numbered(fcluster(linkage(distances, "average"), _MAX_DISTANCE, "distance").tolist())[1]


def _nearness(document: Candidates, phrases: np.ndarray) -> np.ndarray:
    kept = np.isin(document.phrase, phrases)
    node = np.searchsorted(phrases, document.phrase[kept])
    first, last = document.first[kept], document.spans.last[kept]
    sums = np.zeros(len(phrases) ** 2)
    for step in range(1, min(len(node), _REACH + 1)):
        pairs = node[:-step] * len(phrases) + node[step:]
        np.add.at(sums, pairs, 1 / (first[step:] - last[:-step]))
    forwards = sums.reshape(len(phrases), -1)
    return forwards + forwards.T
