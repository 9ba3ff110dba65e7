#include "runtime/core/arrays.hpp"

#include "runtime/queue.hpp"

namespace tephra {

void set_pointers(char** pointers, int count, const PointerPattern& pattern, const Queue& queue) {
    if (count <= 0) return;
    run_step([&] { kernels::set_pointers(pointers, count, pattern, queue); },
             [&] {
                 for (Index b = 0; b < count; ++b) pointers[b] = pattern(b);
             });
}

void set_info(int* info, int count, int value, const Queue& queue) {
    if (info == nullptr || count <= 0) return;
    backend().fill_ints(info, value, count, queue.stream);
}

void set_info_after_failure(int* info, int count, int code, magma_queue_t queue) noexcept {
    try {
        on_queue(queue, [&](const Queue& q) { set_info(info, count, code, q); });
    } catch (...) {  // NOLINT(bugprone-empty-catch): the first failure has been reported
    }
}

}  // namespace tephra
