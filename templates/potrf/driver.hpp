// Right-looking Cholesky with look-ahead. A panel's chain of square roots can use only part of the
// device, so one queue factors the next panel while another updates all the rest with the last.

#include <functional>
#include <optional>

#include "runtime/core/buffer.hpp"
#include "runtime/core/side_queue.hpp"

namespace tephra::z::potrf {
namespace {

/// What a factorisation borrows.
struct Means {
    const Queue& bulk;
    const Queue& ahead;
    std::function<void()> join;  ///< each queue's later work waits for the other's earlier work
    int* device_info;            ///< for MagmaNative
    Scalar* staging;             ///< for MagmaHybrid: staged_entries on the host
};

/// Returns the info of MagmaHybrid. Either queue may still be working, but both come after the
/// other's work.
int factor_with_look_ahead(const Task& task, const Multiplier& multiplier, const Means& means) {
    const Steps bulk{task, &multiplier, means.bulk};
    const Steps ahead{task, &multiplier, means.ahead};
    const Panels panels(ahead, means.device_info);
    std::optional<HybridPanel> hybrid;
    if (task.mode == MagmaHybrid) hybrid.emplace(task, means.staging, means.ahead);
    if (has_products(task, means.bulk)) {
        blas::prepare(means.bulk);
        blas::prepare(means.ahead);
    }

    if (!hybrid) backend().fill(means.device_info, 0, sizeof(int), means.bulk.stream);
    multiplier.start(task, means.bulk);
    means.join();
    for (Range panel = panel_at(task, 0, means.bulk);;) {
        const int info = hybrid ? hybrid->factor(panel) : 0;
        const bool last = info != 0 || panel.end == task.n;
        if (!hybrid || !last) panels.factor(panel, hybrid ? panel.end : 0);
        means.join();
        if (last) return info;

        const Range next = panel_at(task, panel.end, means.bulk);
        ahead.update(next, panel);
        bulk.update({next.end, task.n}, panel);
        panel = next;
    }
}

/// The same with a second queue of its own, if there is more than one panel.
// NOLINTBEGIN(readability-non-const-parameter): the check does not see into Means
int factor_with_side_queue(const Task& task, const Multiplier& multiplier, int* device_info,
                           Scalar* staging, const Queue& queue) {
    // NOLINTEND(readability-non-const-parameter)
    std::optional<SideQueue> side;
    if (panel_at(task, 0, queue).end < task.n) side.emplace(queue);
    const auto join = [&] {
        if (side) side->join();
    };
    return factor_with_look_ahead(task, multiplier,
                                  {queue, side ? side->get() : queue, join, device_info, staging});
}

}  // namespace

void Multiplier::subtract(const Task& task, const Product& product, const Queue& queue) const {
    blas::subtract(product.as_gemm(task.A, task.A.from(0, product.inner.begin)), queue);
}

int Multiplier::triangle_order(int cols, const Queue& queue) const {
    return triangle.number(queue.device, cols);
}

void Multiplier::subtract_triangles(const Update& update, int /*first*/, Range /*inner*/,
                                    const Task& /*task*/, const Queue& queue) const {
    update_step(update, queue);
}

Range panel_at(const Task& task, int first, const Queue& queue) {
    // The bytes of a larger diagonal block would not fit the int that asks for them.
    constexpr int widest_on_host = 8192;
    const int left = task.n - first;
    int width = task.nb > 0 ? task.nb : stride.number(queue.device, left);
    if (task.mode == MagmaHybrid) {
        width = task.nb > 0 ? std::min(task.nb, widest_on_host)
                            : public_nb.number(queue.device, task.n);
    }
    return {first, first + std::min(width, left)};
}

bool has_products(const Task& task, const Queue& queue) {
    return task.n > std::min(panel_at(task, 0, queue).size(), widest_leaf(task, 0, queue));
}

void enqueue(const Task& task, int* info, const Queue& queue, const Multiplier& multiplier) {
    factor_with_side_queue(task, multiplier, info, nullptr, queue);
}

int factor(const Task& task, const Queue& queue, const Multiplier& multiplier) {
    if (task.n == 0) return 0;
    std::optional<Buffer<Scalar>> staging;
    if (task.mode == MagmaHybrid) staging.emplace(Memory::pinned, staged_entries(task, queue));
    const Scratch<int> device_info(1, queue);
    int info = factor_with_side_queue(task, multiplier, device_info.data(),
                                      staging ? staging->data() : nullptr, queue);
    if (task.mode == MagmaNative) copy_block<int>({&info, 1}, {device_info.data(), 1}, 1, 1, queue);
    backend().synchronize(queue.stream);
    return info;
}

}  // namespace tephra::z::potrf
