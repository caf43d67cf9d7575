"""Phraseformer (Nikzad-Khasmakhi et al. 2021): a word also has its place in a corpus's graph."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor, nn

from kpx_spacy.tagger.heads.bio_head import BioHead
from kpx_spacy.tagger.heads.context import drop, take
from kpx_spacy.tagger.heads.vocabulary import Vocabulary
from kpx_spacy.tagger.rows import Rows
from kpx_spacy.text.words import Words

_N_NODES, _NODE_WIDTH = 20_000, 64
_REACH = 3  # Words this near in a sentence have an edge.


class PhraseformerHead(BioHead):
    studies = True
    nodes: Tensor

    def __init__(self, n_inputs: int, n_labels: int, *, width: int, **more: Any) -> None:
        super().__init__(n_inputs, n_labels, width=width, **more)
        self.vocabulary = Vocabulary(_N_NODES)
        self.register_buffer("nodes", torch.zeros(_N_NODES, _NODE_WIDTH))
        self.project_node = nn.Linear(_NODE_WIDTH, width, bias=False)

    def study(self, text: Words) -> None:
        """Factorises the edges' positive PMI, which is what skip-gram on short walks approaches."""
        self.vocabulary.learn(text)
        edges = edge_pmi(self.vocabulary(text), text.sentence)
        ends = torch.from_numpy(np.stack(edges.coords)).long()
        matrix = torch.sparse_coo_tensor(ends, edges.data, edges.shape, check_invariants=True)
        left, strengths, _ = torch.svd_lowrank(matrix, _NODE_WIDTH, niter=4)
        linked = ends[0].unique()
        vectors = F.normalize(left[linked] * strengths.sqrt(), dim=1) * _NODE_WIDTH**0.5
        self.nodes[linked] = vectors.to(self.nodes)

    def in_context(self, words: Tensor, rows: Rows, dropout: float) -> Tensor:
        nodes = take(self.nodes, self.vocabulary(rows.text, rows.word))
        return super().in_context(words + self.project_node(drop(nodes, dropout)), rows, dropout)


def edge_pmi(node: np.ndarray, sentence: np.ndarray) -> sparse.coo_array:
    """The co-occurrence graph of the known words, with the edges whose PMI is positive."""
    counts = sparse.csr_array((_N_NODES, _N_NODES))
    for step in range(1, _REACH + 1):
        left, right = node[:-step], node[step:]
        is_edge = (sentence[:-step] == sentence[step:]) & (left > 0) & (right > 0)
        ends = left[is_edge], right[is_edge]
        counts += sparse.csr_array((np.ones(is_edge.sum()), ends), shape=counts.shape)
    edges = (counts + counts.T).tocoo()
    degree = edges.sum(axis=0)
    pmi = np.log(edges.data * degree.sum() / (degree[edges.row] * degree[edges.col]))
    edges.data = np.maximum(pmi, 0)
    edges.eliminate_zeros()
    return edges
