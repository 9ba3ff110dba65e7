// QR by one block, a column at a time: of an inner block in shared memory, or of a matrix of any
// size where it lies.

#include "runtime/device/group.hpp"
#include "templates/device/qr/quick_arithmetic.hpp"

namespace tephra::z::geqrf::kernels {
namespace {

/// What is below a column's diagonal entry. Each warp goes through all of it, and so needs no word
/// from the others.
template <class View>
struct Tail : device::QuickArithmetic {
    View column;
    int rows;

    template <class Measure, class Combine>
    [[nodiscard]] TEPHRA_DEVICE Real fold(Measure measure, Combine combine) const {
        Real total = 0;
        for (int i = 1 + device::lane(); i < rows; i += device::warp_size)
            total = combine(total, measure(column(i, 0)));
        return device::Group<device::warp_size>::reduce(total, combine);
    }

    static TEPHRA_DEVICE bool any(bool vote) { return vote; }
};

/// c = H^H c by a group of lanes, for the v that is below the first entry of a column. A group with
/// no rows only keeps its warp company.
template <class View>
TEPHRA_DEVICE void apply_reflector(View v, Scalar tau, View c, int rows, int lanes) {
    const int lane = device::thread() & (lanes - 1);
    const bool has_first = lane == 0 && rows > 0;
    Scalar dot = has_first ? c(0, 0) : Scalar{};
    TEPHRA_UNROLL_BY(4)
    for (int i = 1 + lane; i < rows; i += lanes)
        dot = subtract_product(dot, -conj(v(i, 0)), c(i, 0));
    for (int mask = lanes / 2; mask > 0; mask /= 2) dot += device::shuffle_xor(dot, mask);
    const Scalar weight = conj(tau) * dot;
    if (has_first) c(0, 0) -= weight;
    // In global memory, an H100 can take three times as long if loads overtake the stores.
    TEPHRA_UNROLL_BY((std::is_same_v<View, Matrix<Scalar>> ? 1 : 4))
    for (int i = 1 + lane; i < rows; i += lanes)
        c(i, 0) = subtract_product(c(i, 0), v(i, 0), weight);
}

/// A reflection is applied to each column by `lanes` lanes, a power of two. Ends with a barrier.
template <class View>
TEPHRA_DEVICE void factor_columns(View a, int rows, int cols, Scalar* taus, int lanes) {
    const int shift = device::highest_bit(lanes);
    TEPHRA_NO_UNROLL
    for (int k = 0; k < lesser(rows, cols); ++k) {
        const View v = a.from(k, k);
        const auto H = Reflector<Scalar>::of(v(0, 0), Tail<View>{{}, v, rows - k});
        device::sync_block();
        for (int i = device::thread(); i < rows - k; i += device::thread_count())
            v(i, 0) = i == 0 ? make_scalar<Scalar>(H.beta) : H(v(i, 0));
        if (device::thread() == 0) taus[k] = H.tau;
        device::sync_block();
        if (H.tau == Scalar{}) continue;

        for (int first = k + 1; first < cols; first += device::thread_count() >> shift) {
            const int j = first + (device::thread() >> shift);
            apply_reflector(v, H.tau, a.from(k, lesser(j, cols - 1)), j < cols ? rows - k : 0,
                            lanes);
        }
        device::sync_block();
    }
}

constexpr int unblocked_threads = 512;
constexpr int column_lanes = 16;

/// Left to itself, ptxas aims at more blocks than a tall batch has, and spills.
TEPHRA_KERNEL(unblocked_threads, device::blocks_that_fit(unblocked_threads, 64))
unblocked_kernel(GeqrfArgs task) {
    const Index member = device::block();
    factor_columns(task.A[member], task.A.rows, task.A.cols, task.taus[member].data, column_lanes);
    if (device::thread() == 0) task.info[member] = 0;
}

}  // namespace

void factor_unblocked(const GeqrfArgs& task, const Queue& queue) {
    const int groups = lesser(task.A.cols, unblocked_threads / column_lanes);
    const int threads = round_up(groups * column_lanes, device::warp_size);
    device::launch<unblocked_kernel>(queue, {task.A.count, threads}, task);
}

}  // namespace tephra::z::geqrf::kernels
