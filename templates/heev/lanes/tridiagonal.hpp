// The reduction of a pack of Hermitian matrices to real tridiagonal ones, and their QR algorithm.

namespace lanes {

/// a = H^H a H in the lower triangle, where H = I - tau v v^H. w has room for a column.
void reflect_both_sides(const Pack* v, Pack tau, Matrix<Pack> a, int n, Pack* w) {
    std::fill_n(w, n, Pack{});  // at first, minus a v
    for (int j = 0; j < n; ++j) {
        const Pack entry = v[j];
        Pack sum = minus_product(w[j], Pack::of(a(j, j).re), entry);
        for (int i = j + 1; i < n; ++i) {
            sum = minus_product(sum, conjugate(a(i, j)), v[i]);
            w[i] = minus_product(w[i], a(i, j), entry);
        }
        w[j] = sum;
    }
    Pack form{};  // v^H a v
    for (int i = 0; i < n; ++i) form = minus_product(form, conjugate(v[i]), w[i]);
    const Vector weight = form.re * squared(tau) * Real(-0.5);
    for (int i = 0; i < n; ++i) w[i] = minus_product(v[i] * weight, tau, w[i]);
    for (int j = 0; j < n; ++j) {
        const Pack of_v = conjugate(v[j]);
        const Pack of_w = conjugate(w[j]);
        for (int i = j; i < n; ++i)
            a(i, j) = minus_product(minus_product(a(i, j), v[i], of_w), w[i], of_v);
    }
}

/// From the lower triangle, which gets the reflections. w has room for a column.
void tridiagonalise(const Space& space, const Diagonals& T, Pack* w) {
    const Matrix<Pack> a = space.a;
    for (int k = 0; k < T.n; ++k) {
        T.d[k] = a(k, k).re;
        const int rest = T.n - k - 1;
        if (rest == 0) break;
        Pack* const v = &a(k + 1, k);
        make_reflector(v, rest, space.taus[k], space.spare);
        T.e[k] = v[0].re;
        v[0] = Pack::of(broadcast(1));
        if (rest > 1) reflect_both_sides(v, space.taus[k], a.from(k + 1, k + 1), rest, w);
    }
}

/// One step with an explicit shift, which is kept as two terms so that a cluster does not round it.
/// Each rotation takes in a whole coupling, and so none can underflow. It is out of line so that
/// every step of a lane has the same instructions.
[[gnu::noinline]] void sweep(const Diagonals& T, const Block& block, Rotations vectors) {
    Vector* const d = T.d;
    Vector* const e = T.e;
    const int last = block.last;
    const Vector corner = d[last];
    const Vector shift = shift_from_corner(d[last - 1] - corner, e[last - 1]);
    Rotation before{broadcast(1), Vector{}, Vector{}};
    Vector pivot = d[0] - corner - shift;
    Vector diagonal = pivot;  // entry i of the shifted matrix, after the rotations before i
    for (int i = 0; i < last; ++i) {
        const Rotation rotation = Rotation::of(pivot, e[i], block.couples(i));
        if (i > 0) e[i - 1] = block.couples(i - 1) ? before.s * rotation.length : e[i - 1];
        pivot = rotation.c * (d[i + 1] - corner - shift) - rotation.s * (before.c * e[i]);
        const Vector next = rotation.c * pivot;
        d[i] = block.couples(i) ? d[i + 1] + (diagonal - next) : d[i];
        diagonal = next;
        before = rotation;
        vectors.append(rotation, i);
    }
    e[last - 1] = block.couples(last - 1) ? before.s * pivot : e[last - 1];
    d[last] = block.couples(last - 1) ? corner + (diagonal + shift) : corner;
}

}  // namespace lanes
