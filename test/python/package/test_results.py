"""Every function agrees with NumPy or SciPy, for each library's arrays."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from libraries import DTYPES, each_library, needs_double
from problems import BY_NAME, PROBLEMS, assert_close
from tephra import linalg

library_fixture = each_library()
each_problem = pytest.mark.parametrize("problem", PROBLEMS, ids=repr)


def restrided(array, rng):
    """The same values, with the axes in any order in memory, some reversed and some with gaps."""
    if rng.random() < 0.3:
        return array
    order = rng.permutation(array.ndim)
    steps = rng.choice([1, 1, 1, 2, -1], array.ndim)
    room = np.zeros([array.shape[axis] * abs(steps[axis]) for axis in order], array.dtype)
    view = room.transpose(order.argsort())[tuple(slice(None, None, step) for step in steps)]
    view[...] = array
    return view


def check(library, problem, inputs, n, **options):
    given = [library.put(x) for x in inputs]
    results = problem.call(*given, **options)
    for found, expected in zip(results, problem.expected(*inputs), strict=True):
        assert_close(library.get(found), expected, inputs[0].dtype, n)
    for after, before in zip(given, inputs, strict=True):
        np.testing.assert_array_equal(library.get(after), before)


@st.composite
def batch_pairs(draw):
    """Two shapes that broadcast."""
    whole = draw(st.lists(st.integers(1, 4), max_size=3))

    def part():
        sizes = [size if draw(st.integers(0, 3)) < 3 else 1 for size in whole]
        return tuple(sizes[draw(st.sampled_from([0, 0, 0, 1, 3])) :])

    return part(), part()


@each_problem
def test_any_shapes_strides_and_dtypes(library, problem):
    @settings(max_examples=library.examples, derandomize=True, database=None, deadline=None)
    @given(
        batches=batch_pairs(),
        n=st.sampled_from([2, 1, 3, 4, 7, 16, 31, 32, 33, 50, 70]),
        sides=st.sampled_from([(1,), (), (2,), (9,), (40,)]),
        dtype=st.sampled_from(DTYPES),
        checks=st.booleans(),
        seed=st.integers(0, 999),
    )
    def holds(batches, n, sides, dtype, checks, seed):
        rng = np.random.default_rng(seed)
        inputs = problem.inputs(rng, batches[0], n, dtype, sides, batches[1] if sides else ())
        check(library, problem, [restrided(x, rng) for x in inputs], n, check=checks)

    holds()


@each_problem
@pytest.mark.parametrize(("count", "n"), [(700, 5), (2, 130), (1, 530)])
def test_long_batches_and_large_matrices(library, problem, count, n):
    dtype = DTYPES[(PROBLEMS.index(problem) + n) % len(DTYPES)]
    inputs = problem.inputs(np.random.default_rng(n), (count,), n, dtype, (n // 3,))
    check(library, problem, inputs, n)


@each_problem
def test_rows_that_start_at_multiples_of_16_bytes(library, problem):
    """A GPU moves such floats four at a time, in a batch that is long enough to fill it."""
    few = problem.inputs(np.random.default_rng(0), (2,), 300, DTYPES[0], (44,))
    copies = 1 if library.device == "cpu" else 150
    results = problem.call(*(library.put(np.concatenate([x] * copies)) for x in few))
    for found, expected in zip(results, problem.expected(*few), strict=True):
        assert_close(library.get(found[-2:]), expected, DTYPES[0], 300)


@each_problem
def test_each_member_of_a_vast_batch_gets_its_own_answer(library, problem):
    """The operands repeat along axes that no one stride covers."""
    few = problem.inputs(np.random.default_rng(0), (7,), 3, DTYPES[0], (1,))
    many = [np.broadcast_to(x, (50_001, *x.shape)) for x in few]
    for found, expected in zip(
        problem.call(*map(library.put, many)), problem.expected(*few), strict=True
    ):
        assert_close(
            library.get(found), np.broadcast_to(expected, (50_001, *expected.shape)), DTYPES[0], 3
        )


@each_problem
@pytest.mark.parametrize(
    ("batch", "n", "k"), [((0,), 3, 2), ((2, 0), 3, 2), ((2,), 0, 2), ((2,), 3, 0)]
)
def test_nothing_to_do(library, problem, batch, n, k):
    inputs = problem.inputs(np.random.default_rng(0), batch, n, DTYPES[-1], (k,))
    results = [library.get(x) for x in problem.call(*map(library.put, inputs))]
    if problem.name.endswith("det"):
        assert results[0].shape == batch
        assert n > 0 or [x.tolist() for x in results] == [[1, 1], [0, 0]][: len(results)]
    else:
        assert results[0].shape == inputs[-1].shape and results[0].dtype == DTYPES[-1]


@needs_double
def test_answers_worked_by_hand(library):
    def put(rows):
        return library.put(np.array(rows, float))

    lu, pivots = map(library.get, linalg.lu_factor(put([[1, 2], [2, 2]])))
    assert (lu.tolist(), pivots.tolist()) == ([[2, 2], [0.5, 1]], [1, 1])
    factor = linalg.cholesky(put(np.minimum.outer(range(1, 41), range(1, 41))))
    assert (library.get(factor) == np.tri(40)).all()
    x = linalg.solve_banded((1, 1), put([[0, 1, 1, 1], [0] * 4, [1, 1, 1, 0]]), put([2, 4, 6, 3]))
    assert library.get(x).tolist() == [1, 2, 3, 4]
    result = linalg.slogdet(put([np.ones((2, 2)), [[0, 1], [1, 0]]]))
    assert library.get(result.sign).tolist() == [0, -1]
    assert library.get(result.logabsdet).tolist() == [-np.inf, 0]
    assert library.get(linalg.det(put(np.ones((3, 3))))).tolist() == 0


@pytest.mark.skipif(len(DTYPES) < 4, reason="needs every precision")
def test_dtypes_are_promoted(library):
    a, b = BY_NAME["solve"].inputs(np.random.default_rng(0), (2,), 4, np.complex64)
    x = library.get(linalg.solve(library.put(a), library.put(b.real.astype(float))))
    assert_close(x, np.linalg.solve(a.astype(complex), b.real), np.dtype(complex), 4)


@each_problem
def test_a_list_of_many_sizes(library, problem):
    rng = np.random.default_rng(1)
    orders = [3, 40, 1, 3, 70, 3] + [5, 8, 33] * (library.examples // 20 * 15)
    dtype = DTYPES[PROBLEMS.index(problem) % len(DTYPES)]
    sides = [[(2,), (), (11,)][number % 3] for number in range(len(orders))]
    members = [problem.inputs(rng, (), n, dtype, k) for n, k in zip(orders, sides, strict=True)]
    lists = [[library.put(restrided(x, rng)) for x in each] for each in zip(*members, strict=True)]
    results = problem.call(*lists)
    assert all(isinstance(x, list) != problem.name.endswith("det") for x in results)
    for number, inputs in enumerate(members):
        for found, expected in zip(results, problem.expected(*inputs), strict=True):
            is_list = isinstance(found, list)
            own = library.get(found[number]) if is_list else library.get(found)[number, ...]
            assert_close(own, expected, dtype, orders[number])


def test_a_list_may_hold_empty_matrices_or_none(library):
    matrices = [library.put(np.eye(n, dtype=DTYPES[0]) * 4) for n in (0, 2, 0)]
    assert [library.get(x).tolist() for x in linalg.cholesky(matrices)] == [
        [],
        [[2, 0], [0, 2]],
        [],
    ]
    assert library.get(linalg.det(matrices)) == pytest.approx([1, 16, 1])
    assert library.get(linalg.inv(matrices[:1])[0]).shape == (0, 0)
    assert linalg.inv([]) == [] and linalg.lu_factor([]) == ([], [])
