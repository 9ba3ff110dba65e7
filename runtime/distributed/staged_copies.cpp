#include "runtime/distributed/staged_copies.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/cpu/parallel.hpp"

namespace tephra {
namespace {

/// The ring holds at least so many parts.
constexpr std::size_t parts = 4;

}  // namespace

void StagedCopies::HostCopy::run() const {
    for_each_member(static_cast<int>(copy.runs), [&](Index run) {
        const ByteBand own = band.from(run, 0);
        const Index begin = std::max<Index>(own.begin, 0);
        const Index end = std::min(own.end, static_cast<Index>(copy.run_bytes));
        if (begin >= end) return;
        std::memcpy(static_cast<char*>(copy.target) + run * copy.target_pitch + begin,
                    static_cast<const char*>(copy.source) + run * copy.source_pitch + begin,
                    end - begin);
    });
}

StagedCopies::StagedCopies(const void* host, std::size_t ring_bytes) : size_(ring_bytes) {
    if (ring_bytes == 0 || !backend().is_pageable(host)) return;
    try {
        ring_.emplace(Memory::pinned, ring_bytes);
    } catch (const Error& error) {
        if (error.code() != MAGMA_ERR_HOST_ALLOC) throw;
    }
}

StagedCopies::~StagedCopies() {
    for (const InFlight& part : in_flight_)
        clean_up("a copy", [&] { backend().synchronize(part.done.get()); });
}

template <class Move>
void StagedCopies::for_each_part(const Copy& copy, ByteBand band, const Queue& queue, Move move) {
    const std::size_t length = std::min(copy.run_bytes, size_ / parts);
    const std::size_t at_once = size_ / parts / length;
    for (std::size_t run = 0; run < copy.runs; run += at_once) {
        for (std::size_t start = 0; start < copy.run_bytes; start += length) {
            const Copy part{static_cast<char*>(copy.target) + run * copy.target_pitch + start,
                            copy.target_pitch,
                            static_cast<const char*>(copy.source) + run * copy.source_pitch + start,
                            copy.source_pitch,
                            std::min(length, copy.run_bytes - start),
                            std::min(at_once, copy.runs - run)};
            const std::size_t bytes = part.run_bytes * part.runs;
            std::size_t begin = in_flight_.empty() ? 0 : in_flight_.back().end;
            if (begin + bytes > size_) begin = 0;
            const auto overlaps = [&](const InFlight& other) {
                return other.begin < begin + bytes && begin < other.end;
            };
            while (std::ranges::any_of(in_flight_, overlaps)) finish_oldest();

            InFlight& own = in_flight_.emplace_back(
                InFlight{begin, begin + bytes, OwnedEvent(backend().create_event(false)), {}});
            // NOLINTNEXTLINE(bugprone-unchecked-optional-access): both callers have checked
            own.to_host = move(part, band.from(run, start), ring_->data() + begin);
            backend().record(own.done.get(), queue.stream);
        }
    }
}

void StagedCopies::upload(const Copy& copy, const Queue& queue, ByteBand band) {
    if (!ring_) return backend().copy(copy, queue.stream);
    for_each_part(copy, band, queue, [&](const Copy& part, ByteBand own, void* place) {
        const auto [target, target_pitch, source, source_pitch, length, runs] = part;
        HostCopy{{place, length, source, source_pitch, length, runs}, own}.run();
        backend().copy({target, target_pitch, place, length, length, runs}, queue.stream);
        return std::nullopt;
    });
}

void StagedCopies::download(const Copy& copy, const Queue& queue, ByteBand band) {
    if (!ring_) return backend().copy(copy, queue.stream);
    for_each_part(copy, band, queue, [&](const Copy& part, ByteBand own, void* place) {
        const auto [target, target_pitch, source, source_pitch, length, runs] = part;
        backend().copy({place, length, source, source_pitch, length, runs}, queue.stream);
        return HostCopy{{target, target_pitch, place, length, length, runs}, own};
    });
}

void StagedCopies::finish() {
    while (!in_flight_.empty()) finish_oldest();
}

void StagedCopies::finish_oldest() {
    const InFlight& oldest = in_flight_.front();
    backend().synchronize(oldest.done.get());
    if (oldest.to_host) oldest.to_host->run();
    in_flight_.pop_front();
}

}  // namespace tephra
