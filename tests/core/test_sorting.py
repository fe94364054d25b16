import numpy as np
import pytest

from kgalign.packed import run_starts
from kgalign.sorting import maxima, offsets, ranges, sorted_order, sums


def test_rows_sort_as_numpy_sorts_them():
    first, second = np.random.default_rng(0).integers(9, size=(2, 500), dtype=np.int32)
    order = sorted_order(first, second)
    assert (order == np.lexsort((second, first))).all()
    assert (offsets(first, 10) == first[order].searchsorted(np.arange(11))).all()
    expected = np.unique((first * 9 + second)[order], return_index=True)[1]
    assert (run_starts(first[order], second[order]) == expected).all()


def test_ranges_are_laid_end_to_end():
    run, number = ranges(np.array([5, 0, 2]), np.array([2, 0, 3]))
    assert (run.tolist(), number.tolist()) == ([0, 0, 2, 2, 2], [5, 6, 2, 3, 4])


def test_sums_and_maxima_agree_with_numpy():
    random = np.random.default_rng(0)
    keys, values = random.integers(9, size=500), random.normal(size=500).astype(np.float32)
    assert sums(keys, values, 10) == pytest.approx(np.bincount(keys, values, 10), abs=1e-5)
    assert maxima(keys, values, 10, -9).tolist() == [
        values[keys == key].max(initial=-9) for key in range(10)
    ]
