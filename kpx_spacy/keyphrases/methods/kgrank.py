"""Ranking by a knowledge graph, after Shi et al. 2017.

The walk joins terms that are neighbours in the text, or at most two links apart in the graph.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy import sparse

from kpx_spacy.arrays import numbered
from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder
from kpx_spacy.keyphrases.graphs import cooccurrences, walk
from kpx_spacy.keyphrases.registry import register_method
from kpx_spacy.keyphrases.resources.graph import Graph

_WINDOW = 2


@register_method("kgrank", resource=Graph)
def kgrank(documents: Sequence[Candidates], encoder: Encoder, graph: Graph) -> Iterator[np.ndarray]:
    for document in documents:
        concepts = [_concepts(key, graph) for key in document.phrase_keys]
        n_types = len(document.type_keys)
        keys, codes = numbered([*document.type_keys, *(key for own in concepts for key in own)])
        ranks = _ranks(document, keys, codes[n_types:], graph)
        # A phrase has the ranks of its words, and of the longer names that it holds.
        longer = dict(zip(keys[n_types:], ranks[n_types:], strict=False))
        sums = document.phrase_sums(ranks) + [sum(longer.get(k, 0) for k in c) for c in concepts]
        first = document.first[document.first_occurrence]
        yield sums * (1 + np.log(document.counts)) / np.log(np.e + first)


def _concepts(phrase: str, graph: Graph) -> list[str]:
    """The stretches of a phrase that the graph knows."""
    words = phrase.split()
    stretches = (" ".join(words[a:b]) for a, b in combinations(range(len(words) + 1), 2))
    return [key for key in stretches if key in graph.numbers]


def _ranks(document: Candidates, keys: np.ndarray, named: np.ndarray, graph: Graph) -> np.ndarray:
    """For the word types, the other terms of `keys`, and the concepts that lie between them."""
    anchors = np.unique(named)
    numbers = np.array([graph.numbers[key] for key in keys[anchors]], dtype=np.int64)
    left, right, n_linked = graph.links_between(numbers)
    nodes = np.append(anchors, len(keys) + np.arange(n_linked - len(anchors)))
    n_nodes = len(keys) + n_linked - len(anchors)

    words = document.word_types[document.content_words]
    near = cooccurrences(words, _WINDOW)
    ends = np.c_[near.coords, (nodes[left], nodes[right]), (nodes[right], nodes[left])]
    edges = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), (n_nodes, n_nodes))
    return walk(edges, np.isin(range(n_nodes), np.append(words, anchors)).astype(float))
