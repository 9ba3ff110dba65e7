// Where the entries of a strided batch lie.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tephra-support.h"

namespace {

/// Whether some member's start is from `least` to `most`, for a stride that is not negative.
bool has_start_within(const tephra_extent_t& batch, ptrdiff_t least, ptrdiff_t most) {
    if (most < 0 || batch.count <= 0) return false;
    const ptrdiff_t member = batch.stride > 0 ? std::min(most / batch.stride, batch.count - 1) : 0;
    return member * batch.stride >= least;
}

bool is_empty(const tephra_extent_t& batch) {
    return batch.rows <= 0 || batch.cols <= 0 || batch.count <= 0;
}

}  // namespace

int tephra_members_overlap(tephra_extent_t batch) {
    if (is_empty(batch) || batch.ld < batch.rows) return 0;
    batch.stride = std::abs(std::max(batch.stride, -PTRDIFF_MAX));
    if (batch.stride >= (batch.cols - 1) * batch.ld + batch.rows) return 0;

    // A later member's first column would meet one of the first member's.
    --batch.count;
    for (ptrdiff_t j = 0; j < batch.cols; ++j) {
        const ptrdiff_t column = j * batch.ld - batch.stride;
        if (has_start_within(batch, column - batch.rows + 1, column + batch.rows - 1)) return 1;
    }
    return 0;
}

int tephra_extent_holds(tephra_extent_t batch, ptrdiff_t offset) {
    if (is_empty(batch) || batch.ld < batch.rows) return 0;
    if (batch.stride < 0) offset -= (batch.count - 1) * batch.stride;
    batch.stride = std::abs(batch.stride);
    if (!has_start_within(batch, offset - (batch.cols - 1) * batch.ld - batch.rows + 1, offset))
        return 0;

    for (ptrdiff_t j = 0; j < batch.cols; ++j) {
        const ptrdiff_t in_column = offset - j * batch.ld;
        if (has_start_within(batch, in_column - batch.rows + 1, in_column)) return 1;
    }
    return 0;
}
