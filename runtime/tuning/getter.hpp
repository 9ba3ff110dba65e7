// What the public getters, such as magma_get_dpotrf_nb, are made of. None of them needs a GPU.
#pragma once

#include <algorithm>

#include "runtime/arguments.hpp"
#include "runtime/queue.hpp"
#include "runtime/tuning.hpp"

namespace tephra::tuning {

/// The current device, or no_device if TEPHRA_DEVICE asks for a back end that cannot be had.
inline int device_if_any() {
    try {
        return current_device();
    } catch (const Error&) {
        return no_device;
    }
}

/// The body of a getter: read(queue), for a queue that only names the device. If that fails it is
/// reported, and the answer is 1.
template <class Read>
auto answer(const Call& call, Read read) noexcept {
    return guarded_value(call, decltype(read(Queue{})){1}, [&] {
        Queue queue;
        queue.device = device_if_any();
        return read(queue);
    });
}

struct Widths {
    int nb;
    int recnb;
};

/// The same for a getter whose last arguments, from `position` on, are nb and recnb.
template <class Read>
void answer_widths(const Call& call, int position, int* nb, int* recnb, Read read) noexcept {
    answer(call, [&](const Queue& queue) {
        require::pointer(position, "nb", nb);
        require::pointer(position + 1, "recnb", recnb);
        *nb = *recnb = 1;
        const Widths widths = read(queue);
        *nb = widths.nb;
        *recnb = widths.recnb;
        return 0;
    });
}

inline bool is_for_cpu(const Queue& queue) {
    return queue.device != no_device && !backend().runs_kernels();
}

/// What a kernel's launcher makes of the tables on this device, or `otherwise` if it has none.
template <class Ask>
int from_kernels(const Queue& queue, Ask ask, int otherwise) {
    if (queue.device != no_device) run_step([&] { otherwise = ask(); }, [] {});
    return otherwise;
}

/// The largest size for which the parameter chooses this way, or 0.
template <class Variant>
int largest_size_with(Variant variant, const Parameter& parameter, const Queue& queue) {
    int largest = 0;
    for (const Rule& rule : parameter.rules(queue.device)) {
        if (rule.choice == static_cast<int>(variant)) largest = rule.up_to;
    }
    return largest;
}

}  // namespace tephra::tuning
