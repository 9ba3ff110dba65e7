// A batch dealt out to OpenMP's threads, each of which gets memory to work in.
#pragma once

#include <algorithm>
#include <cstddef>

#include "runtime/core/scratch.hpp"
#include "runtime/cpu/parallel.hpp"

namespace tephra::cpu {

constexpr int cache_line = 64;

/// The members from `begin` up to `end`, and uninitialised memory that starts a cache line.
struct Share {
    Index begin;
    Index end;
    void* memory;
};

/// Calls work(share), which must not throw, for one share on each thread. Shares start at multiples
/// of `group`. Their memory is taken beforehand, so that a failure is an exception on this thread.
template <class Work>
void for_each_share(int count, int group, Index bytes, const Queue& queue, Work work) {
    // Processors fetch ahead up to the end of a page, which would take a neighbour's lines from it.
    constexpr Index page = 4096;
    const Index pitch = bytes + page - bytes % cache_line;
    const Index groups = ceil_div(count, group);
    const auto shares = static_cast<int>(std::min<Index>(groups, usable_threads()));
    const Scratch<std::byte> memory(shares * pitch, queue);
    const auto start = [&](Index s) { return std::min<Index>(groups * s / shares * group, count); };
    for_each_member(
        shares, [&](Index s) { work(Share{start(s), start(s + 1), memory.data() + s * pitch}); });
}

}  // namespace tephra::cpu
