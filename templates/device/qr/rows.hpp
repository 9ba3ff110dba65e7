// Householder QR of a matrix whose rows are in registers: those of one thread, or of a group's
// lanes in turn. What the registers hold past the last row must be zeros. The taus are one more
// column.
//
// Lanes has what a Reflector asks of a column's lanes in teams.hpp, with a constant `lanes`, and
//   from_lane(value, lane)    that lane's value
//   exchange(value, mask)     as shuffle_xor, if there is more than one lane
#pragma once

#include "templates/device/qr/lane_sums.hpp"
#include "templates/device/qr/reflector.hpp"

namespace tephra::device {

/// The entries of column k below the diagonal, as a Reflector asks for them.
template <class T, int Rows, int Cols, class Lanes>
struct TailInRows : Lanes {
    const T (&entries)[Rows][Cols];
    int k;

    template <class Measure, class Combine>
    [[nodiscard]] TEPHRA_HOST_DEVICE RealOf<T> fold(Measure measure, Combine combine) const {
        RealOf<T> total = 0;
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            const RealOf<T> own = measure(entries[r][k]);
            if (r * Lanes::lanes + this->lane > k) total = combine(total, own);
        }
        return this->reduce(total, combine);
    }
};

/// C -= tau v v^H C from column First on, for the v that is below (k, k) of V, which may be C.
template <int First, class Lanes, class T, int Rows, int Steps, int Cols>
TEPHRA_HOST_DEVICE void reflect_rows(const Lanes& lanes, const T (&V)[Rows][Steps], int k, T tau,
                                     T (&C)[Rows][Cols]) {
    constexpr int width = Lanes::lanes;
    constexpr int count = lesser(width, Cols - First);
    T v[Rows];
    TEPHRA_UNROLL
    for (int r = 0; r < Rows; ++r) {
        const int i = r * width + lanes.lane;
        const T entry = V[r][k];
        v[r] = i > k ? entry : make_scalar<T>(i == k ? 1 : 0);
    }
    const auto term = [&](int j) {
        T dot{};
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            if (r >= k / width) dot = subtract_product(dot, -conj(v[r]), C[r][j]);
        }
        return dot;
    };
    const T weights = tau * sum_for_each_lane<width, First, Cols, T>(lanes, term);
    TEPHRA_UNROLL
    for (int w = 0; w < count; ++w) {
        T weight = weights;  // every lane has a lone sum
        if constexpr (count > 1) weight = lanes.from_lane(weights, w);
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            const T reflected = subtract_product(C[r][First + w], v[r], weight);
            if (r * width + lanes.lane >= k) C[r][First + w] = reflected;
        }
    }
    if constexpr (First + count < Cols) reflect_rows<First + count>(lanes, V, k, tau, C);
}

/// For a matrix of M rows in all, from step K on, in LAPACK's storage. The taus start as zeros.
/// nvcc would not unroll a loop over the steps of the larger orders.
template <int M, int K = 0, class Lanes, class T, int Rows, int Cols, int TauRows>
TEPHRA_HOST_DEVICE void qr_of_rows([[maybe_unused]] const Lanes& lanes,
                                   [[maybe_unused]] T (&entries)[Rows][Cols],
                                   [[maybe_unused]] T (&taus)[TauRows][1]) {
    // A real last row needs no reflection.
    if constexpr (K < lesser(is_complex<T> ? M : M - 1, Cols)) {
        constexpr int width = Lanes::lanes;
        const auto H = Reflector<T>::of(lanes.from_lane(entries[K / width][K], K % width),
                                        TailInRows<T, Rows, Cols, Lanes>{lanes, entries, K});
        if (lanes.lane == K % width) {
            entries[K / width][K] = make_scalar<T>(H.beta);
            taus[K / width][0] = H.tau;
        }
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            const T below = H(entries[r][K]);
            if (r * width + lanes.lane > K) entries[r][K] = below;
        }
        if constexpr (K + 1 < Cols) reflect_rows<K + 1>(lanes, entries, K, conj(H.tau), entries);
        qr_of_rows<M, K + 1>(lanes, entries, taus);
    }
}

/// C = Q C, or Q^H C, for the Q of so many reflections.
template <int Steps, bool Adjoint, class Lanes, class T, int Rows, int Cols, int TauRows, int Sides>
TEPHRA_HOST_DEVICE void apply_rows(const Lanes& lanes, const T (&V)[Rows][Cols],
                                   const T (&taus)[TauRows][1], T (&C)[Rows][Sides]) {
    TEPHRA_UNROLL
    for (int turn = 0; turn < Steps; ++turn) {
        const int k = Adjoint ? turn : Steps - 1 - turn;
        const T tau = lanes.from_lane(taus[k / Lanes::lanes][0], k % Lanes::lanes);
        reflect_rows<0>(lanes, V, k, conj_if(Adjoint, tau), C);
    }
}

}  // namespace tephra::device
