"""A knowledge graph: concepts, known by their names, and links without kind or direction."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import ClassVar, Self
from urllib.parse import unquote

import numpy as np
from scipy import sparse
from spacy.language import Language

from kpx_spacy.arrays import numbered
from kpx_spacy.errors import KpxError
from kpx_spacy.keyphrases.resources.resource import Resource
from kpx_spacy.readers.links import read_edges
from kpx_spacy.text.variants import phrase_key

_ADDRESS = re.compile(r"<?https?://\S*[/#]([^/#>\s]+)>?")


@dataclass(eq=False)
class Graph(Resource):
    setting: ClassVar[str] = "graph"

    keys: list[str]  # the common forms of the concepts' names
    edges: np.ndarray  # a row for each link, into `keys`

    @classmethod
    def read(cls, path: Path, nlp: Language) -> Self:
        names, ends = numbered(chain.from_iterable(read_edges(path)))
        if not len(ends):
            raise KpxError(f"The graph {path} holds no links.")
        keys, concepts = numbered(phrase_key(_as_words(name), str(nlp.lang)) for name in names)
        return cls(keys.tolist(), concepts[ends].astype(np.int32).reshape(-1, 2))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.keys)}

    def links_between(self, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
        """The ends of the links on paths of one or two between anchors, and the number of nodes.

        The anchors are numbered as they are given, and the concepts between them after those.
        """
        rows = self._neighbours[anchors]
        reached, n_anchors = np.unique_counts(rows.indices)
        nodes = np.append(anchors, np.setdiff1d(reached[n_anchors > 1], anchors))
        links = rows[:, nodes].tocoo()
        is_new = links.row < links.col
        return links.row[is_new], links.col[is_new], len(nodes)

    @cached_property
    def _neighbours(self) -> sparse.csr_array:
        ends = np.concatenate([self.edges, self.edges[:, ::-1]])
        ones = np.ones(len(ends), dtype=bool)
        return sparse.csr_array((ones, tuple(ends.T)), (len(self.keys),) * 2)


def _as_words(name: str) -> str:
    """Also from "http://dbpedia.org/resource/Wind_farm"."""
    if address := _ADDRESS.fullmatch(name):
        name = unquote(address[1])
    return name.replace("_", " ")
