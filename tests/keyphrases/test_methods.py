"""Each method against its formula, computed the plain way on transformers' own forward pass."""

import math
from collections import Counter
from itertools import combinations

import networkx
import numpy as np
import pytest
import torch
import transformers
import wordfreq
from scipy.special import softmax

from kpx_spacy.keyphrases.diversity import choose_diverse
from kpx_spacy.keyphrases.encoder import unit
from kpx_spacy.mlm.seq2seq import Seq2Seq
from tests.keyphrases.documents import STORY, save_tiny_t5, scores, tagged

DOC = tagged(STORY)
WORDS = [token.text for token in DOC]
CONTENT = [token.i for token in DOC if token.pos_ in ("NOUN", "ADJ")]
OCCURRENCES = [
    *[("red tape", [1, 2]), ("state", [5]), ("people", [8]), ("red tape", [10, 11])],
    *[("cold feet", [13, 14]), ("steam boat", [18, 19]), ("state", [22]), ("people", [25])],
]
PLACES = {
    phrase: [words for other, words in OCCURRENCES if other == phrase] for phrase, _ in OCCURRENCES
}
TYPES = [word.lower() for word in WORDS]
SENTENCES = [range(8), range(8, len(WORDS))]


class Plain:
    def __init__(self, folder):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.model = transformers.AutoModel.from_pretrained(folder, attn_implementation="eager")

    def read(self, words, masked=()):
        """The last states, the last attention, and each position's word."""
        inputs = self.tokenizer(words, is_split_into_words=True, return_tensors="pt")
        owners, ids = inputs.word_ids(), inputs.input_ids
        ids[0, [owner in masked for owner in owners]] = self.tokenizer.mask_token_id
        with torch.no_grad():
            output = self.model(ids, output_attentions=True)
        states, attention = output.last_hidden_state[0], output.attentions[-1][0]
        return states.double().numpy(), attention.numpy(), np.array(owners)

    def embed(self, words, masked=()):
        return self.read(words, masked)[0].mean(axis=0)

    def words(self, words):
        states, _, owners = self.read(words)
        return np.array([states[owners == place].mean(axis=0) for place in range(len(words))])

    def types(self):
        states = self.words(WORDS)
        return {TYPES[p]: sum(states[q] for q in CONTENT if TYPES[q] == TYPES[p]) for p in CONTENT}


def cos(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def scaled(values):
    low, high = min(values.values()), max(values.values())
    return {key: (value - low) / (high - low) for key, value in values.items()}


def pairs(sequence, window):
    places = combinations(range(len(sequence)), 2)
    near = (sorted([sequence[a], sequence[b]]) for a, b in places if b - a < window)
    return Counter((a, b) for a, b in near if a != b)


def pagerank(weights, restart=None):
    graph = networkx.Graph([(a, b, {"weight": weight}) for (a, b), weight in weights.items()])
    return networkx.pagerank(graph, personalization=restart, tol=1e-10, max_iter=500)


def word_sums(values):
    return {phrase: sum(values[word] for word in phrase.split()) for phrase in PLACES}


def embedrank(plain):
    whole = plain.embed([WORDS[place] for place in CONTENT])
    return {phrase: cos(plain.embed(phrase.split()), whole) for phrase in PLACES}


def sifrank(plain):
    weights = np.array([2.7e-4 / (2.7e-4 + wordfreq.word_frequency(w, "en")) for w in WORDS])
    states = plain.words(WORDS) * weights[:, None]
    whole = states[CONTENT].sum(axis=0)
    return {
        phrase: np.mean([(1 + cos(states[words].sum(axis=0), whole)) / 2 for words in places])
        for phrase, places in PLACES.items()
    }


def sifrank_plus(plain):
    bias = softmax([1 / (rank + 3.4) for rank in (1, 2, 3, 5, 6)])
    return dict(zip(PLACES, list(sifrank(plain).values()) * bias / bias.mean(), strict=True))


def rva(plain):
    vectors = plain.types()
    reference = sum(vectors[TYPES[p]] / np.linalg.norm(vectors[TYPES[p]]) for p in CONTENT)
    return word_sums({word: cos(vector, reference) for word, vector in vectors.items()})


def word_attraction(plain):
    sequence = [TYPES[place] for place in CONTENT]
    vectors, counts = {w: unit(v) for w, v in plain.types().items()}, Counter(sequence)
    weights = {}
    for (a, b), together in pairs(sequence, 2).items():
        force = counts[a] * counts[b] / np.linalg.norm(vectors[a] - vectors[b]) ** 2
        weights[a, b] = force * 2 * together / (counts[a] + counts[b])
    return word_sums(pagerank(weights))


def key2vec(plain):
    vectors = {phrase: unit(plain.embed(phrase.split())) for phrase in PLACES}
    theme = vectors["red tape"] + vectors["state"]
    counts = pairs([phrase for phrase, _ in OCCURRENCES], 5)
    alone = {phrase: sum(n for pair, n in counts.items() if phrase in pair) for phrase in PLACES}
    weights = {
        (a, b): max(math.log(n * 2 * counts.total() / alone[a] / alone[b]), 0)
        / (1 - cos(vectors[a], vectors[b]))
        for (a, b), n in counts.items()
    }
    return pagerank(weights, scaled({p: cos(vector, theme) for p, vector in vectors.items()}))


def kprank(plain):
    theme = plain.words(WORDS)[[1, 2, 5]].mean(axis=0)
    restart = {
        word: max(cos(vector, theme), 0) * sum(1 / (p + 1) for p in CONTENT if TYPES[p] == word)
        for word, vector in plain.types().items()
    }
    return word_sums(pagerank(pairs([TYPES[place] for place in CONTENT], 10), restart))


def ukerank(plain):
    states, whole, n = plain.words(WORDS), plain.read(WORDS)[0][0], len(OCCURRENCES)
    nodes = [states[words].max(axis=0) for _, words in OCCURRENCES]
    edges = {(i, j): nodes[i] @ nodes[j] for i, j in combinations(range(n), 2)}
    threshold = min(edges.values()) + 0.1 * (max(edges.values()) - min(edges.values()))
    centrality = np.zeros(n)
    for pair, product in edges.items():
        outer, inner = sorted(pair, key=lambda i: min(i, 1.2 * (n - i)))
        centrality[[outer, inner]] += np.array([1, 0.9]) * max(product - threshold, 0) / (n - 1)
    values = centrality * softmax(1 / np.arange(1, n + 1)) / np.abs(nodes - whole).sum(axis=1)
    return {p: max(values[[other == p for other, _ in OCCURRENCES]]) for p in PLACES}


def mderank(plain):
    return {
        phrase: 1 - cos(plain.embed(WORDS), plain.embed(WORDS, np.concatenate(places).tolist()))
        for phrase, places in PLACES.items()
    }


def attentionrank(plain):
    def pooled(rows):
        return (softmax(rows @ rows.T, axis=1) @ rows).mean(axis=0)

    received, sentences = [], []
    for sentence in SENTENCES:
        words = [WORDS[place] for place in sentence]
        _, attention, owners = plain.read(words)
        received += [attention[:, :, owners == place].sum() for place in range(len(words))]
        sentences.append(plain.words(words)[[place in CONTENT for place in sentence]])
    relevance = {}
    for phrase, places in PLACES.items():
        query, crossed = plain.words([WORDS[place] for place in places[0]]), []
        for rows in sentences:
            by_row, by_column = softmax(rows @ query.T, axis=1), softmax(rows @ query.T, axis=0)
            there, back = by_row @ query, by_row @ by_column.T @ rows
            crossed.append(pooled((rows + there + rows * there + rows * back) / 4))
        relevance[phrase] = cos(pooled(query), pooled(np.array(crossed)))
    sums = scaled({p: np.take(received, places).sum() for p, places in PLACES.items()})
    return {phrase: 0.8 * sums[phrase] + 0.2 * value for phrase, value in scaled(relevance).items()}


FORMULAS = {
    formula.__name__.replace("_plus", "+").replace("_", ""): formula
    for formula in [
        *(embedrank, sifrank, sifrank_plus, rva, word_attraction, key2vec, kprank, ukerank),
        *(mderank, attentionrank),
    ]
}


@pytest.mark.parametrize("method", FORMULAS)
def test_a_method_computes_its_formula(ranker, tiny_model, method):
    expected = FORMULAS[method](Plain(tiny_model("bert")))
    assert scores(ranker(method)(tagged(STORY))) == pytest.approx(expected, rel=2e-3, abs=1e-6)


def test_the_default_adds_topicality_to_the_shortlist_of_a_long_text(
    ranker, tiny_model, monkeypatch
):
    nlp, plain = ranker(top_n=50), Plain(tiny_model("bert"))
    text = STORY + "".join(f" The boat{number}/N came/V as it did." for number in range(30))
    found = scores(nlp(tagged(text)))
    monkeypatch.setattr("kpx_spacy.keyphrases.methods.default._TOPICALITY", 0)
    expected = scores(nlp(tagged(text)))
    shortlist = list(expected)[:20]
    whole = plain.embed(" ".join(shortlist).split())
    cosines = {phrase: cos(plain.embed(phrase.split()), whole) for phrase in shortlist}
    for phrase, cosine in cosines.items():
        expected[phrase] += 3 * (cosine - min(cosines.values()))
    assert len(expected) > 30
    assert found == pytest.approx(expected, abs=1e-4)


def plain_log_prob(model, source, prompt, pieces):
    decoded = torch.tensor([[model.config.decoder_start_token_id, *prompt, *pieces]])
    with torch.no_grad():
        logits = model(torch.tensor([[*source, model.config.eos_token_id]]), None, decoded).logits
    return float(logits[0, len(prompt) : -1].log_softmax(-1)[range(len(pieces)), pieces].sum())


def test_promptrank_computes_its_formula(ranker, tiny_t5):
    model = transformers.T5ForConditionalGeneration.from_pretrained(tiny_t5)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_t5)

    def ids(*texts):
        return [piece for text in texts for piece in tokenizer.encode(text)[1:-1]]

    expected = {}
    for phrase, places in PLACES.items():
        source, prompt = ids('Book:"', DOC.text, '"'), ids("book mainly talks about")
        log_prob = plain_log_prob(model, source, prompt, ids(phrase))
        lateness = places[0][0] / len(WORDS) + 1.2e8 / len(WORDS) ** 3
        expected[phrase] = lateness * log_prob / len(ids(phrase)) ** 0.6
    assert scores(ranker("promptrank")(tagged(STORY))) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    "settings", [{}, {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}]
)
def test_a_tree_of_continuations_scores_like_each_alone(tmp_path, monkeypatch, settings):
    monkeypatch.setattr("kpx_spacy.mlm.seq2seq._CONTINUATIONS_PER_TREE", 8)
    folder = save_tiny_t5(tmp_path, **settings)
    model = transformers.T5ForConditionalGeneration.from_pretrained(folder)
    rng = np.random.default_rng(0)
    source, prompt = rng.integers(5, 50, 30).tolist(), [7, 8]
    continuations = [rng.integers(5, 8, rng.integers(0, 6)).tolist() for _ in range(20)]
    expected = [plain_log_prob(model, source, prompt, pieces) for pieces in continuations]
    found = Seq2Seq(folder, precision="fp32").log_probs(source, prompt, continuations)
    assert found == pytest.approx(expected, abs=1e-4)
    reduced = Seq2Seq(folder, precision="bf16").log_probs(source, prompt, continuations)
    assert reduced == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("diversity", [0.2, 0.5, 0.9])
def test_diversity_is_embedranks_marginal_relevance(diversity):
    def z(values):
        values = values / np.nanmax(values, axis=0)
        return 0.5 + (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0)

    rng = np.random.default_rng(1)
    relevance, vectors = rng.random(20), unit(rng.random((20, 6)))
    likeness = z(np.where(np.eye(20), np.nan, vectors @ vectors.T))
    chosen = [relevance.argmax()]
    while len(chosen) < 8:
        gain = (1 - diversity) * z(relevance) - diversity * likeness[:, chosen].max(axis=1)
        chosen.append(np.nanargmax(gain))
    assert choose_diverse(relevance, vectors, diversity, 8) == chosen
    assert chosen != np.argsort(-relevance)[:8].tolist()
