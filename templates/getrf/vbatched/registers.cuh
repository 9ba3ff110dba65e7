// A class of small squares, each in the registers of a group of lanes.

#include "runtime/vbatched/class_kernel.hpp"
#include "templates/device/lu/small_lu.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using namespace device::small_lu;

template <class Shape>
TEPHRA_KERNEL(Shape::threads, Shape::min_blocks)
registers_kernel(VbatchedGetrfArgs task, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    if (members.start() == members.end()) return;
    device::take_by_groups<Shape::lanes, Shape::threads>(members, [&](int b, int n, bool wanted) {
        Member member = task[b];
        member.n = n;
        Rows<Shape> rows;
        const int info = factor_member<Shape, UsualExchange<Shape>>(rows, member, wanted);
        if (wanted && Shape::Group::lane() == 0) task.info[b] = info;
    });
}

template <bool Pivoting>
void launch_in_registers(const VbatchedGetrfArgs& task, const SizeClass& members,
                         const Queue& queue) {
    constexpr int loop_registers = 8;
    using Looping = Mode<Pivoting, false, loop_registers>;
    dispatch(members.top, SmallLuOrders{}, [&]<class Orders>(Orders) {
        using Shape = RowPerLane<Scalar, Orders, Looping>;
        const device::Launch launch{
            .blocks = device::GroupPerMember<Shape::lanes, Shape::threads>::blocks(task.count) +
                      ClassLimits::bins_per_class,
            .threads = Shape::threads,
            .shared_bytes = UsualExchange<Shape>::shared_bytes};
        device::launch_for_class<registers_kernel<Shape>>(queue, launch, members, task);
    });
}

}  // namespace
}  // namespace tephra::z::getrf::kernels
