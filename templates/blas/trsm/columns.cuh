// Solves with a small factorisation and several right-hand sides.

//% include "blas/trsm/column_kernel.cuh"

namespace tephra::z::trsm::kernels {
namespace {

struct SolveWithBoth {
    using Diagonal = device::ExactDivisor<Scalar>;
    static constexpr bool two_triangles = true;

    template <int Order>
    static TEPHRA_DEVICE void apply(const device::LaneSolver<Scalar>& staged,
                                    const Substitution& how, Scalar /*alpha*/, int column) {
        staged.solve_with_both<Order>(how, column);
    }
};

}  // namespace

void factors_by_columns(const TrsmArgs& task, int blocks, const Queue& queue) {
    launch_by_columns<SolveWithBoth>(task, blocks, queue);
}

}  // namespace tephra::z::trsm::kernels
