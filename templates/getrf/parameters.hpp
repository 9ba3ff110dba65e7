// What the tuning tables choose. docs/tuning.md has the same list.

#include <array>

#include "runtime/tuning/getter.hpp"

namespace tephra::z::getrf {

/// By max(m, n). A shape that the chosen way cannot take goes to the next that can, in this order,
/// and to blocked last. tiny and two_rows go back to noshfl, and so do the later
/// ones for a square up to order 32.
enum class Variant { blocked, shfl, noshfl, tiny, two_rows, bordered, left_looking, right_looking };
inline constexpr std::array<std::string_view, 8> variants{
    "blocked", "shfl", "noshfl", "tiny", "two_rows", "bordered", "left_looking", "right_looking"};
inline constinit tuning::Parameter variant({"getrf_batched", precision, "variant", variants});

/// For left_looking, by m: the warps of a block, and the blocks that share a multiprocessor's
/// shared memory. More blocks hide each other's pivot searches; fewer have wider slabs, and read L
/// less often.
inline constexpr std::array<std::string_view, 6> warp_counts{"4", "1", "2", "8", "12", "16"};
inline constinit tuning::Parameter warps({"getrf_batched", precision, "warps", warp_counts});
inline constexpr std::array<std::string_view, 8> block_counts{"1", "2", "3", "4",
                                                              "5", "6", "8", "12"};
inline constinit tuning::Parameter blocks({"getrf_batched", precision, "blocks", block_counts});

inline device::Occupancy occupancy_for(int m, const Queue& queue) {
    return {warps.number(queue.device, m), blocks.number(queue.device, m)};
}

/// For right_looking, by m: the columns that it factors at a time.
inline constexpr std::array<std::string_view, 5> strides{"128", "32", "64", "192", "256"};
inline constinit tuning::Parameter stride({"getrf_batched", precision, "stride", strides});

/// For blocked, by max(m, n): the width at which the recursion stops splitting.
inline constexpr std::array<std::string_view, 3> widths{"32", "16", "8"};
inline constinit tuning::Parameter panel_width({"getrf_batched", precision, "panel", widths});

/// For the getters. A CPU has no right_looking.
inline tuning::Widths batched_widths(int m, int n, const Queue& queue) {
    const int leaf = panel_width.number(queue.device, std::max(m, n));
    return {tuning::is_for_cpu(queue) ? leaf : stride.number(queue.device, m), leaf};
}

/// By max(m, n): the largest batch that spreads each matrix over the whole device.
inline constexpr std::array<std::string_view, 8> counts{"0", "1", "2", "4", "8", "16", "32", "64"};
inline constinit tuning::Parameter max_batch({"getrf_native", precision, "batch", counts});

/// For such a batch, by the rows that remain: the columns of a panel, the most of them that one
/// kernel factors, and the order at which a triangular solve stops splitting.
inline constexpr std::array<std::string_view, 6> long_strides{"128", "32",  "64",
                                                              "256", "512", "1024"};
inline constinit tuning::Parameter native_stride({"getrf_native", precision, "stride",
                                                  long_strides});
inline constexpr std::array<std::string_view, 4> native_sizes{"128", "32", "64", "256"};
inline constinit tuning::Parameter native_width({"getrf_native", precision, "panel", native_sizes});
inline constinit tuning::Parameter native_triangle({"getrf_native", precision, "triangle",
                                                    native_sizes});

/// By m: the most rows of a multi-block panel that one block holds.
inline constexpr std::array<std::string_view, 4> row_counts{"512", "64", "128", "256"};
inline constinit tuning::Parameter native_rows({"getrf_native", precision, "rows", row_counts});

/// By m: the most blocks of a cluster that may share such a panel, or 0 for no clusters.
inline constexpr std::array<std::string_view, 5> cluster_sizes{"0", "2", "4", "8", "16"};
inline constinit tuning::Parameter native_cluster({"getrf_native", precision, "cluster",
                                                   cluster_sizes});

/// Without pivoting, by min(m, n): the largest batch that has a block for each square.
inline constexpr std::array<std::string_view, 7> nopiv_counts{"0",  "1",   "4",       "16",
                                                              "64", "256", "16777216"};
inline constinit tuning::Parameter nopiv_batch({"getrf_nopiv_gpu", precision, "batch",
                                                nopiv_counts});

/// For such a batch: how many steps one launch takes, by those that remain; and the order of the
/// squares, by those times the batch's count.
inline constexpr std::array<std::string_view, 6> nopiv_strides{"1024", "64",   "512",
                                                               "2048", "4096", "8192"};
inline constinit tuning::Parameter nopiv_stride({"getrf_nopiv_gpu", precision, "stride",
                                                 nopiv_strides});
inline constexpr std::array<std::string_view, 2> square_orders{"64", "32"};
inline constinit tuning::Parameter nopiv_square({"getrf_nopiv_gpu", precision, "square",
                                                 square_orders});

/// By n: the order at which a solve's recursion stops splitting.
inline constexpr std::array<std::string_view, 4> orders{"32", "16", "8", "2048"};
inline constinit tuning::Parameter triangle_width({"getrs_batched", precision, "triangle", orders});

/// By n, up to 32: the fewest right-hand sides for which each gets a lane, or 0 for never; and the
/// blocks that should then share a multiprocessor's shared memory.
inline constexpr std::array<std::string_view, 10> column_counts{"0", "1", "2",  "3",  "4",
                                                                "6", "8", "12", "16", "24"};
inline constinit tuning::Parameter min_columns({"getrs_batched", precision, "nrhs", column_counts});
inline constexpr std::array<std::string_view, 4> column_block_counts{"4", "8", "12", "24"};
inline constinit tuning::Parameter column_blocks({"getrs_batched", precision, "blocks",
                                                  column_block_counts});

/// For fewer, by n * nrhs: whether the factors are in registers, or B in shared memory.
enum class SolveVariant { registers, shared };
inline constexpr std::array<std::string_view, 2> solve_variants{"registers", "shared"};
inline constinit tuning::Parameter solve_variant({"getrs_batched", precision, "variant",
                                                  solve_variants});

/// By n: the warps of a block that has B in shared memory.
inline constinit tuning::Parameter solve_warps({"getrs_batched", precision, "warps", warp_counts});

}  // namespace tephra::z::getrf
