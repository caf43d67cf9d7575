import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.selection import Selection, field_value
from kpx_spacy.text.documents import Document

META = {
    "a": {"Party": "Grüne", "year": "999", "date": "2001-01-01", "folder": "news"},
    "b": {"Party": "Labour", "year": "2001.0", "date": "2009-12-31T23:00", "folder": "news/uk"},
    "c": {"Party": "Left, New", "year": "2009", "date": "1.2.2010", "folder": "newsletters"},
    "d": {"year": "n/a", "tags": "x|y"},
}
DOCUMENTS = [Document(name, "", meta) for name, meta in META.items()]


def chosen(*conditions, documents=DOCUMENTS):
    return "".join(document.id for document in Selection.parse(conditions).select(documents))


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ([], "abcd"),
        (["party=labour"], "b"),
        (["PARTY = Gru\u0308ne, Labour"], "ab"),
        (["party=Left, New"], "c"),
        (["party!=Labour,Grüne"], "cd"),
        (["year=2001"], "b"),
        (["year=2001..2009"], "bc"),
        (["year=..1000,2005.."], "ac"),
        (["year<2001"], "a"),
        (["year>=2001", "party!=Labour"], "c"),
        (["date=2001..2009"], "ab"),
        (["date<=2009-12-31"], "ab"),
        (["date>2009"], "c"),
        (["date=2010-02"], "c"),
        (["folder=news"], "ab"),
        (["folder=.\\news\\uk\\"], "b"),
        (["tags=y"], "d"),
        (["id=a,d"], "ad"),
    ],
)
def test_conditions(conditions, expected):
    assert chosen(*conditions) == expected


@given(st.tuples(*[st.dates(datetime.date(1000, 1, 1))] * 3))
def test_date_ranges_agree_with_python(dates):
    date, first, last = dates
    document = Document("a", "", {"date": str(date)})
    assert Selection.parse(f"date={first}..{last}").matches(document) == (first <= date <= last)


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        (["party"], "Cannot read the condition 'party'"),
        (["party="], "Cannot read the condition"),
        (["year>soon"], "needs a number"),
        (["partei!=A"], "a field 'partei'. The fields are: Party, date, folder, id, tags"),
        (["party=Tory", "year>5"], r"Values of party: Grüne, Labour, Left, New\.$"),
        (["party=Labour", "year=999"], "party=Labour and year=999. Values of party.*of year"),
    ],
)
def test_mistakes_are_explained(conditions, message):
    with pytest.raises(KpxError, match=message):
        chosen(*conditions)


def test_field_value():
    assert [field_value(DOCUMENTS[1], name) for name in ("party", "ID", "x")] == [
        "Labour",
        "b",
        None,
    ]


def dated(*dates):
    return [Document(name, "", {"date": date}) for name, date in zip("abc", dates, strict=False)]


@pytest.mark.parametrize(
    "date",
    [
        *(
            "2020-5-14",
            "2020/05/14 18:02",
            "20200514",
            "2020年5月14日",
            "2020-05-14T18:02:11+02:00",
        ),
        *("14.5.2020", "14/05/2020", "5/14/2020 6:02 PM", "14-May-2020", "14. Mai 2020"),
        *("1589479331", "1589479331000"),
        *("May 14th, 2020", "Thu May 14 18:02:11 +0000 2020", "Thu, 14 May 2020 18:02:11 GMT"),
    ],
)
def test_a_date_in_any_notation(date):
    documents = dated(date, "2019-05-14")
    for condition in ["=2020", "=2020-5", "=5/2020", "=May 14, 2020", ">2020-5-9", "!=2019"]:
        assert chosen(f"date{condition}", documents=documents) == "a"


def test_dates_supply_a_year():
    assert chosen("year=2020", documents=dated("14.5.2020", "2019-05-14", "04/05/2020")) == "ac"
    with pytest.raises(KpxError, match="4/5/20"):
        chosen("year=2020", documents=dated("4/5/20"))


def test_a_date_with_two_readings_is_tested_where_they_agree():
    documents = dated("04/05/2020", "05/04/2020", "2019-12-01")
    assert chosen("date=2020", documents=documents) == "ab"
    assert chosen("date!=2020", documents=documents) == "c"
    assert chosen("date<2020-03", documents=documents) == "c"
    assert chosen("date=04/05/2020", documents=documents) == "a"


@pytest.mark.parametrize("condition", ["date=2020-04", "date!=2020-04", "date>=2020-05"])
@pytest.mark.parametrize("date", ["04/05/2020", "4/5/20", "43955", "spring 2020"])
def test_an_unclear_date_is_not_guessed(condition, date):
    with pytest.raises(KpxError, match=f"whose date is '{date}'"):
        chosen(condition, documents=dated(date))
