// LU by wide panels, each of which is applied to the rest of the matrix in one pass.

#include <algorithm>

namespace tephra::z::getrf {

/// For m x n matrices. One block finishes a matrix as soon as so few rows remain that the table
/// would choose that. For the columns from `first` on, the Steps are
///   by_one_block(first, cols), by_halves(first, cols)  factor them, or return false;
///   apply(first, cols)  applies them to all the columns on their right;
///   swap(first, cols)   gives them all later swaps.
/// Returns false, with nothing done, if the first panel is too large for these.
template <class Steps>
bool factor_right_looking(int m, int n, const Steps& steps, const Queue& queue) {
    const int width = stride.number(queue.device, m);
    if (!kernels::can_apply_panel(width, queue)) return false;
    const int diagonal = std::min(m, n);
    int first = 0;
    for (; first < diagonal; first += width) {
        if (variant_for(m - first, queue) != Variant::right_looking &&
            steps.by_one_block(first, n - first))
            break;
        const int cols = std::min(width, diagonal - first);
        if (!steps.by_one_block(first, cols) && !steps.by_halves(first, cols)) return false;
        if (first + cols < n) steps.apply(first, cols);
    }
    for (int later = width; later <= first && later < diagonal; later += width)
        steps.swap(later - width, width);
    return true;
}

}  // namespace tephra::z::getrf
