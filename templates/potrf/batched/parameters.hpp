// What the tuning tables choose. docs/tuning.md has the same list.

#include <array>

#include "runtime/tuning.hpp"

namespace tephra::z::potrf_batched {

/// By n. A way that cannot hold the matrix gives way to one_block.
enum class Variant { one_block, registers, many_blocks, shared };
inline constexpr std::array<std::string_view, 4> variants{"one_block", "registers", "many_blocks",
                                                          "shared"};
inline constinit tuning::Parameter variant({"potrf_batched", precision, "variant", variants});

/// The same for many sizes. Each row of the table is a size class, and so a launch.
inline constinit tuning::Parameter class_variant({"potrf_vbatched", precision, "variant",
                                                  variants});

/// By n: the largest batch for which one_block gives way to many_blocks.
inline constexpr std::array<std::string_view, 5> counts{"0", "64", "256", "1024", "4096"};
inline constinit tuning::Parameter max_batch({"potrf_batched", precision, "batch", counts});

/// By n, or by a class's largest: the order of the squares.
inline constexpr std::array<std::string_view, 2> square_orders{"64", "32"};
inline constinit tuning::Parameter square({"potrf_batched", precision, "square", square_orders});

/// By the same: the warps of a block that holds a matrix in shared memory.
inline constexpr std::array<std::string_view, 4> shared_warps{"4", "1", "2", "8"};
inline constinit tuning::Parameter warps({"potrf_batched", precision, "warps", shared_warps});

/// By n: the most `registers` blocks on a multiprocessor, or 0 for all that fit. A store covers the
/// diagonal's sectors only in part, so memory must send them again if they have left the cache
/// since they were loaded. With too many matrices under way, they have.
inline constexpr std::array<std::string_view, 6> block_limits{"0", "3", "4", "5", "6", "8"};
inline constinit tuning::Parameter most_blocks({"potrf_batched", precision, "blocks",
                                                block_limits});

/// On a CPU: the largest order at which members share the threads, and do without BLAS.
inline constexpr std::array<std::string_view, 3> small_orders{"48", "0", "96"};
inline constinit tuning::Parameter small({"potrf_batched", precision, "small", small_orders});

}  // namespace tephra::z::potrf_batched
