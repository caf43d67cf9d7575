"""Phrases and patterns beside a background."""

import math
import re

import pytest

from kpx_spacy import Document, KpxError, export, read_tsv
from tests.corpus.lists.test_patterns import framed
from tests.corpus.texts import varied

ADA = varied("red tape", times=14) + varied("cold feet") + framed("neither {} nor", 12)
ADA += varied("high tide", times=1)
BO = varied("red tape", times=2, seed=1) + varied("cold feet", times=9, seed=2)
BO += varied("high tide", "thin ice", times=15, seed=3)
BO += framed("neither {} nor", 3) + framed("aged about {} years", 14)
CORPUS = [
    Document(f"{name}{n}", text, {"speaker": name})
    for name, texts in (("Ada", ADA), ("Bo", BO))
    for n, text in enumerate(texts)
]
SETTINGS = {"where": "speaker=Ada", "lists": "phrases,keyphrases,patterns", "min_count": 5}


def n_words(texts):
    return sum(len(text.split()) for text in texts)


def count(phrase, texts):
    pattern = re.compile(r"\b" + phrase.removesuffix(" _").replace("_", r"\w+( \w+)?") + r"\b")
    return sum(len(pattern.findall(text)) for text in texts)


def g2(f1, n1, f2, n2):
    share = (f1 + f2) / (n1 + n2)
    cells = [(f1, n1 * share), (f2, n2 * share)]
    cells += [(n1 - f1, n1 * (1 - share)), (n2 - f2, n2 * (1 - share))]
    size = 2 * sum(seen * math.log(seen / expected) for seen, expected in cells if seen)
    return math.copysign(size, f1 / n1 - f2 / n2)


@pytest.mark.parametrize("rank_by", ["score", "llr"])
@pytest.mark.parametrize("sharded", [False, True])
def test_every_list_has_counts_that_a_plain_count_gives(rank, request, rank_by, sharded):
    if sharded:
        request.getfixturevalue("small_shards")
    results = rank(CORPUS, rank_by=rank_by, max_contexts=1, **SETTINGS)
    for name in ("phrases", "patterns"):
        table = results.table(name)
        assert {"red tape", "neither _ nor _"} & set(table["phrase"])
        for row in table.itertuples():
            counts = count(row.phrase, ADA), n_words(ADA), count(row.phrase, BO), n_words(BO)
            if name == "phrases" or row.phrase in ("neither _ nor _", "aged about _ years"):
                assert (row.f1, row.N1, row.f2, row.N2) == counts, row.phrase
                assert pytest.approx(g2(*counts)) == row.G2
            for background, n in ((False, row.f1), (True, row.f2)):
                lines = results.kwic(
                    row.phrase, list_name=name, rank=row.rank, background=background
                )
                assert len(lines) == n


def test_one_call_shows_what_a_speaker_overuses_and_underuses(rank, tmp_path):
    results = rank(CORPUS, rank_by="llr", max_contexts=1, **SETTINGS)
    phrases = read_tsv(results.out / "phrases.tsv").set_index("phrase")
    assert phrases.index[0] == "red tape" and phrases.index[-1] == "thin ice"
    assert phrases.loc["high tide", ["frequency", "documents", "f2"]].tolist() == [1, 1, 15]
    assert phrases["list_score"].notna()["red tape"]
    assert results.patterns.set_index("phrase").loc["aged about _ years", "G2"] < -10
    for table in results.tables().values():
        assert table["score"].equals(table["G2"]) and table["G2"].is_monotonic_decreasing
    export(results, tmp_path / "lists.xlsx")
    export(results, tmp_path / "patterns.jsonl")


def test_a_frequency_list_gives_the_counts_that_it_has(rank, tmp_path):
    (listed := tmp_path / "list.tsv").write_text("red tape\t3\nboat\t900\nrain\t100\n")
    results = rank(ADA, background=listed, lists="phrases,patterns", phraseness="log-dice")
    assert results.phrases.set_index("phrase").loc["red tape", "f2"] == 3
    assert results.patterns["f2"].isna().all() and results.patterns["f1"].all()


def test_ranking_by_keyness_needs_a_background(rank):
    with pytest.raises(KpxError, match="--rank-by llr needs"):
        rank(ADA, rank_by="llr")
