// Cuts a triangle into rectangles for gemm, which must not write beyond the diagonal.
#pragma once

#include <algorithm>

#include "runtime/core/range.hpp"
#include "runtime/views.hpp"

namespace tephra {

/// Calls visit(rows, cols, count, step) for all of a lower triangle but the triangles of order
/// `smallest` on its diagonal. A call stands for `count` rectangles, each `step` further down the
/// diagonal than the last.
///
/// Two triangles on the diagonal and the square between them make one of twice the order. All the
/// squares of one order are a batch, so that even the small ones fill the device.
template <class Visit>
void for_each_rectangle(Range triangle, int smallest, Visit visit) {
    const auto at = [&](Index k) { return static_cast<int>(std::min<Index>(k, triangle.end)); };
    for (Index order = smallest; order < triangle.size(); order *= 2) {
        const auto visit_from = [&](Index first, int count, int step) {
            const Range rows{at(first + order), at(first + 2 * order)};
            if (!rows.empty() && count > 0) visit(rows, Range{at(first), rows.begin}, count, step);
        };
        const auto whole = static_cast<int>(triangle.size() / (2 * order));
        visit_from(triangle.begin, whole, static_cast<int>(2 * order));
        visit_from(triangle.begin + 2 * order * whole, 1, 0);
    }
}

}  // namespace tephra
