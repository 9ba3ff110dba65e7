// What the QR algorithms for tridiagonal and bidiagonal matrices share.
//
// All lanes work on their last value that is not yet found, and those that have it wait for the
// rest. A lane that waits keeps its diagonals, and its vectors meet only identities. So its bits do
// not depend on its neighbours, but for the signs of zeros in the vectors.

namespace lanes {

/// [c, s; -s, c] turns (x, y) into (length, 0).
struct Rotation {
    Vector c;
    Vector s;
    Vector length;

    /// The identity where it is not wanted, and where both are too small to be squared. They are
    /// then far below the rounding errors of a matrix that is near to 1.
    static Rotation of(Vector x, Vector y, Integers wanted) {
        const Vector length = square_root(x * x + y * y);
        wanted &= length >= 1 / moderate_limit<Real>;
        return {wanted ? x / length : broadcast(1), wanted ? y / length : Vector{},
                wanted ? length : x};
    }

    void turn(Vector& x, Vector& y) const {
        const Vector first = c * x + s * y;
        y = c * y - s * x;
        x = first;
    }
};

/// The product of the rotations from one side. Its order is 0 if those vectors are not wanted.
struct Rotations {
    Matrix<Vector> product;
    int order;

    void reset() const {
        for (int j = 0; j < order; ++j) {
            for (int i = 0; i < order; ++i) product(i, j) = broadcast(i == j ? 1 : 0);
        }
    }

    /// One in the plane of j and j + 1.
    [[gnu::always_inline]] void append(Rotation rotation, int j) const {
        Vector* const x = &product(0, j);
        Vector* const y = &product(0, j + 1);
        for (int i = 0; i < order; ++i) rotation.turn(x[i], y[i]);
    }
};

/// A real matrix of order n, which is symmetric tridiagonal or upper bidiagonal.
struct Diagonals {
    Vector* d;
    Vector* e;  ///< e[i] couples i and i + 1
    int n;

    /// Entries up to this size are within the rounding errors of the reduction.
    [[nodiscard]] Vector negligible() const {
        Vector norm = absolute(d[n - 1]);
        for (int i = 0; i + 1 < n; ++i) norm = larger(absolute(d[i]) + absolute(e[i]), norm);
        return norm * std::numeric_limits<Real>::epsilon();
    }
};

/// The rows from `first` to `last`, between which no coupling is negligible. In a lane that waits,
/// those are the same.
struct Block {
    Vector first;
    int last;
    Vector negligible;

    /// Whether it has rows i and i + 1, for any i < last.
    [[nodiscard]] Integers couples(int i) const { return first <= static_cast<Real>(i); }
};

/// Wilkinson's shift, less q: the eigenvalue of [p, b; b, q] that is nearer to q, for gap = p - q.
Vector shift_from_corner(Vector gap, Vector b) {
    const Vector ratio = gap / (b + b);
    const Vector root = square_root(ratio * ratio + 1);
    return -b / (ratio < 0 ? ratio - root : ratio + root);
}

/// The block that ends in row `last`, in the lanes that are `coupled` there.
Block block_for(const Diagonals& matrix, int last, Integers coupled, Vector negligible) {
    Block block{broadcast(static_cast<Real>(last)), last, negligible};
    for (int i = last - 1; i >= 0; --i) {
        coupled &= absolute(matrix.e[i]) > negligible;
        block.first = coupled ? broadcast(static_cast<Real>(i)) : block.first;
    }
    return block;
}

/// Calls sweep(block) until the matrix is diagonal. Returns the lanes in which that was reached.
template <class Sweep>
Integers diagonalise(const Diagonals& matrix, Sweep sweep) {
    // A value nearly always takes four sweeps or fewer. In a graded bidiagonal matrix, rounding
    // hides the shift, and one may take about as many as the order.
    const int most_sweeps = 60 + 2 * matrix.n;
    const Vector negligible = matrix.negligible();
    Integers converged = ~Integers{};
    for (int last = matrix.n - 1; last > 0; --last) {
        for (int done = 0;; ++done) {
            // In a tight cluster, each sweep's rounding errors renew a coupling of this size.
            const int allowance = std::min(1 + done / 4, 16);
            const Integers coupled =
                ~(absolute(matrix.e[last - 1]) <= negligible * static_cast<Real>(allowance));
            if (done == most_sweeps) converged &= ~coupled;
            if (done == most_sweeps || !any(coupled)) break;
            sweep(block_for(matrix, last, coupled, negligible));
        }
    }
    return converged;
}

}  // namespace lanes
