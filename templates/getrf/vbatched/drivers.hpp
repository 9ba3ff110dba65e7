// Chooses the size classes of a call, and launches their kernels.

#include <optional>

#include "runtime/core/scratch.hpp"
#include "templates/device/small_orders.hpp"

namespace tephra::z::getrf {
namespace {

SlabsPlan slabs_for(int top, const Queue& queue) {
    return kernels::plan_class(top, occupancy_for(top, queue), task_cache.number(queue.device, top),
                               queue);
}

kernels::JobSizes job_sizes_for(int top, const Queue& queue) {
    return {.blocks = task_blocks.number(queue.device, top),
            .cache = task_cache.number(queue.device, top),
            .stride = stride.number(queue.device, top),
            .finish = task_finish.number(queue.device, top),
            .width = task_width.number(queue.device, top)};
}

struct Classes {
    ClassLimits limits;
    std::array<ClassVariant, ClassLimits::most_classes> variants{};

    /// No other way will do for small squares: see must_show_equal_rows.
    Classes() {
        for (const int order : SmallLuOrders::values) add(order, ClassVariant::registers);
    }

    /// Covers the sizes up to `top`, in the table's way if that can be done.
    void extend(int top, const Queue& queue) {
        const auto variant = static_cast<ClassVariant>(class_variant.choice(queue.device, top));
        if (variant == ClassVariant::bordered && kernels::can_border(limits.top(), top))
            add(top, variant);
        if (variant != ClassVariant::right_looking && slabs_for(top, queue).width > 0)
            add(top, ClassVariant::left_looking);
        add(top, ClassVariant::right_looking);
        if (top > 0) class_variant.took(variants[limits.count - 1]);
    }

private:
    void add(int top, ClassVariant variant) {
        if (top <= limits.top() || (top < INT_MAX && !limits.has_room(1))) return;
        variants[limits.count] = variant;
        limits.add(
            {.top = top,
             .restricted = variant == ClassVariant::registers || variant == ClassVariant::bordered,
             .measured = variant == ClassVariant::right_looking});
    }
};

[[maybe_unused]] void factor_by_classes(const VbatchedGetrfArgs& task, void* workspace,
                                        const Queue& queue) {
    Classes classes;
    for (const tuning::Rule& rule : class_variant.rules(queue.device))
        classes.extend(rule.up_to, queue);

    std::optional<Scratch<char>> scratch;
    if (workspace == nullptr)
        workspace = scratch.emplace(SortSpace::bytes(task.count), queue).data();
    const SortSpace space(workspace, task.count);
    kernels::sort(task, classes.limits, space, queue);

    const auto launch = [&](int c, const SizeClass& members) {
        using namespace kernels;
        switch (classes.variants[c]) {
            case ClassVariant::registers:
                return (task.pivots != nullptr ? class_in_registers : class_in_registers_nopiv)(
                    task, members, queue);
            case ClassVariant::bordered: return class_bordered(task, members, queue);
            case ClassVariant::left_looking:
                return class_left_looking(task, members, slabs_for(members.top, queue), queue);
            case ClassVariant::right_looking:
                return class_right_looking(task, members, job_sizes_for(members.top, queue),
                                           space.notes, queue);
        }
    };
    const int largest = std::max(task.most_m, task.most_n);
    const bool is_long = task.count > short_batch.number(queue.device, largest);
    for_each_class(classes.limits, space, largest, is_long ? largest_small_order : 0, launch);
}

/// With no workspace it takes scratch memory.
void factor_varied(const VbatchedGetrfArgs& task, void* workspace, const Queue& queue) {
    if (task.count == 0) return;
    run_step([&] { factor_by_classes(task, workspace, queue); },
             [&] { host::factor_by_shapes(task, queue); });
}

/// A class ends where the table gives a block more warps.
ClassLimits limits_for_solves(const Queue& queue) {
    const int largest = std::min(kernels::largest_class_in_shared(queue),
                                 triangle_width.number(queue.device, INT_MAX));
    ClassLimits limits;
    const auto add = [&](int top) {
        if (top <= limits.top() || !limits.has_room(top < largest ? 4 : 2)) return;
        limits.add({.top = top, .restricted = true});
        limits.add({.top = top});
    };
    add(std::min(device::warp_size, largest));
    const std::vector<tuning::Rule>& rules = solve_warps.rules(queue.device);
    for (std::size_t i = 1; i < rules.size(); ++i) {
        if (rules[i].number != rules[i - 1].number) add(std::min(rules[i - 1].up_to, largest));
    }
    add(largest);
    limits.add({.top = INT_MAX});
    return limits;
}

[[maybe_unused]] void solve_by_classes(const VbatchedGetrsArgs& task, const Queue& queue) {
    const ClassLimits limits = limits_for_solves(queue);
    const Scratch<char> scratch(SortSpace::bytes(task.count), queue);
    const SortSpace space(scratch.data(), task.count);
    kernels::sort(task, limits, space, queue);
    for_each_class(limits, space, INT_MAX, 0, [&](int c, const SizeClass& members) {
        if (members.top == INT_MAX) return kernels::solve_class_in_place(task, members, queue);
        kernels::solve_class_in_shared(task, members, limits.each[c].restricted,
                                       solve_warps.number(queue.device, members.top), queue);
    });
}

void solve_varied(const VbatchedGetrsArgs& task, const Queue& queue) {
    if (task.count == 0) return;
    run_step([&] { solve_by_classes(task, queue); }, [&] { host::solve_by_shapes(task, queue); });
}

/// A batch whose needs no int can express is asked for nothing, and takes scratch memory.
int workspace_bytes(int count) {
    const std::size_t bytes = count > 0 ? SortSpace::bytes(count) : 0;
    return bytes <= INT_MAX ? static_cast<int>(bytes) : 0;
}

ArgumentList check_matrices(const VbatchedGetrfArgs& task) {
    const bool work = task.count > 0;
    ArgumentList check;
    check.pointer("m", task.m, work);
    check.pointer("n", task.n, work);
    if (check.position() < task.position_of_A) {
        check.size("max_m", task.most_m);
        check.size("max_n", task.most_n);
        check.next();  // max_minmn
        check.next();  // max_mxn
    }
    check.pointer("dA_array", task.A, work);
    check.pointer("ldda", task.ld, work);
    return check;
}

}  // namespace
}  // namespace tephra::z::getrf
