// What the drivers hand to the code for an instruction set.

namespace tephra::z::host_batches {
namespace {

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

}  // namespace
}  // namespace tephra::z::host_batches
