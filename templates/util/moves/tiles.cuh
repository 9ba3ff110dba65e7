// A group of threads takes each tile of the target. A small matrix is one tile, and a block has
// many.

#include <algorithm>
#include <bit>

#include "runtime/device/transfer.hpp"

namespace tephra::z::moves::kernels {
namespace {

constexpr int move_threads = 256;

/// A thread reads these before it writes any, so that their loads overlap.
constexpr int entries_each = 4;

struct Tiles {
    int height;
    int width;
    int down;  ///< tiles in a column of a member
    Index per_member;
    int threads;  ///< of a group: a power of two
};

template <Kind K>
TEPHRA_KERNEL(move_threads)
move_kernel(MoveArgs task, Tiles tiles) {
    const int shift = device::highest_bit(tiles.threads);
    Index member = device::block() * (move_threads >> shift) + (device::thread() >> shift);
    int top = 0;
    int left = 0;
    if (tiles.per_member > 1) {
        const Index tile = member % tiles.per_member;
        member /= tiles.per_member;
        top = static_cast<int>(tile % tiles.down) * tiles.height;
        left = static_cast<int>(tile / tiles.down) * tiles.width;
    }
    if (member >= task.target.count) return;
    const Strided<Scalar> from = K == Kind::set ? Strided<Scalar>{} : task.source[member];
    const Matrix<Scalar> to = task.target[member];
    const int cols = lesser(tiles.width, task.target.cols - left);

    const auto for_each_own = [&](auto visit) {
        device::ThreadMap map{lesser(tiles.height, task.target.rows - top),
                              {tiles.threads, device::thread() & (tiles.threads - 1)}};
        TEPHRA_UNROLL
        for (int k = 0; k < entries_each; ++k) {
            if (map.j < cols && task.has(top + map.i, left + map.j))
                visit(k, top + map.i, left + map.j);
            map.j += map.right + (map.step_down() ? 1 : 0);
        }
    };
    Scalar held[entries_each] = {};
    for_each_own([&](int k, int i, int j) { held[k] = task.entry<K>(from, to, i, j); });
    for_each_own([&](int k, int i, int j) { to(i, j) = held[k]; });
}

/// As few parts of at most `most` as there can be, and nearly equal.
int even_part(int size, int most) {
    return static_cast<int>(ceil_div(size, ceil_div(size, most)));
}

Tiles tiles_for(const MoveArgs& task) {
    constexpr int most_entries = move_threads * entries_each;
    const Batch<Scalar>& target = task.target;

    // A transposed source is read across its columns, and a square uses all of each cache line.
    const bool across = task.source.by_rows();
    const int tallest = most_entries / (across ? std::min(target.cols, device::warp_size) : 1);
    const int height = target.rows <= tallest
                           ? target.rows
                           : std::min(round_up(even_part(target.rows, tallest), 8), tallest);
    const int width = even_part(target.cols, most_entries / height);
    const auto down = static_cast<int>(ceil_div(target.rows, height));

    // Eight neighbours fill a sector of memory.
    const int entries = height * width;
    const auto threads = static_cast<unsigned>(
        std::max<Index>(ceil_div(entries, entries_each), std::min(entries, 8)));
    return {height, width, down, down * ceil_div(target.cols, width),
            static_cast<int>(std::bit_ceil(threads))};
}

}  // namespace

void move(const MoveArgs& task, const Queue& queue) {
    const Tiles tiles = tiles_for(task);
    const device::Launch launch{
        .blocks = ceil_div(tiles.per_member * task.target.count, move_threads / tiles.threads),
        .threads = move_threads};
    task.with_kind(
        [&]<class K>(K) { device::launch<move_kernel<K::value>>(queue, launch, task, tiles); });
}

}  // namespace tephra::z::moves::kernels
