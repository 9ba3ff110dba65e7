"""Members that fail, and calls that are wrong."""

import pickle

import numpy as np
import pytest
from libraries import DTYPES, each_library
from problems import BY_NAME, PROBLEMS, assert_close
from tephra import linalg

library_fixture = each_library()
CAN_FAIL = [p for p in PROBLEMS if not p.name.endswith(("det", "unit_diagonal=True"))]
DTYPE = DTYPES[-1]


def spoil(matrix):
    """A column of zeros: in a band too, where a column stays one."""
    matrix[..., :, 2] = 0


@pytest.mark.parametrize("problem", CAN_FAIL, ids=repr)
@pytest.mark.parametrize("n", [4, 45, 140])
def test_the_first_bad_member_is_named_or_all_get_nan(library, problem, n):
    sound = problem.inputs(np.random.default_rng(n), (3, 4), n, DTYPE)
    inputs = [x.copy() for x in sound]
    bad = np.zeros((3, 4), bool)
    for index in [(1, 2), (2, 0)]:
        spoil(inputs[0][index])
        bad[index] = True
    given = [library.put(x) for x in inputs]

    cause = "not positive definite" if problem.name.startswith("cholesky") else "singular"
    with pytest.raises(np.linalg.LinAlgError, match=rf"matrix \[1, 2\] is {cause}") as raised:
        problem.call(*given)
    assert (raised.value.index, raised.value.info) == ((1, 2), 3)

    found = library.get(problem.call(*given, check=False)[0])
    assert np.isnan(found[bad]).all()
    assert_close(found[~bad], problem.expected(*sound)[0][~bad], DTYPE, n)


@pytest.mark.parametrize("problem", CAN_FAIL, ids=repr)
def test_likewise_in_a_list(library, problem):
    rng = np.random.default_rng(0)
    members = [problem.inputs(rng, (), n, DTYPE) for n in (4, 6, 40, 6)]
    spoil(members[3][0])
    lists = [[library.put(x) for x in each] for each in zip(*members, strict=True)]
    with pytest.raises(np.linalg.LinAlgError, match=r"matrix \[3\]"):
        problem.call(*lists)
    found = [library.get(x) for x in problem.call(*lists, check=False)[0]]
    assert [np.isnan(x).mean() for x in found] == [0, 0, 0, 1]


def test_a_singular_matrix_that_a_batch_shares(library):
    a, b = library.put(np.ones((3, 3), DTYPE)), library.put(np.ones((5, 3, 2), DTYPE))
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        linalg.solve(a, b)
    assert np.isnan(library.get(linalg.solve(a, b, check=False))).all()
    with pytest.raises(np.linalg.LinAlgError, match="inv: the matrix is singular") as raised:
        linalg.inv(a)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (str(copy), copy.index, copy.info) == (str(raised.value), (), 2)


@pytest.mark.parametrize("pivot", [-1, 0, 4, 2**31 - 1, 2**32 + 1])
@pytest.mark.parametrize("listed", [False, True])
def test_a_bad_pivot_spoils_only_its_own_member_and_call(library, pivot, listed):
    lu, pivots, b = BY_NAME["lu_solve-trans=0"].inputs(np.random.default_rng(0), (3,), 4, DTYPE)
    pivots = pivots.astype(np.int64)
    pivots[2, 1] = pivot
    lu, pivots, b = ([*map(library.put, x)] if listed else library.put(x) for x in (lu, pivots, b))
    found = linalg.lu_solve((lu, pivots), b, check=False)
    assert [np.isnan(library.get(x)).mean() for x in found] == [0, 0, 1]
    linalg.lu_solve((lu[:2], pivots[:2]), b[:2])
    with pytest.raises(ValueError, match=r"matrix \[2\] has a bad pivot: piv\[1\]"):
        linalg.lu_solve((lu, pivots), b)


def test_wrong_shapes(library):
    def ones(*shape):
        return library.put(np.ones(shape, DTYPE))

    pivots = library.put(np.zeros(2, np.int32))
    for message, call in {
        "two axes or more": lambda: linalg.inv(ones(3)),
        r"square, but the shape is \(5, 3, 4\)": lambda: linalg.det(ones(5, 3, 4)),
        r"\(\.\.\., 3, k\), but have 5 rows": lambda: linalg.solve(ones(5, 3, 3), ones(5, 3)),
        r"shape \(3,\) or": lambda: linalg.solve(ones(3, 3), ones(4)),
        r"\(5,\) and \(4,\) do not broadcast": lambda: linalg.solve(ones(5, 3, 3), ones(4, 3, 1)),
        "pivots must have the shape": lambda: linalg.lu_solve((ones(3, 3), pivots), ones(3)),
        "the 4 rows of the band": lambda: linalg.solve_banded((1, 1), ones(4, 9), ones(9)),
        "0 or more": lambda: linalg.solve_banded((-1, 2), ones(2, 9), ones(9)),
        "trans must be": lambda: linalg.solve_triangular(ones(3, 3), ones(3), "X"),
        "item 1 of the list.*square": lambda: linalg.inv([ones(2, 2), ones(2, 3)]),
        "item 0 of the list.*single": lambda: linalg.inv([ones(4, 2, 2)]),
        "a list of 2 matrices": lambda: linalg.solve([ones(2, 2)] * 2, [ones(2)]),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.parametrize("dtype", ["float16", "int32", "bool"])
def test_wrong_dtypes(library, dtype):
    with pytest.raises(TypeError, match=f"dtype must be one of float32.*not.*{dtype}"):
        linalg.inv(library.put(np.ones((2, 2), dtype)))


def test_wrong_kinds(library):
    a = library.put(np.eye(2, dtype=DTYPE))
    with pytest.raises(TypeError, match="pivots must be integers"):
        linalg.lu_solve((a, a[0]), a)
    with pytest.raises(TypeError, match=r"not a builtins\.str"):
        linalg.solve(a, "b")
    if type(library).__name__ in ("PyTorch", "CuPy"):
        with pytest.raises(TypeError, match=r"not a numpy\.ndarray"):
            linalg.solve(np.eye(2, dtype=DTYPE), a)
