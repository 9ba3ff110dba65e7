// Puts a pack's values in order, and makes its vectors from the rotations and the reflections.

namespace lanes {

/// The vectors from one side are H(0) H(1) ... times the product of the rotations, with an identity
/// after that product if there are more rows.
struct Basis {
    Matrix<Pack> reflections;  ///< H(k) is in column k, from row k + offset down
    Pack* taus;
    int rows;
    int offset;
    Rotations rotations;
};

/// The columns of a basis that are made at a time.
int columns_in_hand(int cols) {
    return std::min(cols, row_part);
}

/// Sorts the values, and sets sources[j] to where value j was. Ties keep their order.
void sort(Vector* values, int n, bool ascending, Integers* sources) {
    for (int j = 0; j < n; ++j) {
        sources[j] = Integers{} + j;
        for (int i = j; i > 0; --i) {
            const Vector before = values[i - 1];
            const Integers from = sources[i - 1];
            const Integers swaps = ascending ? values[i] < before : values[i] > before;
            values[i - 1] = swaps ? values[i] : before;
            values[i] = swaps ? before : values[i];
            sources[i - 1] = swaps ? sources[i] : from;
            sources[i] = swaps ? from : sources[i];
        }
    }
}

/// What a pack's iteration has found.
struct Results {
    Members members;
    int n;
    Integers* sources;
    Scale scale;
    Integers converged;

    void store_values(const Vector* sorted, const Batch<Real>& values, int* info) const {
        for (int lane = 0; lane < members.count(); ++lane) {
            const int ended = converged[lane] != 0 ? 0 : info_not_converged;
            const int code = scale.finite[lane] != 0 ? ended : info_not_finite;
            const Matrix<Real> own = values[members[lane]];
            for (int j = 0; j < n; ++j) own[j] = code == 0 ? scale.undo(sorted[j])[lane] : NAN;
            info[members[lane]] = code;
        }
    }

    /// c has room for the columns in hand.
    [[gnu::noinline]] void store_vectors(const Basis& basis, const Operand<Scalar>& vectors,
                                         bool conjugated, Matrix<Pack> c) const {
        const int m = basis.rows;
        const Integers failed = ~(scale.finite & converged);
        for (int first = 0; first < vectors.cols();) {
            const int cols = columns_in_hand(vectors.cols() - first);
            for (int j = 0; j < cols; ++j) start_column(basis, first + j, &c(0, j));
            for (int k = n - 1; k >= basis.offset; --k) {
                const int step = k - basis.offset;
                reflect(&basis.reflections(k, step), basis.taus[step], c.from(k, 0), m - k, cols);
            }
            for (int j = 0; j < cols && is_complex<Scalar> && conjugated; ++j)
                conjugate_all(&c(0, j), m);
            for (int j = 0; j < cols && any(failed); ++j) {
                for (int i = 0; i < m; ++i)
                    c(i, j) = select(failed, Pack::of(make_scalar<Scalar>(NAN, NAN)), c(i, j));
            }
            store(c, vectors.block(0, first, m, cols), members);
            first += cols;
        }
    }

private:
    /// Vector j as it is before the reflections. Zeros lose their signs.
    void start_column(const Basis& basis, int j, Pack* column) const {
        for (int i = 0; i < basis.rows; ++i) column[i] = Pack::of(broadcast(i == j ? 1 : 0));
        if (j >= n) return;
        for (int lane = 0; lane < width; ++lane) {
            const Vector* const own =
                &basis.rotations.product(0, static_cast<int>(sources[j][lane]));
            for (int i = 0; i < n; ++i) column[i].re[lane] = own[i][lane];
        }
        for (int i = 0; i < n; ++i) column[i].re = column[i].re == 0 ? Vector{} : column[i].re;
    }
};

}  // namespace lanes
