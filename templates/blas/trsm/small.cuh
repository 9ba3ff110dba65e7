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
        auto x = load_column<Order>(staged, how, alpha, column);
        x.solve_upper(staged.factors, how.n, [&](int k, Scalar entry) {
            if (!how.unit) entry = staged.diagonal[k](entry);
            staged.X(k, column) = how.leaving(entry);
            return entry;
        });
    }
};

}  // namespace

void triangle_by_columns(const TrsmArgs& task, int blocks, const Queue& queue) {
    launch_by_columns<Solve>(task, blocks, queue);
}

}  // namespace tephra::z::trsm::kernels
