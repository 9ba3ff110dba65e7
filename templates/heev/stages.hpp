// A reduction to tridiagonal or bidiagonal form goes in stages. Each kernel leaves a smaller matrix
// to the next, which needs less memory and fewer threads.

#include <climits>

namespace tephra::z::heev {

/// For a matrix that may have to be reduced in global memory, whose columns should start at lines
/// of the cache.
constexpr int working_ld(int rows) {
    constexpr int line = 128 / sizeof(Scalar);
    return rows > 8 * line && rows < INT_MAX - line ? round_up(rows, line) : rows;
}

/// Calls take(done, left, on_chip) for each stage of a matrix of n columns: it starts after `done`
/// of them, and leaves `left`. fits(cols) says whether shared memory holds the last `cols`.
template <class Fits, class Take>
void for_each_stage(int n, const tuning::Parameter& handover, const Queue& queue, Fits fits,
                    Take take) {
    for (int cols = n; cols > 0;) {
        const bool on_chip = fits(cols);
        int left = on_chip ? handover.number(queue.device, cols) : 0;
        if (left >= cols) left = 0;
        while (!on_chip && fits(left + 1)) ++left;
        take(n - cols, left, on_chip);
        cols = left;
    }
}

}  // namespace tephra::z::heev
