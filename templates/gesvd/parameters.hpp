// What the tuning tables choose. docs/tuning.md has the same list.

#include <array>

#include "runtime/tuning.hpp"

namespace tephra::z::gesvd {

/// By max(m, n). jacobi gives each matrix a thread, and gives way to preconditioned at sizes that
/// registers cannot hold.
enum class Variant { preconditioned, jacobi };
inline constexpr std::array<std::string_view, 2> variants{"preconditioned", "jacobi"};
inline constinit tuning::Parameter variant({"gesvj_batched", precision, "variant", variants});

/// By min(m, n): the entries of the triangle that each thread should have in the last sweeps.
inline constexpr std::array<std::string_view, 4> entry_counts{"16", "8", "32", "64"};
inline constinit tuning::Parameter entries({"gesvj_batched", precision, "entries", entry_counts});

}  // namespace tephra::z::gesvd
