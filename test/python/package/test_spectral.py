"""eigh, svd, pinv and matrix_rank: their results for each library's arrays."""

import numpy as np
import pytest
from libraries import DTYPES, each_library
from problems import adjoint, assert_close, noise, norm, of_rank, triangle, widened, with_values
from tephra import _operations, linalg

library_fixture = each_library()
DTYPE = DTYPES[-1]
SHAPES = [(1, 1), (5, 1), (3, 3), (2, 4), (16, 4), (7, 12), (33, 33), (70, 40)]
SQUARES = [(n, n) for n in (1, 2, 3, 8, 13, 33, 70)]
FUNCTIONS = ["eigh", "eigvalsh", "svd", "svdvals", "pinv", "matrix_rank"]


def each_case(library, shapes):
    """Every dtype at every shape, except where each is compiled."""
    if library.examples > 10:
        return [(m, n, dtype) for m, n in shapes for dtype in DTYPES]
    return [(m, n, DTYPES[number % len(DTYPES)]) for number, (m, n) in enumerate(shapes[2:6])]


def hard_matrices(m, n, dtype, hermitian=False):
    """Spread, repeated, graded, low-rank and zero values, and two at the ends of the range.
    It returns the powers of two that they were multiplied by too."""
    k, limits = min(m, n), np.finfo(dtype)
    spread = np.linspace(1, 2, k) * (-1) ** np.arange(k)
    values = [spread, np.sign(spread), np.geomspace(1, limits.eps, k), np.arange(k) % 2, 0 * spread]
    a = with_values(np.random.default_rng(m * n), [*values, spread, spread], m, n, dtype, hermitian)
    scales = np.ones((len(a), 1, 1), limits.dtype)
    scales[-2], scales[-1] = 2.0 ** (limits.minexp + 30), 2.0 ** (limits.maxexp - 30)
    return a * scales, scales


def assert_orthonormal(columns, bound):
    columns = widened(columns)
    assert (norm(adjoint(columns) @ columns - np.eye(columns.shape[-1])) <= bound).all()


def as_arrays(library, result):
    return [library.get(x) for x in (result if isinstance(result, tuple) else [result])]


@pytest.mark.parametrize("uplo", "LU")
def test_eigenvectors_of_hard_matrices_pass_lapacks_ratios(library, uplo):
    for n, _, dtype in each_case(library, SQUARES):
        a, scales = hard_matrices(n, n, dtype, hermitian=True)
        half = triangle(a, uplo == "L")
        given = library.put(half)
        result = linalg.eigh(given, UPLO=uplo)
        w, v = library.get(result.eigenvalues), library.get(result.eigenvectors)
        np.testing.assert_array_equal(library.get(given), half)
        assert v.dtype == dtype and (np.diff(w) >= 0).all()

        bound = 30 * n * np.finfo(dtype).eps
        a, w = widened(a / scales), w / scales[..., 0]
        assert_orthonormal(v, bound)
        assert (norm(a @ v - widened(v) * w[:, None]) <= bound * norm(a)).all()
        for found in (w, library.get(linalg.eigvalsh(given, uplo)) / scales[..., 0]):
            assert_close(found, np.linalg.eigvalsh(a), dtype, n)


@pytest.mark.parametrize(("full", "hermitian"), [(False, False), (True, False), (True, True)])
def test_singular_vectors_of_hard_matrices_pass_lapacks_ratios(library, full, hermitian):
    for m, n, dtype in each_case(library, SQUARES if hermitian else SHAPES):
        a, scales = hard_matrices(m, n, dtype, hermitian)
        read = triangle(a, lower=True) if hermitian else a
        given, k = library.put(read), min(m, n)
        result = linalg.svd(given, full_matrices=full, hermitian=hermitian)
        u, s, vh = library.get(result.U), library.get(result.S), library.get(result.Vh)
        np.testing.assert_array_equal(library.get(given), read)
        assert (u.shape[1:], vh.shape[1:]) == (((m, m), (n, n)) if full else ((m, k), (k, n)))
        assert u.dtype == vh.dtype == dtype and (np.diff(s) <= 0).all() and (s >= 0).all()

        bound = 30 * max(m, n) * np.finfo(dtype).eps
        a, s = widened(a / scales), s / scales[..., 0]
        assert_orthonormal(u, bound)
        assert_orthonormal(adjoint(vh), bound)
        assert (norm(widened(u[..., :k]) * s[:, None] @ vh[:, :k] - a) <= bound * norm(a)).all()
        alone = linalg.svd(given, full, False, hermitian) if full else linalg.svdvals(given)
        for found in (s, library.get(alone) / scales[..., 0]):
            assert_close(found, np.linalg.svd(a, compute_uv=False), dtype, max(m, n))


@pytest.mark.parametrize("hermitian", [False, True])
def test_each_member_has_its_own_rank_and_pseudoinverse(library, hermitian):
    for m, n, dtype in each_case(library, SQUARES if hermitian else SHAPES):
        k = min(m, n)
        ranks = np.array([k, k - 1, k // 2, 1, 0])
        values = np.linspace(1, 2, k) * (-1) ** np.arange(k) * (np.arange(k) < ranks[:, None])
        a = with_values(np.random.default_rng(0), values, m, n, dtype, hermitian)
        given = library.put(triangle(a, lower=True) if hermitian else a)
        # At the smallest orders, the rounding of `a` itself comes near the default.
        options = {"hermitian": hermitian, "rtol": 1e-4 if max(m, n) < 8 else None}
        inverse = library.get(linalg.pinv(given, **options))
        assert_close(inverse, np.linalg.pinv(widened(a), 1e-3), dtype, max(m, n))
        assert_close(library.get(linalg.matrix_rank(given, **options)), ranks, dtype, 0)


@pytest.mark.parametrize("hermitian", [False, True])
def test_the_tolerances_decide_the_rank(library, hermitian):
    values = np.array([-4, 2**-4, 32 * np.finfo(DTYPE).eps, 8 * np.finfo(DTYPE).eps])
    a = library.put(np.diag(values).astype(DTYPE))
    for options, rank in [
        ({}, 3),
        ({"rtol": 0}, 4),
        ({"atol": 1e-30}, 4),
        ({"atol": 0.1, "rtol": 0.01}, 1),
        ({"atol": 0.05, "rtol": 0.02}, 1),
        ({"atol": 0.05}, 2),
    ]:
        assert library.get(linalg.matrix_rank(a, hermitian=hermitian, **options)) == rank
        inverse = library.get(linalg.pinv(a, hermitian=hermitian, **options))
        assert inverse.diagonal() * values == pytest.approx(1.0 * (np.arange(4) < rank))
    ranks = [library.get(linalg.matrix_rank(a, tol, hermitian)) for tol in (0, 0.05)]
    assert ranks == [4, 2] and library.get(linalg.pinv(a, 0.05, hermitian))[1, 1] == 0


@pytest.mark.parametrize("hermitian", [False, True])
def test_a_value_that_overflows_leaves_the_others_their_rank(library, hermitian):
    a = np.array([[3, 2], [2, 3]], DTYPE) * (np.finfo(DTYPE).max / 4)
    assert library.get(linalg.matrix_rank(library.put(a), hermitian=hermitian)) == 2


def test_any_strides_give_the_same_decomposition(library):
    whole = noise(np.random.default_rng(0), (3, 2, 10, 5), DTYPE)
    a = whole[:, :, :5]
    by_columns = a.swapaxes(2, 3).copy().swapaxes(2, 3)
    shared = np.broadcast_to(a[0, 0], a.shape)
    for view in (a, by_columns, whole[:, :, ::2], a.swapaxes(0, 1), shared, a[0, 0]):
        given, (values, vectors) = library.put(view), np.linalg.eigh(widened(view), "U")
        w, v = as_arrays(library, linalg.eigh(given, "U"))
        expected = vectors * values[..., None, :] @ adjoint(vectors)
        assert_close(v * w[..., None, :] @ adjoint(v), expected, DTYPE, 5)
        u, s, vh = as_arrays(library, linalg.svd(given))
        assert_close(u * s[..., None, :] @ vh, view, DTYPE, 5)


@pytest.mark.parametrize("shape", [(0, 3, 3), (2, 0, 0), (2, 0, 3), (2, 3, 0)], ids=str)
def test_empty_shapes(library, shape):
    a, is_square = np.zeros(shape, DTYPE), shape[1] == shape[2]
    calls = [("svd", {}), ("svd", {"full_matrices": False}), ("svd", {"compute_uv": False})]
    calls += [("pinv", {}), *[("eigh", {}), ("svd", {"hermitian": True})] * is_square]
    for name, options in calls:
        ours = as_arrays(library, getattr(linalg, name)(library.put(a), **options))
        theirs = getattr(np.linalg, name)(a, **options)
        for x, y in zip(ours, theirs if isinstance(theirs, tuple) else [theirs], strict=True):
            assert_close(x, y, DTYPE, 0)
    assert library.get(linalg.matrix_rank(library.put(a))).tolist() == [0] * shape[0]


def test_a_list_of_many_sizes(library):
    rng = np.random.default_rng(0)
    a = [of_rank(rng, (), *shape, DTYPE) for shape in [(5, 3, 2), (2, 4, 2), (5, 3, 3)]]
    matrices = [library.put(x) for x in a]
    assert library.get(linalg.matrix_rank(matrices, rtol=1e-3)).tolist() == [2, 2, 3]
    (u, s, vh), inverses = linalg.svd(matrices, False), linalg.pinv(matrices, rtol=1e-3)
    values = linalg.eigvalsh([library.put(adjoint(x) @ x) for x in a])
    for i, x in enumerate(a):
        assert_close(library.get(u[i]) * library.get(s[i]) @ library.get(vh[i]), x, DTYPE, 5)
        assert_close(library.get(inverses[i]), np.linalg.pinv(x, 1e-3), DTYPE, 5)
        assert_close(library.get(values[i]), np.linalg.eigvalsh(adjoint(x) @ x), DTYPE, 5)
    assert linalg.svd([]) == ([], [], []) and linalg.eigh([]) == ([], [])


@pytest.mark.parametrize(
    ("name", "options"),
    [*((name, {}) for name in FUNCTIONS), *((x, {"hermitian": True}) for x in ("svd", "pinv"))],
    ids=str,
)
@pytest.mark.parametrize(("n", "value"), [(3, np.nan), (20, np.inf)])
def test_a_matrix_that_is_not_finite_spoils_only_itself(library, name, options, n, value):
    function, bad = getattr(linalg, name), np.arange(6).reshape(2, 3) == 4
    sound = noise(np.random.default_rng(0), (2, 3, n, n), DTYPE)
    a = sound.copy()
    a[1, 1, 2, 1] = value
    with pytest.raises(linalg.MemberError, match=rf"{name}: matrix \[1, 1\] has a NaN or an inf"):
        function(library.put(a), **options)
    found = as_arrays(library, function(library.put(a), check=False, **options))
    for x, y in zip(
        found, as_arrays(library, function(library.put(sound), **options)), strict=True
    ):
        assert (x[bad] == 0 if name == "matrix_rank" else np.isnan(x[bad])).all()
        np.testing.assert_array_equal(x[~bad], y[~bad])


def test_the_error_tells_of_an_iteration_that_did_not_converge():
    """No known matrix brings that about."""
    error = _operations.SVD.error(4, 2, (2, 3))
    assert (str(error), error.info) == ("svd: matrix [1, 1] did not converge", 2)


def test_wrong_arguments(library):
    a = library.put(np.ones((4, 3), DTYPE))
    for message, call in [
        ("UPLO must be", lambda: linalg.eigh(a[:3], "lower")),
        ("must be square", lambda: linalg.eigvalsh(a)),
        ("must be square", lambda: linalg.svd(a, hermitian=True)),
        ("must be square", lambda: linalg.matrix_rank(a, hermitian=True)),
        ("two axes or more", lambda: linalg.svdvals(a[0])),
        ("two axes or more", lambda: linalg.pinv(a[0])),
        ("0 or more, not nan", lambda: linalg.pinv(a, rtol=np.nan)),
        ("0 or more, not -1", lambda: linalg.matrix_rank(a, atol=-1)),
        ("only one of them", lambda: linalg.pinv(a, 0.1, rtol=0.1)),
        ("only one of them", lambda: linalg.matrix_rank(a, 0.1, atol=0.1)),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(TypeError, match="one number for the whole batch"):
        linalg.pinv(a, rtol=a[0].real)
