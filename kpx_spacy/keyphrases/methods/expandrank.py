"""ExpandRank (Wan and Xiao 2008) and CiteTextRank (Gollapalli and Caragea 2014).

Both run PageRank over the words of a document and of other passages, each of which counts by its
likeness to the document. One takes the nearest of a collection, the other citation contexts.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.arrays import find_sorted
from kpx_spacy.keyphrases.candidates import NO_WORD, Candidates
from kpx_spacy.keyphrases.encoder import Encoder
from kpx_spacy.keyphrases.graphs import cooccurrences, pagerank
from kpx_spacy.keyphrases.registry import register_method
from kpx_spacy.keyphrases.resources.citations import Citations
from kpx_spacy.keyphrases.resources.collection import PASSAGE_WORDS, Collection

_WINDOW = 10
_NEIGHBOURS = 5  # for each passage's length of the document
_SAME_TEXT = 0.999


@register_method("expandrank", resource=Collection)
def expandrank(
    documents: Sequence[Candidates], encoder: Encoder, collection: Collection | None
) -> Iterator[np.ndarray]:
    for document in documents:
        others = collection or Collection.of_own_passages(document)
        cosines = others.cosines(document)
        # A document is often part of its collection.
        cosines[cosines > _SAME_TEXT] = 0
        n_wanted = min(_NEIGHBOURS * math.ceil(len(document.text) / PASSAGE_WORDS), len(others))
        nearest = np.argpartition(-cosines, n_wanted - 1)[:n_wanted]
        yield _scores(document, others, nearest, cosines)


@register_method("citetextrank", resource=Citations)
def citetextrank(
    documents: Sequence[Candidates], encoder: Encoder, citations: Citations
) -> Iterator[np.ndarray]:
    for document in documents:
        contexts = citations.contexts
        yield _scores(document, contexts, citations.of(document), contexts.cosines(document))


def _scores(
    document: Candidates, others: Collection, chosen: np.ndarray, cosines: np.ndarray
) -> np.ndarray:
    chosen, numbers = chosen[cosines[chosen] > 0], others.numbers(document)
    own = np.where(document.content_types == NO_WORD, NO_WORD, numbers[document.word_types])
    # The gaps keep a window within its text.
    gap = np.full(_WINDOW, NO_WORD)
    texts = [np.append(text, gap) for text in (own, *map(others.passage, chosen))]
    words = np.concatenate(texts)
    weights = np.repeat([1, *cosines[chosen]], list(map(len, texts)))

    nodes = np.unique(words[words != NO_WORD])
    edges = cooccurrences(find_sorted(nodes, words), _WINDOW, weights)
    ranks = pagerank(edges, edges.data, np.ones(len(nodes)))
    return document.phrase_sums(np.append(ranks, 0)[find_sorted(nodes, numbers)])
