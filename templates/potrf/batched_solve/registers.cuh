// Small factors. A group of lanes takes each, and one right-hand side after another.

#include "templates/device/divide.hpp"
#include "templates/device/trsm/factor_row.hpp"

namespace tephra::z::potrf_batched::kernels {
namespace {

constexpr int group_threads = 128;

/// How many right-hand sides share one reading of the factor, until the grid's y runs out.
constexpr int columns_each = 16;

template <int Lanes>
TEPHRA_KERNEL(group_threads)
group_solve_kernel(PotrsArgs task) {
    const Batch<Scalar>& B = task.B;
    const device::GroupPerMember<Lanes, group_threads> work(B.count);
    if (work.idle) return;
    const int lane = device::Group<Lanes>::lane();
    const bool active = lane < B.rows && !work.shadow && !task.skip(work.member);

    const Matrix<Scalar> x = B[work.member];
    Scalar entry = active ? x(lane, device::block_y()) : Scalar{};
    const auto factor =
        device::FactorRow<Scalar, Lanes>::mirrored(task.L(work.member).strided(), B.rows);
    const device::ExactDivisor<Real> by_root(real(factor.diagonal()));
    const auto divide = [&](Scalar value) {
        return make_scalar<Scalar>(by_root(real(value)), by_root(imag(value)));
    };

    // Each column is fetched while the one before it is solved.
    for (Index j = device::block_y(); j < B.cols; j += device::block_count_y()) {
        Scalar value = task.entering(entry);
        if (active && j + device::block_count_y() < B.cols)
            entry = x(lane, j + device::block_count_y());
        value = factor.backward(conj(factor.forward(value, divide)), divide);
        if (active) x(lane, j) = task.leaving(value);
    }
}

template <int Lanes>
void launch_in_registers(const PotrsArgs& task, const Queue& queue) {
    if constexpr (Lanes < largest_in_registers) {
        if (task.B.rows > Lanes) return launch_in_registers<2 * Lanes>(task, queue);
    }
    const device::Launch launch{
        .blocks = device::GroupPerMember<Lanes, group_threads>::blocks(task.B.count),
        .threads = group_threads,
        .blocks_y = device::blocks_y_for(ceil_div(task.B.cols, columns_each))};
    device::launch<group_solve_kernel<Lanes>>(queue, launch, task);
}

}  // namespace

void solve_in_registers(const PotrsArgs& task, const Queue& queue) {
    launch_in_registers<4>(task, queue);
}

}  // namespace tephra::z::potrf_batched::kernels
