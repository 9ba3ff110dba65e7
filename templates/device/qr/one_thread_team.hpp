// The team of columns.hpp that is one thread, on the host or in a kernel.
#pragma once

#include "runtime/matrix.hpp"
#include "runtime/scalar.hpp"

namespace tephra {

/// It is its own column's lanes too. teams.hpp says what each member means.
struct OneThreadTeam {
    using Offset = Index;
    static constexpr bool shares_warp = false;
    static constexpr int size = 1;
    static constexpr int rank = 0;
    static constexpr int lanes = 1;
    static constexpr int lane = 0;
    static constexpr int column = 0;
    static constexpr int columns = 1;

    static TEPHRA_HOST_DEVICE OneThreadTeam for_columns(int /*count*/) { return {}; }
    static TEPHRA_HOST_DEVICE void sync() {}
    static TEPHRA_HOST_DEVICE bool any(bool vote) { return vote; }

    template <class T, class Combine>
    static TEPHRA_HOST_DEVICE T reduce(T value, Combine /*combine*/) {
        return value;
    }

    template <class Real>
    static TEPHRA_HOST_DEVICE Real root(Real x) {
        return std::sqrt(x);
    }

    template <class Real>
    static TEPHRA_HOST_DEVICE Real reciprocal(Real x) {
        return 1 / x;
    }
};

}  // namespace tephra
