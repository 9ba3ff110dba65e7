// Chooses the way in which a batch is factored.

#include <optional>

#include "generated/cpu.hpp"
#include "generated/potrf.hpp"
#include "runtime/core/scratch.hpp"
#include "runtime/cpu/parallel.hpp"

namespace tephra::z::potrf_batched {
namespace {

using kernels::largest_in_registers;

void on_host(const PotrfArgs& task, const Queue& queue) {
    const int largest_small = small.number(queue.device, 1);
    const auto by = [&](auto factor_one) {
        return [&task, factor_one](Index b) {
            if (task.admit(b)) task.info[b] = factor_one(task[b], task.n[b]);
        };
    };
    for_each_member(
        task.count, [&](Index b) { return task.n[b] <= largest_small; },
        by(potrf::factor_by_columns), by(potrf::factor_on_host));
}

[[maybe_unused]] int square_order(int n, const Queue& queue) {
    return std::min(square.number(queue.device, n), kernels::largest_square(queue));
}

[[maybe_unused]] void by_squares(const PotrfArgs& task, Variant chosen, const Queue& queue) {
    const int n = task.n.common;
    const std::size_t words = std::size_t{1} + task.count;
    std::optional<Scratch<kernels::Progress>> scratch;
    kernels::Progress* counters = nullptr;
    if (chosen == Variant::many_blocks || task.count <= max_batch.number(queue.device, n))
        counters = scratch.emplace(words, queue, std::nothrow).data();
    if (counters != nullptr) backend().fill(counters, 0, words * sizeof *counters, queue.stream);
    variant.took(counters != nullptr ? Variant::many_blocks : Variant::one_block);
    kernels::by_squares(task, square_order(n, queue), counters, queue);
}

[[maybe_unused]] bool on_chip(const PotrfArgs& task, Variant chosen, const Queue& queue) {
    const int n = task.n.common;
    if (chosen == Variant::registers && n <= largest_in_registers) {
        variant.took(chosen);
        kernels::in_registers(task, most_blocks.number(queue.device, n), queue);
        return true;
    }
    if (chosen != Variant::shared || n > kernels::largest_in_shared(queue)) return false;
    variant.took(chosen);
    kernels::in_shared(task, warps.number(queue.device, n), queue);
    return true;
}

[[maybe_unused]] Variant variant_for(const PotrfArgs& task, const Queue& queue) {
    return static_cast<Variant>(variant.choice(queue.device, task.n.common));
}

[[maybe_unused]] void on_device(const PotrfArgs& task, const Queue& queue) {
    const Variant chosen = variant_for(task, queue);
    if (!on_chip(task, chosen, queue)) by_squares(task, chosen, queue);
}

struct Classes {
    ClassLimits limits;
    std::array<Variant, ClassLimits::most_classes> variants{};

    /// Covers the orders up to `top`, in this way as far as it goes.
    void extend(int top, Variant chosen, int largest_in_shared) {
        if (chosen == Variant::registers) {
            for (const int order : {4, 8, 16, 24, largest_in_registers})
                add(std::min(order, top), Variant::registers);
        }
        if (chosen == Variant::shared) add(std::min(largest_in_shared, top), Variant::shared);
        add(top, chosen == Variant::many_blocks ? chosen : Variant::one_block);
    }

private:
    void add(int top, Variant chosen) {
        if (top <= limits.top() || (top < INT_MAX && !limits.has_room(1))) return;
        variants[limits.count] = chosen;
        limits.add({.top = top, .measured = chosen == Variant::many_blocks});
    }
};

[[maybe_unused]] void by_classes(const PotrfArgs& task, const Queue& queue) {
    Classes classes;
    const int largest_in_shared = kernels::largest_in_shared(queue);
    for (const tuning::Rule& rule : class_variant.rules(queue.device)) {
        const auto chosen = static_cast<Variant>(class_variant.choice(queue.device, rule.up_to));
        classes.extend(rule.up_to, chosen, largest_in_shared);
        if (rule.up_to > 0) class_variant.took(classes.variants[classes.limits.count - 1]);
    }

    const Scratch<char> scratch(SortSpace::bytes(task.count), queue);
    const SortSpace space(scratch.data(), task.count);
    kernels::sort(task, classes.limits, space, queue);
    for_each_class(classes.limits, space, INT_MAX, 0, [&](int c, const SizeClass& members) {
        const Variant chosen = classes.variants[c];
        if (chosen == Variant::registers) return kernels::class_in_registers(task, members, queue);
        if (chosen == Variant::shared)
            return kernels::class_in_shared(task, members, warps.number(queue.device, members.top),
                                            queue);
        kernels::class_by_squares(task, members, square_order(members.top, queue),
                                  chosen == Variant::many_blocks ? space.notes : nullptr, queue);
    });
}

void factor_varied(const PotrfArgs& task, const Queue& queue) {
    run_step([&] { by_classes(task, queue); }, [&] { on_host(task, queue); });
}

}  // namespace

bool factor_on_chip([[maybe_unused]] const PotrfArgs& task, [[maybe_unused]] const Queue& queue) {
    bool done = false;
    run_step([&] { done = on_chip(task, variant_for(task, queue), queue); }, [] {});
    return done;
}

bool factor_by_kernels([[maybe_unused]] const PotrfArgs& task,
                       [[maybe_unused]] const Queue& queue) {
    bool has_kernels = true;
    run_step([&] { on_device(task, queue); }, [&] { has_kernels = false; });
    return has_kernels;
}

void factor(magma_uplo_t uplo, const Batch<Scalar>& A, int* info, const Queue& queue) {
    if (A.empty()) return set_info(info, A.count, 0, queue);
    const PotrfArgs task{uplo, {.common = A.rows}, A.starts(), {.common = A.ld}, info, A.count};
    if (!factor_by_kernels(task, queue) && !host_batches::factor_cholesky(uplo, A, info, queue))
        on_host(task, queue);
}

}  // namespace tephra::z::potrf_batched
