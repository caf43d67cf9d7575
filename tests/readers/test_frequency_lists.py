import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.frequency_lists import (
    FrequencyList,
    is_frequency_list,
    read_frequency_list,
)

COUNTS = {"der": 1200, "Größe": 30, "null": 2, "2001": 1}
RANGES = {"der": 9, "Größe": 3, "null": 2, "2001": 1}
SUM = 1233


def lines(template, counts=COUNTS):
    return "".join(
        template.format(rank=rank, word=word, n=n, range=RANGES.get(word), ppm=n * 20.0) + "\n"
        for rank, (word, n) in enumerate(counts.items(), 1)
    )


SKETCH_ENGINE = '"corpus","my/news"\n"subcorpus","-"\n\n"Item","Frequency","Relative frequency"\n'
LISTS = {
    "antconc 3": (
        "#Word Types: 900\n#Word Tokens: 50000\n#Search Hits: 0\n" + lines("{rank}\t{n}\t{word}\t"),
        FrequencyList(COUNTS, 50_000),
    ),
    "antconc 3 n-grams": (
        "#Total No. of N-Gram Types: 900\n#Total No. of N-Gram Tokens: 50000\n"
        + lines("{rank}\t{n}\t{range}\t{word}"),
        FrequencyList(COUNTS, 50_000, RANGES),
    ),
    "antconc 4": (
        "Type\tPOS\tHeadword\tRank\tFreq\tRange\tNormFreq\tNormRange\n"
        + lines("{word}\t\t\t{rank}\t{n}\t{range}\t{ppm:.3f}\t0.500"),
        FrequencyList(COUNTS, 50_000, RANGES),
    ),
    "sketch engine": (SKETCH_ENGINE + lines('"{word}",{n},{ppm}'), FrequencyList(COUNTS, 50_000)),
    "decimal commas": (
        "My list\n\nWORD;COUNT;per million\nder;1.200;24.000,00\nGröße;30;600,00\n;;\n",
        FrequencyList({"der": 1200, "Größe": 30}, 50_000),
    ),
    "thousands": (
        'word,freq,per million\nder,"1,200","24,000"\nGröße,30,600\n',
        FrequencyList({"der": 1200, "Größe": 30}, 50_000),
    ),
    "percentages of a whole list": (
        "N\tWord\tFreq.\t%\n1\tder\t2000\t66.64\n2\tGröße\t1001\t33.36\n",
        FrequencyList({"der": 2000, "Größe": 1001}, 3001),
    ),
    "two columns": (lines("{word}\t{n}"), FrequencyList(COUNTS, SUM)),
    "any header": ("Vokabel;Treffer\n" + lines("{word};{n}"), FrequencyList(COUNTS, SUM)),
    "text header": ("text,count\n" + lines("{word},{n}"), FrequencyList(COUNTS, SUM)),
    "total row": (lines("{word},{n}") + f"Total,{SUM}", FrequencyList(COUNTS, SUM)),
    "spaces": (lines("{word} {n}"), FrequencyList(COUNTS, SUM)),
    "uniq -c": (lines("{n:7} {word}"), FrequencyList(COUNTS, SUM)),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", LISTS)
def test_lists(save, name, encoding):
    content, expected = LISTS[name]
    path = save("list.txt", content.replace("\n", "\r\n"), encoding)
    assert is_frequency_list(path)
    assert read_frequency_list(path) == expected


def test_workbook_and_compressed_file(save):
    rows = [["corpus", "my/news"], ["subcorpus", "-"], ["Item", "Frequency", "Relative frequency"]]
    rows += [[word, n, n * 20.0] for word, n in COUNTS.items()]
    packed = gzip.compress(LISTS["sketch engine"][0].encode())
    for path in [save("list.xlsx", {"List": rows}), save("list.csv.gz", packed)]:
        assert read_frequency_list(path) == FrequencyList(COUNTS, 50_000)


def test_phrases_add_nothing_to_the_size_and_repeated_words_add_up(save):
    path = save("list.tsv", 'the\t5\n"\t4\nred tape\t2\nThe\t1\nthe\t1\n"\t1\n')
    assert read_frequency_list(path) == FrequencyList(
        {"the": 6, '"': 5, "red tape": 2, "The": 1}, 12
    )


@given(st.lists(st.integers(1, 10**9), min_size=1, max_size=4), st.sampled_from(",.' \xa0"))
def test_any_thousands_separator(save, counts, separator):
    rows = "".join(f"w{i};{f'{n:,}'.replace(',', separator)}\n" for i, n in enumerate(counts))
    found = read_frequency_list(save("list.csv", "word;frequency\n" + rows))
    assert list(found.counts.values()) == counts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\t5\nb\tmany\nc\t1\n", "line 2: 'many' is not a whole number"),
        ("a\t0.25\nb\t0.5\n", "line 1: .*needs raw counts"),
        ("red tape\t5\ncold feet\t3\n", "does not state its corpus's size"),
        ("Just a sentence.", "not a frequency list"),
    ],
)
def test_faults_are_named(save, content, message):
    with pytest.raises(KpxError, match=message):
        read_frequency_list(save("list.txt", content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", "id,text\n17,Red tape\n4,Cold feet\n"),
        ("c.csv", "speech,likes\nWe won.,5\nThey lost again.,3\n"),
        ("c.csv", "type,count,text\nnews,5,It rained all day in the hills\n"),
        ("c.tsv", "1\tRed tape\n2\tCold feet\n3\tHot air\n"),
        ("c.txt", "Chapter 1\n\nIt rained.\n\nIt stopped.\n"),
        ("c.txt", "1 In the beginning there was a list\n2 and it was not a very long one\n"),
        ("c.txt", ""),
        ("c.jsonl", '{"text": "a", "count": 5}'),
        ("c.xlsx", b"broken"),
    ],
)
def test_corpora_are_not_lists(save, name, content):
    assert not is_frequency_list(save(name, content))


def test_a_folder_is_not_a_list(save):
    assert not is_frequency_list(save("c/list.txt", lines("{word}\t{n}")).parent)
