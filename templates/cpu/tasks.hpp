// What the drivers hand to the code for an instruction set.

namespace tephra::z::host_batches {
namespace {

using cpu::Share;

/// A Cholesky factor's diagonal is `real`: its imaginary parts are taken as zero.
enum class Diagonal { ones, real, general };

/// A solve with one triangle of the factors, as they are stored or transposed.
struct Sweep {
    bool transposed;
    Diagonal diagonal;

    /// conj(T) x = b says that T conj(x) = conj(b), so this conjugates x before and after.
    bool conjugated;
};

/// Every solve goes forward with a lower triangle, and then backward with an upper one.
struct SolveArgs {
    Batch<Scalar> factors;
    magma_uplo_t stored;  ///< MagmaFull for LU
    Pivots pivots;
    Batch<Scalar> B;
    Sweep forward;
    Sweep backward;
    Skip skip;

    [[nodiscard]] bool rejects(Index b) const { return pivots.rejects(b, B[b], B.rows, B.cols); }

    /// The pivots' swaps come first; or, for a transpose, they are undone last.
    [[nodiscard]] bool swaps_first() const { return pivots.given() && !forward.transposed; }
    [[nodiscard]] bool swaps_last() const { return pivots.given() && forward.transposed; }
};

/// LU, and then the solve with it if that has right-hand sides.
struct GesvArgs {
    lu::GetrfArgs<Scalar> factoring;
    SolveArgs solving;
};

struct Cholesky {
    Batch<Scalar> A;
    magma_uplo_t uplo;
    int* info;
};

struct FusedLu {
    Operand<Scalar> A;
    lu::Fused<Scalar> wanted;
    int* info;
};

/// The kept triangles are named as they are stored.
struct FusedCholesky {
    Batch<Scalar> A;
    magma_uplo_t part_of_A;
    Batch<Scalar> factors;
    magma_uplo_t part_of_factors;
    int* info;
};

/// What each thread does, the members that it takes at once, and the memory that it needs.
template <class Task>
struct Plan {
    void (*work)(const Task& task, Share share);
    int group;
    Index bytes;
};

/// The rows of an m-row matrix's column j that lie in a triangle, or in MagmaFull.
struct Rows {
    int first;
    int count;

    static Rows of(magma_uplo_t part, int m, int j) {
        if (part == MagmaLower) return {j, m - j};
        return {0, part == MagmaUpper ? j + 1 : m};
    }
};

template <class T>
Strided<T> strided(Matrix<T> a, bool transposed = false) {
    return Oriented<T>{a, transposed}.strided();
}

}  // namespace
}  // namespace tephra::z::host_batches
