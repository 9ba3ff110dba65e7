// Chooses the way in which an update or a batch of them is done.

#include "generated/blas_vendor.hpp"
#include "runtime/core/scratch.hpp"
#include "runtime/cpu/parallel.hpp"
#include "templates/blas/triangle_blocks.hpp"

namespace tephra::z::herk {
namespace {

constexpr magma_trans_t adjoint = is_complex<Scalar> ? MagmaConjTrans : MagmaTrans;

void by_vendor(const Update& update, const Queue& queue) {
    const auto& [C, X, n, k, alpha, beta] = update;
    blas::rank_update(uplo_of(C), X.transposed ? adjoint : MagmaNoTrans, n, k, alpha, X.stored,
                      beta, C.stored, queue);
}

/// A rectangle whose corner is C(0, 0), and `count` - 1 more, each `step` further down the
/// diagonal.
void multiply(const Update& update, Rectangle rectangle, Oriented<Scalar> C, int count, int step,
              const Queue& queue) {
    const Oriented<Scalar>& X = update.X;
    auto [rows, cols] = rectangle;
    if (C.transposed) std::swap(rows, cols);
    const auto from = [&](int row) { return X.from(update.k > 0 ? row : 0, 0).stored; };
    const Gemm<Scalar, Scalar> gemm{.trans_a = X.transposed ? adjoint : MagmaNoTrans,
                                    .trans_b = X.transposed ? MagmaNoTrans : adjoint,
                                    .m = rows.size(),
                                    .n = cols.size(),
                                    .k = update.k,
                                    .A = from(rows.begin),
                                    .B = from(cols.begin),
                                    .C = C.stored,
                                    .count = count,
                                    .a_stride = X.strided().distance(step, 0),
                                    .b_stride = X.strided().distance(step, 0),
                                    .c_stride = C.stored.distance(step, step)};
    blas::multiply(gemm, make_scalar<Scalar>(update.alpha), make_scalar<Scalar>(update.beta),
                   queue);
}

/// All but the triangles of order `group` on the diagonal.
[[maybe_unused]] void by_gemm(const Update& update, int group, const Queue& queue) {
    for_each_rectangle({0, update.n}, group, [&](Range rows, Range cols, int count, int step) {
        multiply(update, {rows, cols}, update.C.from(rows.begin, cols.begin), count, step, queue);
    });
}

[[maybe_unused]] Variant variant_for(const Update& update, const Queue& queue) {
    auto chosen = static_cast<Variant>(variant.choice(queue.device, update.n));
    const int deep = depth.number(queue.device, update.n);
    if (chosen == Variant::squares && deep > 0 && update.k >= deep) chosen = Variant::vendor;
    if (chosen == Variant::squares || update.k == 0) return Variant::squares;
    const bool can =
        chosen == Variant::skinny ? update.n <= largest_skinny : blas::is_usable(queue);
    return can ? chosen : Variant::squares;
}

[[maybe_unused]] void one_on_device(const Update& update, const Queue& queue) {
    const Variant taken = variant_for(update, queue);
    variant.took(taken);
    const auto chosen = [&](const tuning::Parameter& parameter) {
        return parameter.number(queue.device, update.n);
    };
    switch (taken) {
        case Variant::squares:
            return shares_by_squares(update, chosen(square), chosen(share), queue);
        case Variant::skinny: return kernels::update_skinny(update, chosen(blocks), queue);
        case Variant::vendor: return by_vendor(update, queue);
        case Variant::gemm:
            const int group = std::min(chosen(triangle), update.n);
            by_gemm(update, group, queue);
            return triangles_by_squares(update, group, chosen(square), queue);
    }
}

/// Members up to order `largest_small` share the threads. BLAS gets the others, unless they have no
/// columns: it might then leave the diagonal as it is.
void on_host(const Updates& updates, int largest_small, const Queue& queue,
             const FaultReporter& report = {}) {
    const auto is_small = [&](Index b) {
        return !updates.admit(b) || updates.n[b] <= largest_small || updates[b].k == 0;
    };
    const auto by_loops = [&](Index b) {
        if (!updates.admit(b, report)) return;
        const Update update = updates[b];
        for (int j = 0; j < update.n; ++j) {
            for (int i = j; i < update.n; ++i) update(i, j);
        }
    };
    for_each_member(updates.count, is_small, by_loops,
                    [&](Index b) { by_vendor(updates[b], queue); });
}

void update_one(const Updates& single, const Queue& queue) {
    if (single.changes_nothing(0)) return;
    run_step([&] { one_on_device(single[0], queue); }, [&] { on_host(single, 0, queue); });
}

void update_batch(const Updates& updates, const Queue& queue) {
    const int n = updates.n.common;
    if (updates.changes_nothing(0) || updates.count == 0) return;
    const int largest_small = small.number(queue.device, n);
    const auto by_kernels = [&] {
        const auto uniform = UniformUpdates::of(updates);
        const int group = lanes.number(queue.device, n);
        if (group > 0 && kernels::update_by_groups(uniform, group, queue)) return;
        if (group > 0) lanes.took("0");
        if (n <= largest_small) return kernels::update_by_entries(uniform, queue);
        batch_by_squares(uniform, square.number(queue.device, n), queue);
    };
    run_step(by_kernels, [&] { on_host(updates, largest_small, queue); });
}

[[maybe_unused]] void by_classes(const Updates& updates, const FaultReporter& report,
                                 const Queue& queue) {
    // Each member is offered the squares of its class's largest, so a class spans an octave. The
    // last one's bins do that for it.
    ClassLimits limits;
    for (const int top : {32, 64, 128, 256}) limits.add({.top = top});
    limits.add({.top = INT_MAX, .measured = true});

    const Scratch<char> scratch(SortSpace::bytes(updates.count), queue);
    const SortSpace space(scratch.data(), updates.count);
    kernels::sort(updates, report, limits, space, queue);
    for_each_class(limits, space, INT_MAX, 0, [&](int /*c*/, const SizeClass& members) {
        kernels::update_class(updates, members, square.number(queue.device, members.top), queue);
    });
}

void update_varied(const Updates& updates, const Queue& queue) {
    if (updates.count == 0) return;
    const FaultReporter report(queue, "has a bad entry in that array, and was left alone");
    run_step([&] { by_classes(updates, report, queue); },
             [&] { on_host(updates, small.number(queue.device, 1), queue, report); });
}

}  // namespace
}  // namespace tephra::z::herk
