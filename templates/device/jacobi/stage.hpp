// The way out for matrices that each lie in one thread's registers. They pass through shared
// memory, so that neighbouring lanes store neighbouring entries.
#pragma once

#include "runtime/core/strided_batch.hpp"
#include "runtime/device/device.hpp"

namespace tephra::device {

/// For a block of one warp, whose lanes have consecutive members of a batch.
template <class T, int N>
class ThreadStage {
    static constexpr int each = N * N | 1;

public:
    static Launch launch(int count, bool used) {
        return {ceil_div(count, warp_size), warp_size, 1, used ? sizeof(T) * each * warp_size : 0};
    }

    /// A lane past the end of the batch shadows the last member.
    Index member;
    bool shadow;

    TEPHRA_DEVICE explicit ThreadStage(int count)
        : member(lesser<Index>(block() * warp_size + lane(), count - 1)),
          shadow(block() * warp_size + lane() >= count),
          count_(count) {}

    /// Column j of this lane's matrix goes to column places[j]. All lanes call.
    TEPHRA_DEVICE void store(const StridedBatch<T>& target, int rows, int cols,
                             const T (&entries)[N][N], const int (&places)[N]) const {
        T* const stage = &shared<T>();
        const bool by_rows = !is_unit_step(target.row_step);
        TEPHRA_UNROLL
        for (int k = 0; k < N * N; ++k) {
            const int i = k % N;
            const int j = places[k / N];
            stage[lane() * each + (by_rows ? i * N + j : j * N + i)] = entries[i][k / N];
        }
        sync_warp();
        TEPHRA_UNROLL_BY(4)
        for (unsigned item = lane(); item < warp_size * N * N; item += warp_size) {
            const auto owner = static_cast<int>(item / (N * N));
            const auto k = static_cast<int>(item % (N * N));
            const int i = by_rows ? k / N : k % N;
            const int j = by_rows ? k % N : k / N;
            if (const Index b = block() * warp_size + owner; b < count_ && i < rows && j < cols)
                target[b](i, j) = stage[owner * each + k];
        }
        sync_warp();
    }

private:
    int count_;
};

}  // namespace tephra::device
