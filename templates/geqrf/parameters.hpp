// What the tuning tables choose. docs/tuning.md has the same list.

#include <algorithm>
#include <array>

#include "runtime/tuning.hpp"

namespace tephra::z::geqrf {

/// By max(m, n). A way that cannot take the shape gives way to slabs, and that to blocked, and that
/// to unblocked. On a CPU, slabs and blocked are LAPACK, and the others are loops on OpenMP's
/// threads.
enum class Variant { slabs, smallsq, unblocked, bordered, panel, blocked };
inline constexpr std::array<std::string_view, 6> variants{"slabs",    "smallsq", "unblocked",
                                                          "bordered", "panel",   "blocked"};
inline constinit tuning::Parameter variant({"geqrf_batched", precision, "variant", variants});

inline Variant variant_for(int m, int n, const Queue& queue) {
    return static_cast<Variant>(variant.choice(queue.device, std::max(m, n)));
}

/// On a CPU.
inline bool suits_lapack(int m, int n, const Queue& queue) {
    const Variant chosen = variant_for(m, n, queue);
    return chosen == Variant::slabs || chosen == Variant::blocked;
}

/// By m: the most columns of a matrix that takes panel in any case, if it has twice as many rows.
inline constexpr std::array<std::string_view, 7> narrow_counts{"0",  "4",  "8", "16",
                                                               "32", "48", "64"};
inline constinit tuning::Parameter narrow({"geqrf_batched", precision, "narrow", narrow_counts});

/// By max(m, n): the largest batch for which slabs gives way to blocked. unmqr follows it too.
inline constexpr std::array<std::string_view, 4> counts{"0", "4", "16", "64"};
inline constinit tuning::Parameter max_batch({"geqrf_batched", precision, "batch", counts});

/// By m: the warps of a block that has a slab, and the blocks that should share a multiprocessor's
/// shared memory. More blocks have narrower slabs.
inline constexpr std::array<std::string_view, 4> warp_counts{"4", "1", "2", "8"};
inline constinit tuning::Parameter warps({"geqrf_batched", precision, "warps", warp_counts});
inline constexpr std::array<std::string_view, 8> block_counts{"1", "2", "3",  "4",
                                                              "6", "8", "12", "16"};
inline constinit tuning::Parameter blocks({"geqrf_batched", precision, "blocks", block_counts});

inline device::Occupancy occupancy_for(int m, const Queue& queue) {
    return {warps.number(queue.device, m), blocks.number(queue.device, m)};
}

/// By max(m, n): the smallsq blocks that should share a multiprocessor's shared memory.
inline constexpr std::array<std::string_view, 4> small_block_counts{"12", "4", "8", "24"};
inline constinit tuning::Parameter small_blocks({"geqrf_batched", precision, "trays",
                                                 small_block_counts});

/// By m: the entries of a panel that each thread should have, and the rows that each block should
/// have if one cannot hold them all.
inline constexpr std::array<std::string_view, 5> entry_counts{"64", "16", "32", "128", "256"};
inline constinit tuning::Parameter entries({"geqrf_batched", precision, "entries", entry_counts});
inline constexpr std::array<std::string_view, 4> row_counts{"256", "128", "512", "1024"};
inline constinit tuning::Parameter share({"geqrf_batched", precision, "share", row_counts});

inline PanelShares panel_shares(int m, const Queue& queue) {
    return {entries.number(queue.device, m), share.number(queue.device, m)};
}

/// By m: the reflections that blocked applies to the rest of a matrix at a time, and the columns of
/// the panels from which it makes those.
inline constexpr std::array<std::string_view, 5> strides{"64", "16", "32", "128", "256"};
inline constinit tuning::Parameter stride({"geqrf_batched", precision, "stride", strides});
inline constexpr std::array<std::string_view, 4> leaves{"32", "8", "16", "64"};
inline constinit tuning::Parameter leaf({"geqrf_batched", precision, "leaf", leaves});

}  // namespace tephra::z::geqrf
