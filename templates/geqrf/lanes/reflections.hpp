// Householder reflections on packs. device/qr/reflector.hpp is the same for scalars.

namespace lanes {

//% if complex
Vector squared(Pack a) {
    return a.re * a.re + a.im * a.im;
}

Pack operator-(Pack a, Pack b) {
    return {a.re - b.re, a.im - b.im};
}
//% else
Vector squared(Pack a) {
    return a.re * a.re;
}

Pack operator-(Pack a, Pack b) {
    return {a.re - b.re};
}
//% endif

Vector sum_of_squares(const Pack* column, int rows) {
    Vector even{};
    Vector odd{};
    for (int i = 0; i + 1 < rows; i += 2) {
        even += squared(column[i]);
        odd += squared(column[i + 1]);
    }
    return rows % 2 == 0 ? even + odd : even + odd + squared(column[rows - 1]);
}

Integers are_zero(const Pack* column, int rows) {
    Integers zero = ~Integers{};
    for (int i = 0; i < rows; ++i) zero &= column[i] == Pack{};
    return zero;
}

/// Turns a column, from its diagonal entry down, into beta and v, and sets tau.
[[gnu::noinline]] void make_reflector(Pack* column, int rows, Pack& tau, Matrix<Scalar> spare) {
    const Pack alpha = column[0];
    const Vector squares = sum_of_squares(column + 1, rows - 1);
    Integers ordinary = are_moderate(squares) & (squared(alpha) < moderate_limit<Real>);
    tau = Pack{};
    if (any(~ordinary)) {
        // A tail of zeros is too common for the slow way: a square's last column has one.
        const Integers bare = are_zero(column + 1, rows - 1);
        const Integers done = bare & (alpha == conjugate(alpha));
        ordinary |= bare & ~done & are_moderate(squared(alpha));
        for (int lane = 0; lane < width; ++lane) {
            if ((ordinary | done)[lane] != 0) continue;
            copy_lane(column, rows, lane, spare);
            tau.set(lane, alone::reflector(spare, rows));
            for (int i = 0; i < rows; ++i) column[i].set(lane, spare[i]);
        }
        if (!any(ordinary)) return;
    }
    const Vector norm = square_root(squared(alpha) + squares);
    const Vector beta = reinterpret_cast<Integers>(alpha.re) < 0 ? norm : -norm;
    const Pack first = alpha - Pack::of(beta);  // of v, before it is made 1
    const Pack inverse = reciprocal(first);
    tau = select(ordinary, first / -beta, tau);
    column[0] = select(ordinary, Pack::of(beta), column[0]);
    for (int i = 1; i < rows; ++i) column[i] = select(ordinary, column[i] * inverse, column[i]);
}

/// The columns that meet a reflection together.
constexpr int at_once = 4;

/// Every product goes through minus_product, so that `masked` changes no rounding.
template <int cols, bool masked>
[[gnu::always_inline]] inline void reflect_columns(const Pack* v, Pack tau, Matrix<Pack> c,
                                                   int rows) {
    const Integers idle = masked ? tau == Pack{} : Integers{};
    const Vector minus_one = broadcast(-1);
    std::array<Pack, cols> weights;  // at first, minus v^H c
    for (int j = 0; j < cols; ++j) weights[j] = c(0, j) * minus_one;
    for (int i = 1; i < rows; ++i) {
        const Pack entry = conjugate(v[i]);
        for (int j = 0; j < cols; ++j) weights[j] = minus_product(weights[j], entry, c(i, j));
    }
    for (int j = 0; j < cols; ++j) {
        weights[j] = minus_product(Pack{}, tau, weights[j]);
        c(0, j) = select(idle, c(0, j), c(0, j) - weights[j]);
    }
    for (int i = 1; i < rows; ++i) {
        const Pack entry = v[i];
        for (int j = 0; j < cols; ++j)
            c(i, j) = select(idle, c(i, j), minus_product(c(i, j), entry, weights[j]));
    }
}

/// c -= tau v v^H c, for the v that is below the first entry of a column. Where tau is 0, c stays
/// as it is, whatever it and v hold.
[[gnu::noinline]] void reflect(const Pack* v, const Pack& tau, Matrix<Pack> c, int rows, int cols) {
    int j = 0;
    if (const Integers idle = tau == Pack{}; any(idle)) {
        if (!any(~idle)) return;
        for (; j < cols; ++j) reflect_columns<1, true>(v, tau, c.from(0, j), rows);
    }
    for (; j + at_once <= cols; j += at_once)
        reflect_columns<at_once, false>(v, tau, c.from(0, j), rows);
    if (cols - j == 3) reflect_columns<3, false>(v, tau, c.from(0, j), rows);
    if (cols - j == 2) reflect_columns<2, false>(v, tau, c.from(0, j), rows);
    if (cols - j == 1) reflect_columns<1, false>(v, tau, c.from(0, j), rows);
}

}  // namespace lanes
