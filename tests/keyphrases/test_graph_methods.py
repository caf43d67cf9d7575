"""The methods that rank by topics, neighbours and links, against graphs that are built plainly."""

import json
import math
from collections import Counter
from itertools import combinations, pairwise, permutations

import networkx
import numpy as np
import pytest
from scipy.special import digamma
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import TfidfVectorizer
from spacy.lang.en.stop_words import STOP_WORDS

from kpx_spacy.errors import KpxError
from kpx_spacy.keyphrases.resources.topics import Topics
from tests.keyphrases.documents import BY_WORDS_ALONE, STORY, candidates, scores, tagged
from tests.keyphrases.test_methods import (
    CONTENT,
    PLACES,
    TYPES,
    WORDS,
    Plain,
    cos,
    pagerank,
    word_sums,
)

# "red tape" and "tape" share half of their words, and so are one topic.
FOUR_PHRASES = "red/A tape/N and boat/N and tape/N and state/N"
OWN_WORDS = [word if place in CONTENT else None for place, word in enumerate(TYPES)]
OTHER_TEXTS = [
    "the steam boat left the harbour with people on deck",
    "a cold harbour and a cold boat",
    "red tape in the state office",
    "the state office hired people",
    "steam from the kettle",
    "people like red wine",
    "a boat with a mast and a keel and a rudder and an anchor and a flag",
    "nothing in common",
]


def solved(inflow):
    """PageRank as a system of equations. A row has the weights of the edges into a node."""
    step, n = np.array(inflow) / np.sum(inflow, axis=0), len(inflow)
    return np.linalg.solve(np.eye(n) - 0.85 * step, np.full(n, 0.15 / n))


def near_pairs(words, weight=1.0):
    pairs = Counter()
    for a, b in combinations(range(len(words)), 2):
        if b - a < 10 and words[a] and words[b] and words[a] != words[b]:
            pairs[tuple(sorted([words[a], words[b]]))] += weight
    return pairs


def write_texts(path, texts):
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return str(path)


def with_id(marked, name):
    doc = tagged(marked)
    doc.user_data["id"] = name
    return doc


def test_topicrank_agrees_with_a_graph_worked_out_by_hand(ranker):
    tape_boat, tape_state, boat_state = 1 / 2 + 1 / 2, 1 / 6 + 1 / 2, 1 / 4
    tape, boat, state = solved(
        [[0, tape_boat, tape_state], [tape_boat, 0, boat_state], [tape_state, boat_state, 0]]
    )
    found = scores(ranker("topicrank")(tagged(FOUR_PHRASES)))
    assert list(found) == ["red tape", "boat", "state", "tape"]
    assert list(found.values()) == pytest.approx([tape, boat, state, tape - 1])


def test_multipartiterank_agrees_with_a_graph_worked_out_by_hand(ranker):
    # "red tape" is first in its topic and in the text, and draws what flows to "tape".
    drawn = 1.1 * math.e / 2
    ranks = solved(
        [
            [0, 1 / 2 + drawn, 0, 1 / 6 + drawn],
            [1 / 2, 0, 1 / 2, 1 / 4],
            [0, 1 / 2, 0, 1 / 2],
            [1 / 6, 1 / 4, 1 / 2, 0],
        ]
    )
    expected = dict(zip(["red tape", "boat", "tape", "state"], ranks, strict=True))
    assert scores(ranker("multipartiterank")(tagged(FOUR_PHRASES))) == pytest.approx(expected)


@pytest.mark.parametrize("method", ["topicrank", "multipartiterank"])
def test_beyond_their_limit_the_rarest_phrases_come_last(ranker, monkeypatch, method):
    monkeypatch.setattr("kpx_spacy.keyphrases.clusters._MAX_PHRASES", 3)
    found = scores(ranker(method)(tagged(STORY)))
    assert list(found)[3:] == ["cold feet", "steam boat"]
    assert sum(list(found.values())[:3]) == pytest.approx(1)


def expanded(texts, n_nearest):
    def split(text):
        words = text.lower().replace("feet", "foot").split()
        return [word if word.isalpha() and word not in STOP_WORDS else None for word in words]

    def counted(text):
        return list(filter(None, split(text)))

    story = " ".join(WORDS)
    vocabulary = {word for text in [story, *texts] for word in counted(text)}
    vectorizer = TfidfVectorizer(analyzer=counted, vocabulary=vocabulary).fit(texts)
    cosines = (vectorizer.transform(texts) @ vectorizer.transform([story]).T).toarray()[:, 0]
    weights = near_pairs(OWN_WORDS)
    for number in np.argsort(-cosines)[:n_nearest]:
        if cosines[number]:
            weights.update(near_pairs(split(texts[number]), cosines[number]))
    return word_sums(pagerank(weights))


def test_expandrank_adds_the_five_nearest_texts(ranker, tmp_path):
    nlp = ranker("expandrank", collection=write_texts(tmp_path / "texts.jsonl", OTHER_TEXTS))
    assert scores(nlp(tagged(STORY))) == pytest.approx(expanded(OTHER_TEXTS, 5), rel=1e-5)


def test_a_document_is_not_its_own_neighbour(ranker, tmp_path):
    doc = tagged(STORY)
    nlp = ranker("expandrank", collection=write_texts(tmp_path / "texts.jsonl", [doc.text]))
    assert scores(nlp(doc)) == pytest.approx(word_sums(pagerank(near_pairs(OWN_WORDS))), rel=1e-5)


def test_citetextrank_adds_every_context_of_the_document(ranker, tmp_path):
    rows = [f"story,x,{text}" for text in OTHER_TEXTS[:4]]
    rows += [f"y,story,{text}" for text in OTHER_TEXTS[4:]]
    (path := tmp_path / "contexts.csv").write_text("\n".join(["citing,cited,context", *rows]))
    found = scores(ranker("citetextrank", citations=str(path))(tagged(STORY)))
    assert found == pytest.approx(expanded(OTHER_TEXTS, None), rel=1e-5)


def test_citations_decide_between_phrases_that_the_text_treats_alike(ranker, tmp_path, caplog):
    (path := tmp_path / "contexts.tsv").write_text(
        "cited\tcontext\n1\tTheir kettle boils water fast.\n2\tTheir ladder reaches high roofs.\n"
    )
    nlp, text = ranker("citetextrank", citations=str(path)), "kettle/N or anchor/N or ladder/N"
    assert [nlp(with_id(text, name))._.keyphrases[0].text for name in (1, "2")] == [
        "kettle",
        "ladder",
    ]
    assert not caplog.messages
    for name in ("3.txt", "4.txt"):
        assert list(scores(nlp(with_id(text, name))).values()) == pytest.approx([1 / 3] * 3)
    [warning] = caplog.messages
    assert "'3.txt'; they have ids such as '1'" in warning
    with pytest.raises(KpxError, match=r'user_data\["id"\]'):
        nlp.get_pipe("keyphrase_ranker")(tagged(text))


def test_kgrank_walks_paths_of_up_to_two_links(ranker, tmp_path):
    links = [
        *[("Red_tape", "states"), ("http://example.org/Steam_boat", "vessel"), ("vessel", "tape")],
        *[("people", "crowd"), ("crowd", "queue"), ("queue", "cold"), ("state", "state")],
    ]
    (path := tmp_path / "graph.csv").write_text("\n".join(map(",".join, links)))
    words = [TYPES[place] for place in CONTENT]
    weights = Counter({tuple(sorted(pair)) for pair in pairwise(words)})
    weights.update([("red tape", "state"), ("steam boat", "vessel"), ("tape", "vessel")])
    ranks = pagerank(weights, dict.fromkeys([*words, "red tape", "steam boat"], 1))
    sums = word_sums(ranks)
    for phrase in ("red tape", "steam boat"):
        sums[phrase] += ranks[phrase]
    expected = {
        phrase: sums[phrase] * (1 + math.log(len(places))) / math.log(math.e + places[0][0])
        for phrase, places in PLACES.items()
    }
    found = scores(ranker("kgrank", graph=str(path))(tagged(STORY)))
    assert found == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("hub", ["kettle", "ladder"])
def test_the_graph_decides_which_phrase_is_central(ranker, tmp_path, hub):
    words = ["anchor", "mast", "kettle", "ladder", "rope", "keel"]
    (path := tmp_path / "graph.csv").write_text("".join(f"{hub},{word}\n" for word in words))
    text = "It was as if there had been " * 3 + " or ".join(f"{word}/N" for word in words)
    assert ranker("kgrank", graph=str(path))(tagged(text))._.keyphrases[0].text == hub


@pytest.fixture(scope="module")
def themed(tmp_path_factory):
    """Texts on two themes that have no word in common."""
    themes = ["steam boat harbour deck cold", "red tape state office people"]
    path = tmp_path_factory.mktemp("themes") / "texts.jsonl"
    return write_texts(path, [f"{theme} " * 8 for theme in themes for _ in range(3)])


def placed(nlp):
    """The story's topics by scikit-learn, and each word's probabilities."""
    topics = nlp.get_pipe("keyphrase_ranker").models["collection"].engine
    weights = topics.weights.T.astype(np.float64)
    model = LatentDirichletAllocation(len(weights), mean_change_tol=1e-9)
    model.components_, model.doc_topic_prior_ = weights, 0.1
    model.exp_dirichlet_component_ = np.exp(
        digamma(weights) - digamma(weights.sum(axis=1, keepdims=True))
    )
    [mixture] = model.transform([[TYPES.count(key) for key in topics.keys]])
    shares = weights.T / weights.sum(axis=1)
    return mixture, dict(zip(topics.keys, shares, strict=True))


def test_topics_find_the_themes_of_a_collection(ranker, themed):
    _, words = placed(ranker("topicalpagerank", collection=themed))
    boats = words["boat"].argmax()
    assert {word for word, shares in words.items() if shares[boats] > 0.15} == {
        *("steam", "boat", "harbour", "deck", "cold")
    }
    assert words["tape"][1 - boats] == pytest.approx(0.2, abs=0.01)


def test_a_document_alone_has_the_topics_of_its_passages():
    text = "The boat/N has a mast/N. " * 30 + "The state/N has an office/N. " * 30
    document = candidates(text)
    mixture, words = Topics.of_own_passages(document).place(document)
    topic = dict(zip(document.type_keys, words.argmax(axis=1), strict=True))
    assert topic["boat"] == topic["mast"] != topic["state"] == topic["office"]
    assert mixture[topic["boat"]] == pytest.approx(0.5, abs=0.1)


def test_topicalpagerank_restarts_at_topical_words(ranker, themed):
    nlp = ranker("topicalpagerank", collection=themed)
    mixture, words = placed(nlp)
    restart = {word: cos(words[word], mixture) for word in OWN_WORDS if word in words}
    restart["feet"] = min(restart.values())
    expected = word_sums(pagerank(near_pairs(OWN_WORDS), restart))
    assert scores(nlp(tagged(STORY))) == pytest.approx(expected, rel=1e-4)


def test_cotagrank_walks_the_complete_graph(ranker, themed, tiny_model):
    nlp, plain = ranker("cotagrank", collection=themed), Plain(tiny_model("bert"))
    mixture, words = placed(nlp)

    def joined(topics, text):
        embedded = plain.embed(text)
        return np.append(topics, embedded / np.linalg.norm(embedded))

    vectors = {
        phrase: joined(sum(words.get(word, 0) for word in phrase.split()), phrase.split())
        for phrase in PLACES
    }
    cosines = np.array([cos(vector, joined(mixture, WORDS)) for vector in vectors.values()])
    restart = dict(zip(PLACES, 0.5 + (cosines - cosines.mean()) / cosines.std(), strict=True))
    graph = networkx.DiGraph()
    graph.add_weighted_edges_from(
        (a, b, (1 + cos(vectors[a], vectors[b])) / 2) for a, b in permutations(PLACES, 2)
    )
    expected = networkx.pagerank(graph, personalization=restart, tol=1e-10)
    assert scores(nlp(tagged(STORY))) == pytest.approx(expected, abs=2e-4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", ["cotagrank", *BY_WORDS_ALONE])
def test_a_text_whose_only_noun_is_spelt_like_a_stop_word(ranker, method):
    assert list(scores(ranker(method)(tagged("We are in the US/N.")))) == ["US"]
