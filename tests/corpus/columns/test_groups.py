import re

import pytest
from scipy.stats import poisson

from kpx_spacy import Document, KpxError, Results
from kpx_spacy.corpus.results import by_group
from tests.corpus.texts import SPEECHES

GROUPS = [
    ("Party", None, lambda text: text.meta["party"]),
    ("year", None, lambda text: text.meta["date"][:4]),
    ("date", None, lambda text: text.meta["date"][:4]),
    ("date", "month", lambda text: text.meta["date"][:7]),
    ("year", "decade", lambda text: text.meta["date"][:3] + "0s"),
    ("id", None, lambda text: text.id),
]


@pytest.mark.parametrize(("field", "period", "group_of"), GROUPS)
def test_a_table_agrees_with_counting_in_the_texts(speeches, monkeypatch, field, period, group_of):
    monkeypatch.setattr(by_group, "_CELLS_AT_ONCE", 150)
    table = speeches.table_by(field, period=period, top=25)
    assert len(table) == 25 * len(set(map(group_of, SPEECHES)))
    for row in table.itertuples():
        texts = [text.content for text in SPEECHES if group_of(text) == row.group]
        counts = [len(re.findall(rf"(?i)\b(?={row.phrase}\b)", text)) for text in texts]
        n_words = sum(len(text.split()) for text in texts)
        assert (row.frequency, row.documents) == (sum(counts), sum(map(bool, counts)))
        assert (row.words, row.per_million) == pytest.approx((n_words, 1e6 * sum(counts) / n_words))
    # At each end of the interval, what was seen has a chance of 2.5%.
    seen, (low, high) = (
        table["frequency"],
        (table[f"per_million_{end}"] * table["words"] / 1e6 for end in ("low", "high")),
    )
    assert poisson.cdf(seen, high) == pytest.approx(0.025)
    assert poisson.sf(seen - 1, low)[seen > 0] == pytest.approx(0.025)
    assert not low[seen == 0].any()


def test_each_rows_groups_add_up_to_the_list(speeches):
    sums = speeches.table_by("year").groupby("rank")[["frequency", "documents"]].sum()
    assert sums.to_numpy().tolist() == speeches.phrases[list(sums)].to_numpy().tolist()


def test_rows_are_chosen_by_rank_or_by_phrase_and_queries_count_too(speeches):
    by_rank = speeches.table_by("party", ranks=[7, 2])
    assert by_rank["rank"].tolist() == [7, 7, 2, 2]
    assert speeches.table_by("party", phrases=list(by_rank["phrase"])).equals(by_rank)
    table = speeches.table_by("party", phrases="s*")
    lines = [len(speeches.kwic("s*", where=f"party={party}")) for party in table["group"]]
    assert table["frequency"].tolist() == lines and table["rank"].isna().all()


@pytest.fixture(scope="module")
def notes(counts_only):
    metas = [
        {"Published": "3.1.2021", "term": "T10", "size": "10", "party": "Green"},
        {"Published": "2021-1-3", "term": "T9", "size": "9.5", "party": "green "},
        {"Published": "01/03/2019", "term": "t2", "size": "-1", "party": "Red"},
        {"Published": "2020-06-20T10:00:00Z", "term": "T9", "size": "1999"},
        {"Published": "some day", "term": "T9", "size": "1999"},
    ]
    return counts_only([Document(f"n{n}", f"Red tape {n}", meta) for n, meta in enumerate(metas)])


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("year", {"2019": 1, "2020": 1, "2021": 2, "(none)": 1}),
        ("term", {"t2": 1, "T9": 3, "T10": 1}),
        ("size", {"-1": 1, "9.5": 1, "10": 1, "1999": 2}),
        ("party", {"Green": 2, "Red": 1, "(none)": 2}),
    ],
)
def test_values_as_people_write_them_make_groups_in_order(notes, caplog, field, expected):
    table = Results(notes.out).table_by(field, phrases="red tape")
    assert list(zip(table["group"], table["frequency"], strict=True)) == list(expected.items())
    assert ("'some day'" in caplog.text) == (field == "year")


@pytest.mark.parametrize(
    ("field", "options", "message"),
    [
        ("genre", {}, "The fields are: Published, party, size, term, year, id"),
        ("party", {"period": "month"}, "No party gives a month"),
        ("year", {"period": "week"}, "decade, year"),
        ("year", {"list_name": "patterns"}, "made no patterns"),
        ("year", {"ranks": [999]}, "rank must be from 1"),
        ("year", {"phrases": ["red"], "top": 3}, "either"),
    ],
)
def test_a_bad_table_names_its_cause(notes, field, options, message):
    with pytest.raises(KpxError, match=message):
        notes.table_by(field, **options)
