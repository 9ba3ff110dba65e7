// The reduction of a pack of tall matrices to real bidiagonal ones, and their QR algorithm.

namespace lanes {

/// a = a (I - tau v v^H), for the v that is below the first entry of a column. w has room for a
/// column of a.
void reflect_from_right(const Pack* v, Pack tau, Matrix<Pack> a, int rows, int cols, Pack* w) {
    std::copy_n(a.data, rows, w);
    for (int j = 1; j < cols; ++j) {
        const Pack entry = Pack{} - v[j];
        for (int i = 0; i < rows; ++i) w[i] = minus_product(w[i], a(i, j), entry);
    }
    for (int j = 0; j < cols; ++j) {
        const Pack weight = j == 0 ? tau : tau * conjugate(v[j]);
        for (int i = 0; i < rows; ++i) a(i, j) = minus_product(a(i, j), w[i], weight);
    }
}

/// The matrix is in the place of U's reflections. w has room for one of its columns.
void bidiagonalise(const Basis& U, const Basis& V, const Diagonals& B, Matrix<Scalar> spare,
                   Pack* w) {
    const Matrix<Pack> a = U.reflections;
    const int m = U.rows;
    for (int k = 0; k < B.n; ++k) {
        make_reflector(&a(k, k), m - k, U.taus[k], spare);
        B.d[k] = a(k, k).re;
        const int rest = B.n - k - 1;
        if (rest == 0) break;
        reflect(&a(k, k), conjugate(U.taus[k]), a.from(k, k + 1), m - k, rest);
        Pack* const v = &V.reflections(k + 1, k);
        for (int j = 0; j < rest; ++j) v[j] = conjugate(a(k, k + 1 + j));
        make_reflector(v, rest, V.taus[k], spare);
        B.e[k] = v[0].re;
        reflect_from_right(v, V.taus[k], a.from(k + 1, k + 1), m - k - 1, rest, w);
    }
}

/// Makes the block's negligible diagonal entries zeros, and returns the lanes that have one.
Integers flush_diagonal(const Diagonals& B, const Block& block) {
    Integers singular{};
    for (int i = 0; i <= block.last; ++i) {
        const Integers zero =
            block.couples(std::min(i, block.last - 1)) & (absolute(B.d[i]) <= block.negligible);
        B.d[i] = zero ? Vector{} : B.d[i];
        singular |= zero;
    }
    return singular;
}

/// a^2 - b^2, with no cancellation.
Vector less_square(Vector a, Vector b) {
    return (a - b) * (a + b);
}

/// One step of Golub and Kahan's. A shift cannot pass a zero on the diagonal, so a block that has
/// one takes Demmel and Kahan's step with no shift, which leaves that zero alone in the last row.
/// It is out of line so that every step of a lane has the same instructions.
[[gnu::noinline]] void sweep(const Diagonals& B, const Block& block, Rotations left,
                             Rotations right) {
    Vector* const d = B.d;
    Vector* const e = B.e;
    const int last = block.last;
    const Integers singular = flush_diagonal(B, block);

    // Of B^T B, less the square of the corner. A cluster would round the whole shift.
    const Vector corner = d[last];
    const Vector above = block.couples(last - 2) ? e[std::max(last - 2, 0)] : Vector{};
    const Vector gap = less_square(d[last - 1], corner) + less_square(above, e[last - 1]);
    const Vector shift =
        e[last - 1] * e[last - 1] + shift_from_corner(gap, d[last - 1] * e[last - 1]);

    Vector diagonal = d[0];  // the entries of row i
    Vector coupling = e[0];
    Vector previous{};  // and those of the row before, in columns i and i + 1
    Vector bulge{};
    Vector unturned = d[0];  // `diagonal`, before those two rows met
    for (int i = 0; i < last; ++i) {
        const Integers active = block.couples(i);
        const Integers chases = block.couples(i - 1) & ~singular;
        const Vector start = singular ? unturned : (less_square(d[i], corner) - shift) / d[i];
        const Rotation of_columns =
            Rotation::of(chases ? previous : start, chases ? bulge : e[i], active);
        of_columns.turn(previous, bulge);
        if (i > 0) e[i - 1] = block.couples(i - 1) ? previous : e[i - 1];
        of_columns.turn(diagonal, coupling);
        right.append(of_columns, i);

        const Rotation of_rows = Rotation::of(diagonal, of_columns.s * d[i + 1], active);
        d[i] = active ? of_rows.length : d[i];
        previous = singular ? Vector{} : coupling;
        diagonal = unturned = of_columns.c * d[i + 1];
        of_rows.turn(previous, diagonal);
        const Vector next = i + 1 < last ? e[i + 1] : Vector{};
        bulge = of_rows.s * next;
        coupling = of_rows.c * next;
        left.append(of_rows, i);
    }
    e[last - 1] = block.couples(last - 1) ? previous : e[last - 1];
    d[last] = block.couples(last - 1) ? diagonal : corner;
}

/// The right vectors take the signs of the diagonal.
void make_positive(const Diagonals& B, Rotations right) {
    for (int j = 0; j < B.n; ++j) {
        const Vector sign = B.d[j] < 0 ? broadcast(-1) : broadcast(1);
        for (int i = 0; i < right.order; ++i) right.product(i, j) *= sign;
        B.d[j] = absolute(B.d[j]);
    }
}

}  // namespace lanes
