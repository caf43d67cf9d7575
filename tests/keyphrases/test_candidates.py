from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.keyphrases.encoder import cut_into_passages
from kpx_spacy.text.variants import phrase_key
from tests.keyphrases.documents import candidates


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("a boat/N we sail/N", ["boat", "sail"]),
        ("of/P the/D", []),
        (
            "Parkinson/N 's/P disease/N and the dog/N 's/P bone/N",
            ["Parkinson 's disease", "dog", "bone"],
        ),
        ("tea/N tea/N tea/N", ["tea"]),
        ("Solar/A panel/N. Wind/N", ["Solar panel", "Wind"]),
        ("the/D tape/N is red/A", ["tape"]),
        ("real/A-time/N control/N of TCP/ip/N", ["real-time control", "TCP/ip"]),
        ("state/N-of-the-art/N radar/N - sonar/N", ["state-of-the-art radar", "sonar"]),
        ("web/N-based/V search/N", ["web-based search"]),
        ("IL/N-6 and p53 rose/V after H5N1 infection/N.", ["IL-6", "p53", "H5N1 infection"]),
        ("a novel/A sorting/V method/N in New/N York/N", ["sorting method", "New York"]),
        ("a/D fully/R connected/V network/N", ["fully connected network"]),
        ("audio/N coding/V for/P flows/N ranging/V from/P", ["audio coding", "flows"]),
        ("police/N arrested/V men/N using/V the/D law/N", ["police", "men", "law"]),
        ("5/N %/N of " + "ab" * 2000 + "/N cold/A feet/N", ["cold feet"]),
        ("one/N b/N c/N d/N e/N f/N g/N", ["one b", "c d e f g"]),
    ],
)
def test_runs_of_nouns_and_modifiers(marked, expected):
    assert candidates(marked).phrases == expected


@pytest.mark.parametrize(
    ("lang", "marked", "expected"),
    [
        ("de", "die neue/A grüne/A Energie/N billig/A", ["grüne Energie"]),
        ("fr", "le taux/N de change/N fixe/A de la banque/N", ["taux de change fixe", "banque"]),
        ("fr", "la prise/N en charge/N du patient/N", ["prise en charge", "patient"]),
        ("zh", "机/N器/N学/N习/N改/V变/V世/N界/N。", ["机器学习", "世界"]),
    ],
)
def test_other_languages_have_their_own_order(lang, marked, expected):
    assert candidates(marked, lang).phrases == expected


@pytest.mark.parametrize(
    ("marked", "shown", "count"),
    [
        ("Solar/A panel/N. solar/A panels/N.", "Solar panel", 2),
        ("The ledger/N, a ledger/N, each ledger/N.", "ledger", 3),
        ("Cities/N and a city/N and cities/N and more cities/N", "cities", 4),
        ("Tape/N or tape/N", "tape", 2),
        ("a café/N or a cafe\u0301/N or a ca\u00adfé/N", "café", 3),
        ("a data/N-set/N or data/N sets/N", "data-set", 2),
    ],
)
def test_variants_are_one_entry_in_a_real_spelling(marked, shown, count):
    found = candidates(marked)
    assert (found.phrases, found.counts.tolist()) == ([shown], [count])


def test_only_inflections_are_variants():
    same = "box boxes,cache caches,movie movies,virus viruses,analysis analyses,mouse Mice"
    different = "organ organisation,new news,use US,universe university,loss los"
    for pairs, is_same in [(same, True), (different, False)]:
        for pair in pairs.split(","):
            assert (len({phrase_key(word, "en") for word in pair.split()}) == 1) == is_same, pair
    assert phrase_key("grünen Häusern", "de") == phrase_key("grünes Haus", "de")


@pytest.mark.parametrize("setting", ["stop_phrases", "stop_words"])
def test_a_stop_list_excludes_a_phrase_and_its_variants(setting):
    marked = "Annual/A reports/N and the annual/A report/N of the annual/A meeting/N"
    assert candidates(marked, **{setting: {"annual report"}}).phrases == ["annual meeting"]


def test_a_stop_word_stays_as_an_acronym_or_within_a_term():
    marked = "the US/N and a side/N and side/N effects/N"
    assert candidates(marked, stop_words={"us", "side"}).phrases == ["US", "side effects"]


@given(
    st.lists(st.sampled_from(["a/N ", "bs/N", "c/A ", "ding/V ", "the/D ", "-", ". ", "/", " "])),
    st.integers(1, 4),
)
def test_occurrences_are_real_stretches_that_never_overlap(parts, max_words):
    found = candidates("".join(parts), max_words=max_words)
    assert np.all(found.first[1:] >= found.end[:-1])
    assert np.all((found.end > found.first) & (found.end - found.first <= max_words))
    for phrase, first, end in zip(found.phrase, found.first, found.end, strict=True):
        written = found.text.stretch(first, end)
        assert phrase_key(written, "en") == phrase_key(found.phrases[phrase], "en")
        assert not found.text.starts_sentence[first + 1 : end].any()


@given(st.lists(st.integers(0, 30), min_size=1), st.integers(1, 20))
def test_passages_hold_every_piece_and_cut_only_long_sentences(lengths, size):
    ends = np.cumsum(lengths)
    bounds = cut_into_passages(ends, size)
    assert (bounds[0], bounds[-1]) == (0, ends[-1])
    assert all(0 <= end - start <= size for start, end in pairwise(bounds))
    for cut in set(bounds[1:]) - set(ends):
        assert lengths[np.searchsorted(ends, cut)] > size


def test_an_invisible_joiner_makes_no_other_phrase():
    assert phrase_key("wind\u200cfarm\u200d", "en") == phrase_key("windfarm", "en")
