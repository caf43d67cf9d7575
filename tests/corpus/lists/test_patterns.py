import math
import random

import pytest
import spacy

from kpx_spacy import KpxError
from tests.corpus.texts import FILLER, varied
from tests.oracle import Oracle


def framed(template, times=8):
    rng = random.Random(template)
    fillers = (" ".join(rng.sample(FILLER, 1 + number % 2)) for number in range(times))
    return [varied(template.format(f), times=1, seed=rng.random())[0] for f in fillers]


@pytest.fixture
def patterns(rank):
    def run(corpus, **settings):
        return rank(corpus, **{"lists": ["patterns"], "min_count": 5} | settings)

    return run


def test_frames_are_pooled_over_fillers_and_completed(patterns):
    results = patterns(framed("not only {} but also") + framed("aged about {} years", 7))
    table = results.patterns.set_index("phrase")
    assert table["frequency"].to_dict() == {"not only _ but also _": 8, "aged about _ years": 7}
    assert len(results.kwic("aged about _ years")) == 7


def test_fillers_and_their_variety(patterns):
    ages = ["91", "84", "91", "77", "60", "91"]
    texts = [varied(f"aged {age} years", times=1, seed=n)[0] for n, age in enumerate(ages)]
    row = patterns(texts).patterns.iloc[0]
    assert row[["phrase", "variety"]].tolist() == ["aged _ years", 4]
    assert row["fillers"] == "91 (3) | 84 (1) | 77 (1) | 60 (1)"


def test_fillers_ignore_case_and_agree_with_the_lines(patterns):
    fillers = ["Ten", "ten", "TEN", "ten", "six", "two", "nine", "four", "five", "few"]
    texts = [varied(f"aged {age} years", times=1, seed=n)[0] for n, age in enumerate(fillers)]
    results = patterns([*texts, texts[4]])
    row = results.patterns.set_index("phrase").loc["aged _ years"]
    lines = results.kwic("aged _ years")["match"].str.split().str[1].str.lower().value_counts()
    assert row["distinct"] < row["frequency"] and row["variety"] == len(lines) == 7
    assert row["fillers"] == " | ".join(f"{filler} ({n})" for filler, n in lines.items())


def test_a_fixed_phrase_is_no_pattern(patterns):
    with pytest.raises(KpxError, match="No frame with an open slot"):
        patterns(varied("cats chase dogs"))


def test_a_slot_holds_commas_but_no_other_punctuation(patterns):
    assert len(patterns(framed("neither {}, nor")).patterns) == 1
    with pytest.raises(KpxError):
        patterns(framed("neither {}; nor"))


def test_shards_do_not_change_the_patterns(patterns, request):
    texts = framed("neither {} nor", 30)
    whole = patterns(texts).patterns
    request.getfixturevalue("small_shards")
    sharded = patterns(texts).patterns
    assert sharded[["phrase", "frequency", "fillers"]].equals(
        whole[["phrase", "frequency", "fillers"]]
    )
    assert sharded["last_cond"].tolist() == pytest.approx(whole["last_cond"].tolist(), abs=1e-4)


def test_the_model_sees_the_filler_while_the_parts_are_masked(patterns, tiny_model):
    texts = framed("aged about {} years")
    row = patterns(texts, max_contexts="all").patterns.iloc[0]
    cond, prior = [], []
    for doc in spacy.blank("en").pipe(texts):
        words, oracle = [token.text for token in doc], Oracle(tiny_model(), doc)
        aged, years = words.index("aged"), words.index("years")
        cond.append(oracle.p(years, [years]))
        prior.append(oracle.p(years, [aged, aged + 1, years]))
    expected = [math.log2(sum(values) / len(values)) for values in (cond, prior)]
    assert row[["last_cond", "last_prior"]].tolist() == pytest.approx(expected, abs=1e-3)


def test_split_words_can_be_left_out_of_the_fixed_parts(patterns):
    texts = framed("red {} tape") + framed("quizzically {} jinxed")
    both = {"red _ tape", "quizzically _ jinxed"}
    assert both <= set(patterns(texts).patterns["phrase"])
    assert both & set(patterns(texts, split_words=False).patterns["phrase"]) == {"red _ tape"}


def test_an_article_may_touch_the_slot_but_is_no_part_alone(patterns):
    phrases = set(patterns(framed("in a {} tone") + framed("the {} of")).patterns["phrase"])
    assert "in a _ tone" in phrases and "the _ of _" not in phrases


def test_the_list_goes_on_below_the_frames_that_the_model_saw(patterns, monkeypatch):
    monkeypatch.setattr("kpx_spacy.corpus.lists.patterns.ranking._SCORED_ROWS", 1)
    table = patterns(framed("neither {} nor", 12) + framed("aged about {} years")).patterns
    assert len(table) > 1 and (table["score"] > 0).all()
    assert table["contexts"].tolist() == [3] + [0] * (len(table) - 1)


def test_a_frame_that_opens_with_a_conjunction_sinks(patterns):
    texts = framed("and {} eyes") + framed("with {} ears")
    shape = patterns(texts, phraseness="log-dice").patterns.set_index("phrase")["shape"]
    assert shape["and _ eyes"] < shape["with _ ears"] / 2


def test_a_frame_that_is_the_tail_of_a_noun_phrase_sinks(patterns):
    texts = framed("de {} urbano") + framed("con {} rural")
    shape = patterns(texts, lang="es", phraseness="log-dice").patterns.set_index("phrase")["shape"]
    assert shape["de _ urbano"] < shape["con _ rural"] / 2
