import numpy as np

from kgalign.sorting import offsets, ranges, run_starts, sorted_order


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
