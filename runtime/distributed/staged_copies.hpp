// Copies between pageable memory and devices, by way of a ring of pinned memory.
//
// CUDA does the same with one thread, and makes the host wait for each copy. Here OpenMP's threads
// fill or empty one part of the ring while the devices work on the others.
#pragma once

#include <deque>
#include <optional>

#include "runtime/core/buffer.hpp"
#include "runtime/core/side_queue.hpp"

namespace tephra {

class StagedCopies {
public:
    /// For copies from and to the allocation that holds `host`. They go straight to the back end if
    /// that is pinned, if `ring_bytes` is 0, or if so much cannot be pinned.
    StagedCopies(const void* host, std::size_t ring_bytes);

    /// Waits for the copies, but leaves any download unfinished.
    ~StagedCopies();
    StagedCopies(const StagedCopies&) = delete;
    StagedCopies& operator=(const StagedCopies&) = delete;

    // The queue's device must be current. The host waits only for room in the ring.

    void upload(const Copy& copy, const Queue& queue);
    void download(const Copy& copy, const Queue& queue);

    /// Afterwards the host has all that was downloaded.
    void finish();

private:
    /// A part of the ring that a device may still be using.
    struct InFlight {
        std::size_t begin;
        std::size_t end;
        OwnedEvent done;
        std::optional<Copy> to_host;
    };

    /// Calls move(part of the copy, its place in the ring), which enqueues a copy and returns what
    /// the host must do after that.
    template <class Move>
    void for_each_part(const Copy& copy, const Queue& queue, Move move);

    void finish_oldest();

    std::size_t size_;
    std::optional<Buffer<char>> ring_;
    std::deque<InFlight> in_flight_;
};

}  // namespace tephra
