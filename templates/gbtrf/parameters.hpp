// What the tuning tables choose. docs/tuning.md has the same list.

#include <array>

#include "runtime/tuning.hpp"

namespace tephra::z::gbtrf {

/// The size by which these are looked up: kl + ku + 1, or n if that is less.
inline int width_of(const Band& band) {
    return band.reach + 1;
}

/// And those of the solve with L: kl + 1.
inline int height_of(const Band& band) {
    return band.below + 1;
}

/// A way that cannot take the band gives way to panels, and that to unblocked.
enum class Variant { panels, window, unblocked };
inline constexpr std::array<std::string_view, 3> variants{"panels", "window", "unblocked"};
inline constinit tuning::Parameter variant({"gbtrf_batched", precision, "variant", variants});

/// The columns that move between global and shared memory at a time, for a window and for L.
inline constexpr std::array<std::string_view, 4> chunks{"4", "2", "8", "16"};
inline constinit tuning::Parameter chunk({"gbtrf_batched", precision, "chunk", chunks});
inline constinit tuning::Parameter solve_chunk({"gbtrs_batched", precision, "chunk", chunks});

/// The columns of a panel. The complex precisions stop at 16.
inline constexpr std::array<std::string_view, 3> panel_widths{"32", "16", "8"};
inline constinit tuning::Parameter panel_width({"gbtrf_batched", precision, "panel", panel_widths});

/// The warps of a block that works by panels. A tall panel may get more.
inline constexpr std::array<std::string_view, 5> warp_counts{"8", "1", "2", "4", "16"};
inline constinit tuning::Parameter warps({"gbtrf_batched", precision, "warps", warp_counts});

/// How many of those blocks should share a multiprocessor, which sets the width of their slabs.
inline constexpr std::array<std::string_view, 8> block_counts{"2", "1", "3",  "4",
                                                              "6", "8", "12", "16"};
inline constinit tuning::Parameter blocks({"gbtrf_batched", precision, "blocks", block_counts});

/// For L. in_place takes the bands that shared memory cannot.
enum class SolveVariant { staged, in_place };
inline constexpr std::array<std::string_view, 2> solve_variants{"staged", "in_place"};
inline constinit tuning::Parameter solve_variant({"gbtrs_batched", precision, "variant",
                                                  solve_variants});

/// The most entries of a column of L that one lane takes in a staged solve, until a warp is full.
inline constexpr std::array<std::string_view, 4> shares{"4", "2", "8", "16"};
inline constinit tuning::Parameter share({"gbtrs_batched", precision, "share", shares});

/// The lanes that take one right-hand side in the solve with U.
inline constexpr std::array<std::string_view, 4> lane_counts{"32", "4", "8", "16"};
inline constinit tuning::Parameter upper_lanes({"gbtrs_batched", precision, "lanes", lane_counts});

}  // namespace tephra::z::gbtrf
