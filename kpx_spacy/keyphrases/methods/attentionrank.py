"""AttentionRank (Ding and Luo 2021): the attention that a phrase gets, and its relevance.

In a long text, relevance is to the sentences around a phrase's first occurrence.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import PASSAGE_PIECES, Encoder, Passages, min_max, unit
from kpx_spacy.keyphrases.registry import register_method
from kpx_spacy.mlm.states import piece_states, row_attention, word_means
from kpx_spacy.text.words import Sentence

_SELF_ATTENTION_SHARE = 0.8
_CONTEXT_SENTENCES = 16


@register_method("attentionrank", is_slow=True)
def attentionrank(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    for document in documents:
        alignment = encoder.engine.aligner.align(document.text.sentences())
        sentences = Passages(alignment, _sentence_bounds(alignment.sentence_end, encoder))
        received = min_max(_received_attention(document, sentences, encoder))
        relevance = min_max(_relevance(document, sentences, encoder))
        yield _SELF_ATTENTION_SHARE * received + (1 - _SELF_ATTENTION_SHARE) * relevance


def _sentence_bounds(ends: np.ndarray, encoder: Encoder) -> list[int]:
    size, bounds = min(PASSAGE_PIECES, encoder.engine.max_pieces), np.union1d(0, ends).tolist()
    return [*(cut for a, b in pairwise(bounds) for cut in range(a, b, size)), bounds[-1]]


def _received_attention(document: Candidates, sentences: Passages, encoder: Encoder) -> np.ndarray:
    """In the last layer, summed over heads, pieces and occurrences."""
    rows, engine = sentences.rows(), encoder.engine
    sums = {
        n: maps[-1].sum(axis=(0, 1)) for n, maps in row_attention(engine, rows, engine.n_layers)
    }
    means = encoder.over_pieces(sentences, [sums[number] for number in range(len(rows))])
    return document.over_occurrences(document.over_words(means * sentences.alignment.n_pieces))


def _relevance(document: Candidates, sentences: Passages, encoder: Encoder) -> np.ndarray:
    [rows] = encoder.passage_states([sentences])
    states, content = encoder.over_pieces(sentences, rows), document.content_words
    homes, starts = np.unique(sentences.of_words(content), return_index=True)
    contexts = np.split(states[content], starts[1:])

    firsts, ends = (edge[document.first_occurrence] for edge in (document.first, document.end))
    text = document.text
    alone = encoder.engine.aligner.align(
        [
            Sentence(text.words[a:b], text.space_after[a:b].tolist())
            for a, b in zip(firsts, ends, strict=True)
        ]
    )
    words = word_means(piece_states(encoder.engine, alone)[:, 0], alone)
    phrases = np.split(words, np.cumsum(ends - firsts)[:-1])

    centres = np.searchsorted(homes, sentences.of_words(firsts))
    latest = max(len(contexts) - _CONTEXT_SENTENCES, 0)
    cosines = []
    for phrase, start in zip(
        phrases, np.clip(centres - _CONTEXT_SENTENCES // 2, 0, latest), strict=True
    ):
        near = contexts[start : start + _CONTEXT_SENTENCES]
        whole = _pooled(np.array([_pooled(_crossed(sentence, phrase)) for sentence in near]))
        cosines.append(unit(whole) @ unit(_pooled(phrase)))
    return np.array(cosines)


def _crossed(sentence: np.ndarray, phrase: np.ndarray) -> np.ndarray:
    """The sentence's words after attention to the phrase and back."""
    products = sentence @ phrase.T
    to_phrase, to_sentence = softmax(products, axis=1), softmax(products, axis=0)
    there, back = to_phrase @ phrase, to_phrase @ (to_sentence.T @ sentence)
    return (sentence + there + sentence * there + sentence * back) / 4


def _pooled(vectors: np.ndarray) -> np.ndarray:
    return softmax(vectors @ vectors.T, axis=1).mean(axis=0) @ vectors
