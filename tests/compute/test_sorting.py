from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.compute.sorting import Groups, by_key, grouped, sort_order
from kpx_spacy.corpus.counting.tallies import commonest
from kpx_spacy.corpus.tokens.hashing import hash_short_spans, hash_strings

# Large keys that differ only in the low bits, which `sort_order` first gives up.
KEYS = st.lists(st.integers(0, 5) | st.integers(2**64 - 5, 2**64 - 1) | st.integers(0, 2**64 - 1))


@given(KEYS)
def test_the_order_is_numpys_stable_one(keys):
    keys = np.array(keys, dtype=np.uint64)
    assert sort_order(keys).tolist() == np.argsort(keys, kind="stable").tolist()


@given(st.lists(KEYS, min_size=1, max_size=4), st.integers(1, 6), st.integers(1, 3))
def test_each_key_is_reduced_once_with_its_rows_in_order(squeeze, tmp_path, items, rows, threads):
    def columns(number):
        keys = np.array(items[number], dtype=np.uint64)
        return by_key({"item": np.full(len(keys), number, dtype=np.int8), "key": keys})

    def reduce(part):
        first = Groups(part["key"]).first
        return zip(part["key"][first].tolist(), np.split(part["item"], first)[1:], strict=True)

    squeeze(rows=rows, threads=threads)
    parts = grouped(columns, range(len(items)), reduce, tmp_path)
    assert [(key, own.tolist()) for part in parts for key, own in part] == [
        (key, [number for number, keys in enumerate(items) for other in keys if other == key])
        for key in sorted(set().union(*items))
    ]
    assert not list(tmp_path.iterdir())


def test_a_part_holds_about_the_rows_of_the_budget(squeeze, tmp_path):
    def skewed(seed):
        return {"key": np.sort(np.random.default_rng(seed).geometric(1e-4, 20_000))}

    squeeze(rows=10_000)
    sizes = list(grouped(skewed, range(5), lambda part: len(part["key"]), tmp_path))
    assert sum(sizes) == 100_000 and max(sizes) < 10_100


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4))), st.integers(1, 3))
def test_the_commonest_values_are_those_of_a_counter(pairs, top):
    key, value = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    rows = {"key": key, "value": value, "n": np.ones_like(key), "place": np.arange(len(key))}
    found = commonest(by_key(rows), top)
    expected = []
    for kind in sorted(set(key.tolist())):
        counts = Counter(pair for pair in pairs if pair[0] == kind)
        expected += [[kind, n, pairs.index(p), len(counts)] for p, n in counts.most_common(top)]
    assert np.transpose(list(found.values())).tolist() == expected


@given(st.text("abc", max_size=12))
def test_short_spans_share_a_key_only_if_they_are_alike(text):
    starts, ends = np.triu_indices(len(text) + 1)
    keys = hash_short_spans(hash_strings(list(text)), starts, ends).tolist()
    spans = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    assert len(set(keys)) == len(set(spans)) == len(set(zip(keys, spans, strict=True)))
