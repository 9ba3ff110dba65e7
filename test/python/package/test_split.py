"""Cholesky with split floats."""

import functools

import numpy as np
import pytest
from libraries import DOUBLES, DTYPES, each_library
from problems import assert_close, definite, triangle
from tephra import linalg

library_fixture = each_library()
SINGLES = [dtype for dtype in DTYPES if dtype not in DOUBLES]


@functools.cache
def large_problem(device, dtype):
    """A matrix that the default tables split, and its lower factor."""
    a = definite(np.random.default_rng(0), (), 2100 if device == "cpu" else 4200, dtype)
    return a, np.linalg.cholesky(a.astype(np.result_type(dtype, float)))


@pytest.mark.parametrize("dtype", SINGLES, ids=str)
@pytest.mark.parametrize("upper", [False, True])
def test_a_large_matrix_is_split_and_as_accurate(library, dtype, upper):
    a, lower = large_problem(library.device, dtype)
    expected = lower.conj().T if upper else lower
    given = library.put(triangle(a, not upper))
    plain, split = (library.get(linalg.cholesky(given, upper=upper, split=x)) for x in (0, 1))
    assert split.dtype == dtype and (split != plain).any()
    assert np.linalg.norm(split - expected) <= 2 * np.linalg.norm(plain - expected)


@pytest.mark.parametrize("dtype", SINGLES[:1], ids=str)
def test_a_list_is_split_too_and_its_bad_member_is_named(library, dtype):
    a, _ = large_problem(library.device, dtype)
    bad = a.copy()
    bad[2000, 2000] = -1
    given = [library.put(x) for x in (a, bad)]
    with pytest.raises(linalg.MemberError) as raised:
        linalg.cholesky(given, split=True)
    assert (raised.value.index, raised.value.info) == ((1,), 2001)

    factor, failed = map(library.get, linalg.cholesky(given, split=True, check=False))
    np.testing.assert_array_equal(factor, library.get(linalg.cholesky(given[0], split=True)))
    assert np.isnan(failed).all()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_small_matrices_get_the_plain_factors(library, dtype):
    a = definite(np.random.default_rng(0), (3,), 40, dtype)
    split = library.get(linalg.cholesky(library.put(a), split=True))
    assert_close(split, np.linalg.cholesky(a), dtype, 40)
    np.testing.assert_array_equal(split, library.get(linalg.cholesky(library.put(a))))
