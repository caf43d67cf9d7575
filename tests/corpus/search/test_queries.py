import itertools
import re

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from kpx_spacy import KpxError
from kpx_spacy.corpus.search import matches
from kpx_spacy.corpus.search.query import escaped
from tests.corpus.texts import SPEECHES, sentences_of

TEXTS = [
    "The ferry was delayed at the old pier. Delays are well-known here, and I don’t care.",
    "A little-known pier. Give up or quit, they said, f**k a|b (so) snake_case {x} _ now.",
]


@pytest.fixture(scope="module")
def harbour(counts_only):
    return counts_only(TEXTS, max_words=2)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("delay*", ["delayed", "Delays"]),
        ("DEL*ED", ["delayed"]),
        ("*erry", ["ferry"]),
        ("the * pier", ["the old pier"]),
        ("a * pier", ["A little-known pier"]),
        ("* pier", ["old pier", "little-known pier"]),
        ("_ pier", ["pier", "pier"]),
        ("pier *", []),
        ("* delays", []),
        ("i * care", ["I don’t care"]),
        ("*-known", ["well-known", "little-known"]),
        ("well-*", ["well-known"]),
        ("well* here", []),
        ("don't c*", ["don’t care"]),
        ("don’* care", ["don’t care"]),
        ("old|little-known pier", ["old pier", "little-known pier"]),
        ("(ferry|delay*) was|are", ["ferry was", "Delays are"]),
        ("(give up|quit) or|,", ["Give up or", "quit,"]),
        ("d.l*", []),
        (r"f\*\*k", ["f**k"]),
        (r"a\|b", ["a|b"]),
        (r"\{x\}", ["{x}"]),
        ("(so) snake_case", ["(so) snake_case"]),
        ("_", ["_"]),
    ],
)
def test_wildcards_and_alternatives(harbour, query, expected):
    assert harbour.kwic(query)["match"].tolist() == expected


def test_two_words_are_near_in_any_order(harbour):
    def found(gap, **options):
        return harbour.kwic("pier delay*", gap=gap, **options)["match"].tolist()

    assert found(3, any_order=True) == ["delayed at the old pier"]
    assert found(2, any_order=True) == found(10**20) == []


def test_a_wildcard_follows_the_languages_rule_for_case(counts_only):
    german = counts_only(["Wege führen weg. Wegen der Wege ist er wegen uns groß."], lang="de")
    assert german.kwic("weg*")["match"].tolist() == ["weg", "Wegen", "wegen"]
    assert (len(german.kwic("*ß")), len(german.kwic("*ss"))) == (1, 0)
    chinese = counts_only(["机器学习改变世界。"], lang="zh")
    assert chinese.kwic("机*学习")["match"].tolist() == ["机器学习"]


SPELLINGS = {
    "en": "I don’t use TCP/IP here. We don't use tcp/ip here. I DON’T USE TCP/IP HERE. A real\u2011"
    "time o\ufb03ce, a real-time office. The Bose–Einstein café. The Bose–Einstein cafe\u0301.",
    "tr": "Işık hızı İzmir’de iyi. Bu ışık hızı İzmir'de iyi. IŞIK HIZI İZMİR’DE İYİ.",
    "de": "Die große Straße ist leer. DIE GROSSE STRASSE IST LEER. Wir mögen die große Straße. "
    "Wie geht’s dir? Na, wie geht's dir? Er kam mit dem MIT. Das Essen war gut, wir essen gut.",
    "el": "Η μεγάλη οδός είναι εδώ. Η ΜΕΓΑΛΗ ΟΔΟΣ ΕΙΝΑΙ ΕΔΩ. Αυτή η μεγάλη οδός είναι εδώ.",
    "fr": "L’eau d’été est là. Il boit l'eau d'été. L’EAU D’ÉTÉ EST LÀ.",
}


@pytest.mark.parametrize("lang", SPELLINGS)
def test_searching_for_a_row_finds_its_frequency(counts_only, lang):
    results = counts_only([SPELLINGS[lang]], lang=lang, max_words=4, names=True)
    rows = results.phrases
    assert rows["frequency"].max() == 3
    found = [len(results.kwic(escaped(phrase), by="form")) for phrase in rows["phrase"]]
    assert found == rows["frequency"].tolist()


def test_a_wildcard_takes_the_other_part_of_any_compound(counts_only):
    results = counts_only([SPELLINGS["en"]])
    for query in ("tcp/*", "*/ip", "*/*"):
        assert results.kwic(query)["match"].tolist() == ["TCP/IP", "tcp/ip", "TCP/IP"]
    for query in ("bose–*", "*–einstein"):
        assert results.kwic(query)["match"].tolist() == ["Bose–Einstein"] * 2
    assert results.kwic("*-*")["match"].tolist() == ["real\u2011time", "real-time"]
    assert len(results.kwic("use * here")) == len(results.kwic("the * café")) + 1 == 3


@pytest.fixture(scope="module")
def tagged(counts_only):
    vocab = spacy.blank("en").vocab
    texts = [
        "She/she/PRON lights/light/VERB light/light/ADJ candles/candle/NOUN ././PUNCT",
        "They/they/PRON lit/light/VERB bright/bright/ADJ lights/light/NOUN ././PUNCT",
    ]
    tokens = ([token.split("/") for token in text.split()] for text in texts)
    columns = (map(list, zip(*own, strict=True)) for own in tokens)
    return counts_only(
        [Doc(vocab, words, lemmas=lemmas, pos=tags) for words, lemmas, tags in columns]
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("{light}", ["lights", "light", "lit", "lights"]),
        ("{lit}_VERB", ["lights", "lit"]),
        ("lights_NOUN", ["lights"]),
        ("_ADJ _NOUN", ["light candles", "bright lights"]),
        ("{light} *_ADJ {cand*}", ["lights light candles"]),
        ("l*_ADJ|_PRON", ["She", "light", "They"]),
        ("{candle} _PUNCT", ["candles ."]),
    ],
)
def test_lemmas_and_tags(tagged, query, expected):
    assert tagged.kwic(query)["match"].tolist() == expected


def test_a_wildcard_reaches_lemmas_that_no_earlier_search_needed(counts_only):
    results = counts_only(["They took some mice."])
    assert results.kwic("*ce")["match"].tolist() == ["mice"]
    assert results.kwic("{*ouse}")["match"].tolist() == ["mice"]


def test_collocates_can_be_lemmas(tagged):
    table = tagged.collocates("_PRON", lemmas=True).set_index("collocate")
    assert table["frequency"].to_dict() == {"light": 4, "bright": 1, "candle": 1}


def shortest_matches(words, orders, gap):
    """Every way to place the terms is tried."""
    ends = {}
    for terms in orders:
        patterns = [term.replace("*", ".*") for term in terms]
        fitting = [[n for n, w in enumerate(words) if re.fullmatch(p, w)] for p in patterns]
        for places in itertools.product(*fitting):
            if all(0 < b - a <= gap + 1 for a, b in itertools.pairwise(places)):
                ends[places[0]] = min(ends.get(places[0], len(words)), places[-1] + 1)
    starts = {end: start for start, end in sorted(ends.items())}
    return [words[start:end] for start, end in sorted(zip(starts.values(), starts, strict=True))]


WORDS = st.sampled_from(["some", "rain", "s*", "*e", "*o*", "s*a*", "boat|time", "n*|got", "no"])


@settings(max_examples=80)
@given(WORDS, st.lists(WORDS | st.just("*"), max_size=2), st.integers(0, 3), st.booleans())
def test_a_search_finds_what_trying_every_place_does(speeches, first, rest, gap, any_order):
    terms = [first, *rest]
    # Commas would stop a search without a gap, and a leading * takes the word right before.
    any_order = any_order and "*" not in terms
    orders = list(itertools.permutations(terms)) if any_order else [terms]
    texts = SPEECHES[:8]
    if not gap:
        texts = [type(text)(text.id, text.content.replace(",", ".")) for text in texts]
    expected = [
        (text.id, match)
        for text in texts
        for words in sentences_of(text)
        for match in shortest_matches(words, orders, gap)
    ]
    where = "id=" + ",".join(text.id for text in texts)
    lines = speeches.kwic(" ".join(terms), by="form", gap=gap, any_order=any_order, where=where)
    found = lines["match"].str.lower().str.findall(r"\w+")
    assert list(zip(lines["document"], found, strict=True)) == expected


def test_a_query_that_would_run_away_is_stopped(counts_only, monkeypatch):
    results = counts_only(["la " * 3000], max_words=2)
    with pytest.raises(KpxError, match="too much of the corpus fits"):
        results.kwic("la * * * la", gap=500)
    assert len(results.kwic("la la", gap=5)) > 2900
    monkeypatch.setattr(matches, "MOST_MATCHES", 1000)
    with pytest.raises(KpxError, match="stopped at 1,000 matches"):
        results.kwic("l*")
