import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial import distance

from kpx_spacy.measures.dispersion import Dispersion

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:kpx_spacy")


def measures(spread):
    return np.array(
        [spread.juilland_d(), spread.carroll_d2(), spread.gries_dp(), spread.kl_divergence()]
    )


def test_gries_worked_example():
    spread = Dispersion([0] * 5, range(5), [1, 2, 3, 4, 5], [9, 10, 10, 10, 11])
    assert spread.range().tolist() == [5]
    assert measures(spread)[:, 0] == pytest.approx([0.785, 0.938, 0.18, 0.137], abs=5e-4)


@given(seed=st.integers(0, 1000), n_parts=st.integers(2, 12))
def test_sparse_formulas_match_scipy_on_the_dense_table(seed, n_parts):
    random = np.random.default_rng(seed)
    table = random.poisson(0.7, (6, n_parts))
    table[:, 0] += table.sum(axis=1) == 0
    sizes = random.integers(50, 500, n_parts)
    items, parts = np.indices(table.shape).reshape(2, -1)[:, random.permutation(table.size)]
    spread = Dispersion(items, parts, table[items, parts], sizes)
    expected = [
        1 - stats.variation(table / sizes, axis=1) / np.sqrt(n_parts - 1),
        stats.entropy(table / sizes, axis=1, base=n_parts),
        [distance.cityblock(row / row.sum(), sizes / sizes.sum()) / 2 for row in table],
        stats.entropy(table, sizes[None], axis=1, base=2),
    ]
    assert measures(spread) == pytest.approx(np.array(expected), abs=1e-7)
    assert spread.range().tolist() == (table > 0).sum(axis=1).tolist()


def test_repeated_entries_add_up_and_empty_parts_do_not_count():
    split = Dispersion([0, 0, 0], [0, 2, 0], [1, 4, 2], [10, 0, 30])
    assert measures(split) == pytest.approx(measures(Dispersion([0, 0], [0, 1], [3, 4], [10, 30])))
    assert split.range().tolist() == [2]


def test_one_part_and_absent_items_give_nan():
    assert np.isnan(measures(Dispersion([0, 1], [0, 0], [3, 1], [10]))).all()
    spread = Dispersion([1], [0], [3], [10, 10], n_items=3)
    assert np.isnan(measures(spread)).all(axis=0).tolist() == [True, False, True]
    assert spread.range().tolist() == [0, 1, 0]


def test_no_items():
    assert measures(Dispersion([], [], [], [10, 10])).shape == (4, 0)


def test_a_table_too_large_to_hold_densely():
    items = np.arange(500_000)
    spread = Dispersion(items, items % 100_000, np.ones(len(items)), np.full(100_000, 20))
    assert np.allclose(spread.kl_divergence(), np.log2(100_000))
