// Substitution with a small triangle.

//% include "blas/trsm/column_kernel.cuh"

namespace tephra::z::trsm::kernels {
namespace {

struct Solve {
    using Diagonal = device::ExactDivisor<Scalar>;
    static constexpr Factors factors = Factors::triangle;

    template <int Order>
    static TEPHRA_DEVICE void apply(const device::LaneSolver<Scalar>& staged,
                                    const Substitution& how, Scalar alpha, int column) {
        staged.solve_with_triangle<Order>(how, alpha, column);
    }
};

}  // namespace

void triangle_by_columns(const TrsmArgs& task, int blocks, const Queue& queue) {
    launch_by_columns<Solve>(task, blocks, queue);
}

}  // namespace tephra::z::trsm::kernels
