// Turns a size that is known at run time into a template argument.
#pragma once

#include <array>

namespace tephra {

/// The sizes for which a kernel is compiled, from the smallest up.
template <int... Largest>
struct Sizes {
    static constexpr std::array values{Largest...};
};

/// One of them, which also serves all that are too large for the one before it.
template <int Largest, int Smallest>
struct SizeRange {
    static constexpr int value = Largest;
    static constexpr int smallest = Smallest;
};

/// Returns visit(SizeRange), for the first of the sizes that is at least n, or else for the last.
template <int Smallest = 1, int First, int... Rest, class Visit>
auto dispatch(int n, Sizes<First, Rest...> /*sizes*/, Visit visit) {
    if constexpr (sizeof...(Rest) > 0) {
        if (n > First) return dispatch<First + 1>(n, Sizes<Rest...>{}, visit);
    }
    return visit(SizeRange<First, Smallest>{});
}

}  // namespace tephra
