// The body of the public copies between a host matrix and its shares on several devices.
#pragma once

#include <vector>

#include "runtime/api/copy.hpp"
#include "runtime/core/single.hpp"
#include "runtime/distributed/cyclic.hpp"

namespace tephra {

enum class Direction { to_devices, to_host };

/// `queues` has one for each device that has a share. Finished on return.
template <class T>
void move_cyclic(Direction direction, const DealtMatrix& shares, Matrix<T> whole,
                 const T* const* parts, int part_ld, const std::vector<Queue>& queues) {
    const bool to_host = direction == Direction::to_host;
    // Seen transposed, a matrix whose columns are dealt out is one whose rows are.
    const bool transposed = shares.dealt == Dealt::columns;
    const Oriented<T> host{whole, transposed};
    for (const Queue& queue : queues) {
        const QueueScope scope(queue);
        const Oriented<T> part{{const_cast<T*>(parts[queue.device]), part_ld}, transposed};
        shares.layout.for_each_run(queue.device, {0, shares.length()}, [&](Range run) {
            const Oriented<T> near = host.from(run.begin, 0);
            const Oriented<T> far =
                part.from(shares.layout.owned_before(queue.device, run.begin), 0);
            copy_view(to_host ? near : far, to_host ? far : near, run.size(),
                      transposed ? shares.m : shares.n, queue);
        });
    }
    for (const Queue& queue : queues) {
        const QueueScope scope(queue);
        backend().synchronize(queue.stream);
    }
}

/// The source comes fifth among the public function's arguments, and the target seventh.
template <class T>
void copy_cyclic(const char* routine, Direction direction, const DealtMatrix& shares,
                 const T* whole, int whole_ld, const T* const* parts, int part_ld,
                 const magma_queue_t* queues) noexcept {
    guarded({routine}, [&] {
        const bool to_host = direction == Direction::to_host;
        const Cyclic layout = shares.layout;
        require::device_count(layout.devices);
        require::size(2, "m", shares.m);
        require::size(3, "n", shares.n);
        require::at_least(4, "nb", layout.block, 1);
        const int devices = shares.devices_used();
        const auto require_parts = [&](int position) {
            require::pointers(position, "dA", parts, devices);
            require::at_least(position + 1, "ldda", part_ld, shares.most_rows());
        };
        if (to_host) require_parts(5);
        require::pointer(to_host ? 7 : 5, "hA", whole, devices > 0);
        require::at_least(to_host ? 8 : 6, "lda", whole_ld, shares.m);
        if (!to_host) require_parts(7);
        require::pointer(9, "queues", static_cast<const void*>(queues), devices > 0);
        std::vector<Queue> plain(devices);
        for (int device = 0; device < devices; ++device)
            plain[device] = without_handles(queues[device], device, 9);

        move_cyclic(direction, shares, {const_cast<T*>(whole), whole_ld}, parts, part_ld, plain);
    });
}

}  // namespace tephra
