// Solves with a small factorisation and several right-hand sides.

//% include "blas/trsm/column_kernel.cuh"

namespace tephra::z::trsm::kernels {
namespace {

template <Factors Kind>
struct SolveWithBoth {
    using Diagonal = device::ExactDivisor<Scalar>;
    static constexpr Factors factors = Kind;

    template <int Order>
    static TEPHRA_DEVICE void apply(const device::LaneSolver<Scalar>& staged,
                                    const Substitution& how, Scalar /*alpha*/, int column) {
        staged.solve_with_both<Order>(how, column);
    }
};

}  // namespace
}  // namespace tephra::z::trsm::kernels
