// A class of small squares. The groups of a warp keep step, so a warp takes its members from one
// bin, in which all have the same order.

#include "runtime/device/class_kernel.hpp"

//% include "smallsq/factor.cuh"

namespace tephra::z::getrf::kernels {
namespace {

template <class Shape>
TEPHRA_KERNEL(Shape::threads, Shape::min_blocks)
registers_kernel(VariedFactoring task, SizeClass members) {
    [[maybe_unused]] const device::Overlap overlap;
    if (members.start() == members.end()) return;
    constexpr int per_warp = device::warp_size / Shape::lanes;
    constexpr int per_block = Shape::threads / Shape::lanes;
    const auto step = static_cast<unsigned>(device::block_count()) * per_block;

    // The count runs on from bin to bin, so that no warp gets the odd turn of each.
    auto first = static_cast<unsigned>(device::block()) * per_block + device::warp() * per_warp;
    TEPHRA_NO_UNROLL
    for (int n = members.top; n > members.bottom; --n) {
        const Bin& bin = members.bins[n - members.bottom - 1];
        const unsigned count = bin.count;
        TEPHRA_NO_UNROLL
        for (; first < count; first += step) {
            const unsigned own = first + device::lane() / Shape::lanes;
            const bool wanted = own < count;  // the others shadow the warp's first
            const int b = members.order[bin.start + (wanted ? own : first)];
            Member member = task[b];
            member.n = n;
            smallsq::Rows<Shape> rows;
            const int info =
                smallsq::factor_member<Shape, smallsq::UsualExchange<Shape>>(rows, member, wanted);
            if (wanted && Shape::Group::lane() == 0) task.info[b] = info;
        }
        first -= (count + per_warp - 1) / per_warp * per_warp;
    }
}

template <bool Pivoting>
void launch_in_registers(const VariedFactoring& task, const SizeClass& members,
                         const Queue& queue) {
    constexpr int loop_registers = 8;
    using Mode = smallsq::Mode<Pivoting, false, loop_registers>;
    smallsq::with_shape_for<Mode>(members.top, [&]<class Shape>(Shape) {
        const device::Launch launch{
            .blocks = device::GroupPerMember<Shape::lanes, Shape::threads>::blocks(task.count) +
                      Ladder::bins_per_class,
            .threads = Shape::threads,
            .shared_bytes = smallsq::UsualExchange<Shape>::shared_bytes};
        device::launch_for_class<registers_kernel<Shape>>(queue, launch, members, task);
    });
}

}  // namespace
}  // namespace tephra::z::getrf::kernels
