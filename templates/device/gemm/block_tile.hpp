// A square C of a matrix in a block's registers, and C -= A B^H for any number of columns of A and
// B. Double precision uses the tensor cores.
#pragma once

#include "runtime/device/arena.hpp"
#include "templates/device/gemm/columns.hpp"
#include "templates/device/gemm/mma.hpp"

namespace tephra::device {

/// The orders of the squares that blocks take.
using SquareOrders = Sizes<32, 64>;

/// Each of the four warps holds 32 rows of some inner blocks of columns. Neighbouring inner blocks
/// go to different warps, so that the columns right of any point are shared evenly.
template <class T, int Order>
class BlockTile {
public:
    /// Enough for a thread's entries and an inner block's operands.
    static constexpr int registers = [] {
        if (sizeof(T) * Order > 512) return 255;
        return sizeof(T) * Order > 256 ? 168 : 128;
    }();
    static constexpr int blocks = blocks_that_fit(square_threads, registers);

    /// A and B pass through a ring of stages, whose depths are the fastest on an H100. Copies on
    /// their way take room in the L1 cache, so a longer ring, which would leave it less, is slower.
    static constexpr int stages = 3;
    static constexpr bool deep = sizeof(RealOf<T>) == 4 || (!is_complex<T> && Order == 64);
    static constexpr int stage_depth = deep ? 2 * ib : ib;
    static constexpr int ring_rows = stages * 2 * stage_depth;

    /// It starts as zero.
    TEPHRA_DEVICE explicit BlockTile(Region region) : region_(region) {}

    [[nodiscard]] TEPHRA_DEVICE Region region() const { return region_; }

    /// Calls visit(entry, i, j) for this thread's entries within the region.
    template <class Visit>
    TEPHRA_DEVICE void for_each(Visit visit) {
        TEPHRA_UNROLL
        for (int o = 0; o < inner_blocks; ++o) {
            TEPHRA_UNROLL
            for (int item = 0; item < 2 * rows; ++item) {
                const int i = row(item % rows);
                const int j = first_column(o) + pair_ + item / rows;
                if (region_.has(i, j)) visit(entries_[o][item % rows][item / rows], i, j);
            }
        }
    }

    TEPHRA_DEVICE void load(Strided<T> source) {
        walk<inner_blocks>(source, 0, [&](int o, int r, int c, const T* gmem, bool there) {
            if (there) entries_[o][r][c] = *gmem;
        });
    }

    /// Sets target(i, j) = finish(entry, old(i, j), i, j) within the region, with zeros for an
    /// `old` that is not read. The loads of two inner blocks are in flight together.
    template <class Finish>
    TEPHRA_DEVICE void store(Strided<T> target, Strided<T> old, bool reads, Finish finish) const {
        constexpr int together = lesser(inner_blocks, 2);
        TEPHRA_UNROLL
        for (int first = 0; first < inner_blocks; first += together) {
            Tile olds[together];
            walk<together>(old, first, [&](int o, int r, int c, const T* gmem, bool there) {
                olds[o - first][r][c] = there && reads ? *gmem : T{};
            });
            walk<together>(target, first, [&](int o, int r, int c, T* gmem, bool there) {
                const T entry = finish(entries_[o][r][c], olds[o - first][r][c], row(r),
                                       first_column(o) + pair_ + c);
                if (there) *gmem = entry;
            });
        }
    }

    /// Copies the inner block that starts at column `first` to shared memory.
    TEPHRA_DEVICE void spill(int first, SharedTile<T> columns) const {
        TEPHRA_UNROLL
        for (int o = 0; o < inner_blocks; ++o) {
            if (first_column(o) != first) continue;
            TEPHRA_UNROLL
            for (int item = 0; item < 2 * rows; ++item)
                columns(pair_ + item / rows, row(item % rows)) =
                    entries_[o][item % rows][item / rows];
        }
    }

    /// The same for the inner block of rows from `first` on.
    TEPHRA_DEVICE void spill_rows(int first, SharedTile<T> slab) const {
        TEPHRA_UNROLL
        for (int r = 0; r < rows; ++r) {
            if (static_cast<unsigned>(row(r) - first) >= ib) continue;
            TEPHRA_UNROLL
            for (int item = 0; item < 2 * inner_blocks; ++item)
                slab(row(r) - first, first_column(item / 2) + pair_ + item % 2) =
                    entries_[item / 2][r][item % 2];
        }
    }

    /// C -= A B^H, or A B^T unless it Conjugates, for matrices of `depth` columns in global memory.
    /// The ring has ring_rows rows. Ends with a barrier.
    template <bool Conjugates = true>
    TEPHRA_DEVICE void subtract(Strided<T> A, Strided<T> B, int depth, SharedTile<T> ring) {
        using Runs = RunWalk<T, Order, stage_depth>;
        if constexpr (length > 1) {
            if (Runs::suits(A, region_.rows) && Runs::suits(B, region_.cols))
                return subtract_by<Runs, Conjugates>(A, B, depth, ring);
        }
        subtract_by<ColumnWalk<T, Order, stage_depth>, Conjugates>(A, B, depth, ring);
    }

    /// The same for an inner block of each in shared memory, and for C's inner blocks from column
    /// `first` on.
    template <bool Conjugates = true>
    TEPHRA_DEVICE void subtract_inner_block(SharedTile<T> A, SharedTile<T> B, int first = 0) {
        // Tensor cores share the inner dimension among the lanes.
        const int first_k = by_mma<T> ? pair_ : 0;
        Left a;
        TEPHRA_UNROLL
        for (int k = 0; k < inner; ++k) {
            TEPHRA_UNROLL
            for (int r = 0; r < rows; r += length)
                a[k][r / length] = A.template run<length>(first_k + k, row(r));
        }
        // From the right, so that one branch passes all that are left out.
        TEPHRA_UNROLL
        for (int o = inner_blocks - 1; o >= 0; --o) {
            if (first > 0 && first_column(o) < first) break;
            if constexpr (by_mma<T>) {
                const SharedTile<T> b = B.from(pair_, first_column(o) + lane() / 4);
                subtract_by_mma(
                    entries_[o], [&](int r, int k) { return a[k][r / length][r % length]; },
                    conj_if(Conjugates, b(0, 0)), conj_if(Conjugates, b(1, 0)));
            } else {
                subtract_by_fma<Conjugates>(entries_[o], a, B.from(0, first_column(o) + pair_));
            }
        }
    }

private:
    static constexpr int warps_across = square_threads / Order;
    static constexpr int inner_blocks = Order / ib / warps_across;

    /// Of each of its inner blocks, a lane holds four rows by a pair of columns. Its rows come in
    /// runs.
    static constexpr int rows = 4;
    static constexpr int length = per_access<T>;
    static constexpr int inner = by_mma<T> ? 2 : ib;
    using Tile = T[rows][2];
    using Left = AlignedVector<T, length>[inner][rows / length];

    static TEPHRA_DEVICE int row_offset(int r) { return r / length * ib * length + r % length; }
    [[nodiscard]] TEPHRA_DEVICE int row(int r) const { return first_row_ + row_offset(r); }

    [[nodiscard]] TEPHRA_DEVICE int first_column(int o) const {
        return (o * warps_across + first_inner_block_) * ib;
    }

    /// Calls visit(o, r, c, its place in `matrix`, whether it is in the region) for the entries of
    /// Count inner blocks.
    template <int Count, class Visit>
    TEPHRA_DEVICE void walk(Strided<T> matrix, int first, Visit visit) const {
        TEPHRA_UNROLL
        for (int o = first; o < first + Count; ++o) {
            TEPHRA_UNROLL
            for (int c = 0; c < 2; ++c) {
                const int j = first_column(o) + pair_ + c;
                T* gmem = matrix.from(first_row_, j).data;
                TEPHRA_UNROLL
                for (int r = 0; r < rows; ++r) {
                    visit(o, r, c, gmem, region_.has(row(r), j));
                    gmem += matrix.distance(row_offset(r + 1) - row_offset(r), 0);
                }
            }
        }
    }

    template <class Walk, bool Conjugates>
    TEPHRA_DEVICE void subtract_by(Strided<T> A, Strided<T> B, int depth, SharedTile<T> ring) {
        Walk from_A(A, {region_.rows, depth});
        Walk from_B(B, {region_.cols, depth});
        const auto stage = [&](unsigned number) {
            return ring.from(number % stages * 2 * stage_depth, 0);
        };
        const int count = static_cast<int>(ceil_div(depth, stage_depth));
        TEPHRA_NO_UNROLL
        for (int arriving = 0; arriving < count + stages - 1; ++arriving) {
            const int arrived = arriving - (stages - 1);
            if (arrived >= 0) {
                cp_async_wait<stages - 2>();
                sync_block();
            }
            if (arriving < count) {
                from_A.start_load(stage(arriving));
                from_B.start_load(stage(arriving).from(stage_depth, 0));
            }
            cp_async_commit();
            if (arrived < 0) continue;
            TEPHRA_UNROLL
            for (int k = 0; k < stage_depth; k += ib) {
                subtract_inner_block<Conjugates>(stage(arrived).from(k, 0),
                                                 stage(arrived).from(stage_depth + k, 0));
            }
        }
        sync_block();
    }

    template <bool Conjugates>
    static TEPHRA_DEVICE void subtract_by_fma(Tile& C, const Left& a, SharedTile<T> B) {
        struct alignas(sizeof(T) == 4 ? 8 : 16) Pair {
            T entries[2];
        };
        TEPHRA_UNROLL
        for (int k = 0; k < inner; ++k) {
            const Pair b = reinterpret_cast<const Pair&>(B(k, 0));
            TEPHRA_UNROLL
            for (int item = 0; item < 2 * rows; ++item) {
                const int r = item / 2;
                T& entry = C[r][item % 2];
                entry = subtract_product(entry, a[k][r / length][r % length],
                                         conj_if(Conjugates, b.entries[item % 2]));
            }
        }
    }

    Region region_;
    int first_row_ = thread() / (warps_across * warp_size) * warp_size + lane() / 4 * length;
    int first_inner_block_ = warp() % warps_across;
    int pair_ = lane() % 4 * 2;  ///< the first of the lane's columns in an inner block
    Tile entries_[inner_blocks] = {};
};

/// The shared memory of BlockTile::subtract. It fits in every GPU's.
template <class T, int Order>
struct PipelineStorage {
    TEPHRA_HOST_DEVICE explicit PipelineStorage(SharedArena& arena)
        : slab(arena.slab<T>(BlockTile<T, Order>::ring_rows, Order)) {}

    static std::size_t bytes() { return SharedArena::bytes_for<PipelineStorage>(); }

    SharedTile<T> slab;
};

}  // namespace tephra::device
