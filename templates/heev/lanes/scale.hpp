// Normalisation, of device/convergence.hpp, for a pack of matrices.

namespace lanes {

Vector larger(Vector a, Vector b) {
    return a > b ? a : b;
}

/// A lane's scale is the product of two powers of two, since that of a subnormal matrix has no
/// reciprocal.
struct Scale {
    Vector coarse;
    Vector fine;
    Integers finite;

    [[nodiscard]] Vector undo(Vector value) const { return value * coarse * fine; }
};

/// Brings the largest entry in a part of each lane's matrix near to 1. A matrix that is not finite
/// becomes zeros.
Scale normalise(Matrix<Pack> a, int rows, int cols, magma_uplo_t part) {
    using Limits = std::numeric_limits<Real>;
    Vector largest{};
    Integers finite = ~Integers{};
    for (int j = 0; j < cols; ++j) {
        for (int i = Rows::of(part, rows, j).first; i < rows; ++i) {
            largest = larger(magnitude(a(i, j)), largest);
            finite &= a(i, j) * Vector{} == Pack{};
        }
    }
    const Vector fine = largest < Limits::min() ? broadcast(Limits::epsilon()) : broadcast(1);
    const Vector boost = 1 / fine;
    const Integers exponent = reinterpret_cast<Integers>(largest * boost) &
                              reinterpret_cast<Integers>(broadcast(Limits::infinity()));
    Vector coarse = larger(reinterpret_cast<Vector>(exponent), broadcast(Limits::min()));
    coarse = coarse < 1 / Limits::min() ? coarse : broadcast(1 / Limits::min());
    const Vector factor = 1 / coarse;
    for (int j = 0; j < cols; ++j) {
        for (int i = Rows::of(part, rows, j).first; i < rows; ++i)
            a(i, j) = select(finite, a(i, j) * boost * factor, Pack{});
    }
    return {coarse, fine, finite};
}

}  // namespace lanes
