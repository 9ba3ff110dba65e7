// What the tuning tables choose. docs/tuning.md has the same list.

#include <array>

#include "runtime/tuning.hpp"

namespace tephra::z::gesvd {

/// By max(m, n). jacobi gives each matrix a thread, and gives way to bidiagonal at sizes that
/// registers cannot hold.
enum class Variant { bidiagonal, jacobi };
inline constexpr std::array<std::string_view, 2> variants{"bidiagonal", "jacobi"};
inline constinit tuning::Parameter variant({"gesvj_batched", precision, "variant", variants});

// These are as heev's, by the columns that are left, and by min(m, n).

inline constexpr std::array<std::string_view, 4> entry_counts{"32", "16", "64", "128"};
inline constinit tuning::Parameter entries({"gesvj_batched", precision, "entries", entry_counts});
inline constexpr std::array<std::string_view, 6> handovers{"0", "16", "32", "64", "96", "128"};
inline constinit tuning::Parameter handover({"gesvj_batched", precision, "handover", handovers});

/// Both sets of vectors of a larger one would not fit every GPU's shared memory.
inline constexpr std::array<std::string_view, 3> leaves{"32", "16", "48"};
inline constinit tuning::Parameter leaf({"gesvj_batched", precision, "leaf", leaves});

}  // namespace tephra::z::gesvd
