// What the tuning tables choose. docs/tuning.md has the same list.

#include <array>

#include "runtime/tuning.hpp"

namespace tephra::z::heev {

/// By n. jacobi gives each matrix a thread, and gives way to tridiagonal at orders that registers
/// cannot hold.
enum class Variant { tridiagonal, jacobi };
inline constexpr std::array<std::string_view, 2> variants{"tridiagonal", "jacobi"};
inline constinit tuning::Parameter variant({"heev_batched", precision, "variant", variants});

/// By the order that is left: the entries that each thread should have, of a matrix that is being
/// reduced in shared memory.
inline constexpr std::array<std::string_view, 4> entry_counts{"32", "16", "64", "128"};
inline constinit tuning::Parameter entries({"heev_batched", precision, "entries", entry_counts});

/// By the same: the order down to which one kernel reduces it. The next then takes less shared
/// memory. A kernel that works in global memory stops as soon as shared memory holds the rest.
inline constexpr std::array<std::string_view, 6> handovers{"0", "16", "32", "64", "96", "128"};
inline constinit tuning::Parameter handover({"heev_batched", precision, "handover", handovers});

/// By n: the largest tridiagonal matrix that divide and conquer solves in shared memory.
inline constexpr std::array<std::string_view, 4> leaves{"32", "16", "48", "64"};
inline constinit tuning::Parameter leaf({"heev_batched", precision, "leaf", leaves});

}  // namespace tephra::z::heev
