// Copies between pageable memory and devices, by way of a ring of pinned memory.
//
// CUDA does the same with one thread, and makes the host wait for each copy. Here OpenMP's threads
// fill or empty one part of the ring while the devices work on the others.
#pragma once

#include <deque>
#include <optional>

#include "runtime/core/buffer.hpp"
#include "runtime/core/side_queue.hpp"
#include "runtime/views.hpp"

namespace tephra {

/// Of run r of a copy, the bytes from begin + r step up to end + r step, as far as it has them.
struct ByteBand {
    static constexpr Index far = Index{1} << 60;

    Index begin = -far;
    Index end = far;
    Index step = 0;

    /// Of a square that is stored by columns.
    static ByteBand triangle(bool upper, Index entry_bytes) {
        return {upper ? -far : 0, upper ? entry_bytes : far, entry_bytes};
    }

    [[nodiscard]] ByteBand from(std::size_t run, std::size_t byte) const {
        const Index shift = static_cast<Index>(run) * step - static_cast<Index>(byte);
        return {begin + shift, end + shift, step};
    }
};

class StagedCopies {
public:
    /// For copies from and to the allocation that holds `host`. They go straight to the back end if
    /// that is pinned, if `ring_bytes` is 0, or if so much cannot be pinned.
    StagedCopies(const void* host, std::size_t ring_bytes);

    /// Waits for the copies, but leaves any download unfinished.
    ~StagedCopies();
    StagedCopies(const StagedCopies&) = delete;
    StagedCopies& operator=(const StagedCopies&) = delete;

    [[nodiscard]] bool has_ring() const { return ring_.has_value(); }

    // The queue's device must be current. The host waits only for room in the ring. With a ring,
    // the host's memory is touched only within the band, and the device gets garbage outside it.

    void upload(const Copy& copy, const Queue& queue, ByteBand band = {});
    void download(const Copy& copy, const Queue& queue, ByteBand band = {});

    /// Afterwards the host has all that was downloaded.
    void finish();

private:
    /// Between the ring and pageable memory.
    struct HostCopy {
        Copy copy;
        ByteBand band;

        void run() const;
    };

    /// A part of the ring that a device may still be using.
    struct InFlight {
        std::size_t begin;
        std::size_t end;
        OwnedEvent done;
        std::optional<HostCopy> to_host;
    };

    /// Calls move(part of the copy, its band, its place in the ring), which enqueues a copy and
    /// returns what the host must do after that.
    template <class Move>
    void for_each_part(const Copy& copy, ByteBand band, const Queue& queue, Move move);

    void finish_oldest();

    std::size_t size_;
    std::optional<Buffer<char>> ring_;
    std::deque<InFlight> in_flight_;
};

}  // namespace tephra
