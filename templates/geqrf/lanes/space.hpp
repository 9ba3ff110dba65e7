// A thread's memory, and copies between it and operands in either layout.

namespace lanes {

struct Space {
    Matrix<Pack> a;
    Pack* taus;
    Matrix<Scalar> spare;  ///< for one lane's column
    Pack* end;

    Space(void* memory, int m, int n)
        : a{static_cast<Pack*>(memory), pitch(m)},
          taus(&a(0, n)),
          spare{reinterpret_cast<Scalar*>(&a(0, n + 1)), m},
          end(&a(0, n + 2)) {}

    /// In packs.
    static Index room(int m, Index n) { return pitch(m) * (n + 2); }
};

void copy_lane(const Pack* column, int rows, int lane, Matrix<Scalar> copy) {
    for (int i = 0; i < rows; ++i) copy[i] = column[i][lane];
}

/// The entries of a row that move at a time.
constexpr int row_part = 16;

[[gnu::noinline, maybe_unused]] void load(const Operand<Scalar>& A, Members members,
                                          Matrix<Pack> a) {
    const Batch<Scalar>& stored = A.stored;
    const Starts starts = members.starts(stored);
    if (!A.transposed()) return load(stored, MagmaFull, starts, a);
    std::array<Pack, row_part> row;
    for (int first = 0; first < stored.rows; first += row_part) {
        const int count = std::min(row_part, stored.rows - first);
        for (int i = 0; i < stored.cols; ++i) {
            gather(starts, first + Index{i} * stored.ld, count, row.data());
            for (int j = 0; j < count; ++j) a(i, first + j) = row[j];
        }
    }
}

[[gnu::noinline]] void store(Matrix<Pack> a, const Operand<Scalar>& A, Members members) {
    const Batch<Scalar>& stored = A.stored;
    const Starts starts = members.starts(stored);
    if (!A.transposed()) return store(a, stored, MagmaFull, starts);
    std::array<Pack, row_part> row;
    for (int first = 0; first < stored.rows; first += row_part) {
        const int count = std::min(row_part, stored.rows - first);
        for (int i = 0; i < stored.cols; ++i) {
            for (int j = 0; j < count; ++j) row[j] = a(i, first + j);
            scatter(row.data(), count, starts, first + Index{i} * stored.ld);
        }
    }
}

}  // namespace lanes
