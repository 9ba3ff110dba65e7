// Householder QR of a tall and narrow matrix, in which each thread has whole rows.
//
// A step is one pass over the rows and one sum over the threads. The pass applies a reflection, and
// takes the next column's products with itself and with the later columns. That column is not yet
// scaled to v, so if a product is near an end of the range, the step scales it and starts again.
#pragma once

#include "runtime/device/block_channel.hpp"
#include "runtime/device/scalar_shuffles.hpp"
#include "templates/device/qr/lane_sums.hpp"
#include "templates/device/qr/magnitudes.hpp"
#include "templates/device/qr/teams.hpp"

namespace tephra::device {

/// A matrix by columns, whose rows move in runs of Length. Rows that fill the last run are zeros.
template <class T, int Length, class Offset>
struct PanelColumns {
    static constexpr int length = Length;
    struct alignas(Length * sizeof(T)) Run {
        T entries[Length];
    };

    T* data;
    int ld;

    TEPHRA_DEVICE T& operator()(Offset i, int j) const { return data[i + Offset{j} * ld]; }
    [[nodiscard]] TEPHRA_DEVICE Run& run(Offset i, int j) const {
        return reinterpret_cast<Run&>((*this)(i, j));
    }
};

/// For one column: its product with the step's column below the diagonal, and its entry in the
/// step's row.
template <class T>
struct ColumnSums {
    T dot;
    T head;

    TEPHRA_DEVICE void operator+=(const ColumnSums& other) {
        dot += other.dot;
        head += other.head;
    }
};

/// For a team that has all the rows.
struct NoExchange {
    static TEPHRA_DEVICE bool has_top() { return true; }

    template <class Own>
    static TEPHRA_DEVICE void share(int /*first*/, Own /*own*/) {}

    template <class Own>
    static TEPHRA_DEVICE auto total(int j, Own own) {
        return own(j);
    }
};

/// For the blocks along x, of which each has some rows, and the first has the top square. Each adds
/// up all their sums, in the same order.
template <class T>
class BlockExchange {
public:
    using Sums = ColumnSums<T>;
    using Channel = BlockChannel<Sums>;

    /// Two sets take turns, since a block is never two rounds ahead of another.
    static TEPHRA_HOST_DEVICE Index channels_for(Index blocks, int cols) {
        return 2 * blocks * cols;
    }

    /// The channels start as zeros. `received` has `cols` entries for each warp.
    TEPHRA_DEVICE BlockExchange(Channel* channels, Sums* received, int cols)
        : channels_(channels), received_(received), cols_(cols) {}

    static TEPHRA_DEVICE bool has_top() { return block() == 0; }

    /// Of own(j), for the columns from `first` on. Ends with a barrier.
    template <class Own>
    TEPHRA_DEVICE void share(int first, Own own) {
        Channel* const set = channels_ + ++round_ % 2 * block_count() * cols_;
        for (int j = first + thread(); j < cols_; j += thread_count())
            set[block() * cols_ + j].send(own(j), round_);
        sync_block();
        for (int j = first + lane(); j < cols_; j += warp_size)
            received_[warp_ * cols_ + j] = receive(set + j);
        sync_block();
    }

    template <class Own>
    [[nodiscard]] TEPHRA_DEVICE Sums total(int j, Own /*own*/) const {
        Sums sums = received_[j];
        for (int other = 1; other < warp_count(); ++other) sums += received_[other * cols_ + j];
        return sums;
    }

private:
    /// From this warp's share of the blocks, a few at a time.
    [[nodiscard]] TEPHRA_DEVICE Sums receive(const Channel* channels) const {
        constexpr int at_once = 4;
        const auto blocks = static_cast<int>(block_count());
        Sums sums{};
        for (int first = warp_; first < blocks; first += at_once * warp_count()) {
            Sums messages[at_once] = {};
            for (bool whole = false; !whole;) {
                whole = true;
                TEPHRA_UNROLL
                for (int turn = 0; turn < at_once; ++turn) {
                    const int other = first + turn * warp_count();
                    if (other < blocks)
                        whole &= channels[Index{other} * cols_].try_receive(messages[turn], round_);
                }
                if (!whole) pause();
            }
            TEPHRA_UNROLL
            for (const Sums& message : messages) sums += message;
        }
        return sums;
    }

    Channel* channels_;
    Sums* received_;
    int cols_;
    int warp_ = warp();
    unsigned round_ = 0;
};

/// The entries of a PanelQr's `board`, in shared memory.
TEPHRA_HOST_DEVICE constexpr Index panel_board(int threads, Index cols) {
    return (ceil_div(threads, warp_size) + 1) * cols;
}

/// For a GroupTeam of four lanes or more, or a BlockTeam.
template <class T, class Columns, class Team, class Exchange>
class PanelQr {
public:
    TEPHRA_DEVICE PanelQr(const Team& team, Exchange& exchange, Columns a, int rows, int cols,
                          T* board)
        : team_(team),
          exchange_(exchange),
          a_(a),
          rows_(rows),
          cols_(cols),
          weights_(board),
          dots_(board + cols) {}

    /// Of the first `steps` columns, whose reflections meet all the others. Every thread calls
    /// note(k, tau). Ends with a barrier.
    template <class Note>
    TEPHRA_DEVICE void factor(int steps, Note note) const {
        pass<false>(0, {});
        TEPHRA_NO_UNROLL
        for (int k = 0; k < steps; ++k) {
            bool safe = true;
            Reflector<T> H = weigh(k, {}, false, true, safe);
            const bool scales = team_.any(!safe);
            if (any_lane(scales)) [[unlikely]] {
                const Reflector<T> scaled = weigh_scaled(k, scales);
                if (scales) H = scaled;
            }
            note(k, H.tau);
            pass<true>(k + 1, H);
        }
        team_.sync();
    }

private:
    using Real = RealOf<T>;
    using Run = typename Columns::Run;
    using Row = std::conditional_t<Columns::length == 1, Index, int>;
    static constexpr int length = Columns::length;
    static constexpr bool is_group = Team::shares_warp;

    /// The columns that a thread takes at a time.
    static constexpr int width = is_group ? 4 : 8;

    /// Two powers of two, since no one number brings a subnormal column near to 1.
    struct Scale {
        Real first = 1;
        Real second = 1;

        static TEPHRA_DEVICE Scale of(Real size) {
            const Real first = scale_for(size);
            return {first, size > 0 && first > 1 ? scale_for(size * first) : 1};
        }

        TEPHRA_DEVICE T operator()(T entry) const { return entry * first * second; }
    };

    [[nodiscard]] TEPHRA_DEVICE int lanes() const { return is_group ? team_.size : warp_size; }

    // This thread's runs.

    [[nodiscard]] TEPHRA_DEVICE Row first_row() const { return Row{team_.rank} * length; }
    [[nodiscard]] TEPHRA_DEVICE Row row_step() const { return Row{team_.size} * length; }

    /// Row k among this team's own. All of another block's are below it.
    [[nodiscard]] TEPHRA_DEVICE int own_row(int k) const { return exchange_.has_top() ? k : -1; }

    /// Takes the products of column k, below its diagonal, with the columns from k on. If it
    /// Reflects, it first makes column k - 1 into H's v, and applies that.
    template <bool Reflects>
    TEPHRA_DEVICE void pass(int k, const Reflector<T>& H) const {
        pass_over<Reflects, true>(k, k, H);
        TEPHRA_NO_UNROLL
        for (int first = k + width; first < cols_; first += width)
            pass_over<Reflects, false>(k, first, H);
    }

    template <bool Reflects, bool First>
    TEPHRA_DEVICE void pass_over(int k, int first, const Reflector<T>& H) const {
        const int count = cols_ - first;
        T weights[width] = {};
        T dots[width] = {};
        TEPHRA_UNROLL
        for (int c = 0; c < width; ++c) {
            if (Reflects && c < count) weights[c] = weights_[first + c];
        }
        TEPHRA_NO_UNROLL
        for (Row i = first_row(); i < rows_; i += row_step()) {
            Run runs[width] = {};
            TEPHRA_UNROLL
            for (int c = 0; c < width; ++c) {
                if (c < count) runs[c] = a_.run(i, first + c);
            }
            Run x{};
            if constexpr (!First) x = a_.run(i, k);
            if constexpr (Reflects) reflect(runs, vector_at<First>(i, k - 1, H), weights, i, first);
            add_products(dots, First ? runs[0] : x, runs, own_row(k) - i);
        }
        post(dots, first, count);
    }

    /// Of the runs at row i of the columns from `first` on, which it stores too.
    TEPHRA_DEVICE void reflect(Run (&runs)[width], const Run& v, const T (&weights)[width], Row i,
                               int first) const {
        TEPHRA_UNROLL
        for (int c = 0; c < width; ++c) {
            TEPHRA_UNROLL
            for (int e = 0; e < length; ++e)
                runs[c].entries[e] = subtract_product(runs[c].entries[e], v.entries[e], weights[c]);
            if (c < cols_ - first) a_.run(i, first + c) = runs[c];
        }
    }

    /// Of the entries after number `diagonal`.
    static TEPHRA_DEVICE void add_products(T (&dots)[width], Run x, const Run (&runs)[width],
                                           Row diagonal) {
        TEPHRA_UNROLL
        for (int e = 0; e < length; ++e) {
            const T factor = e > diagonal ? -conj(x.entries[e]) : T{};
            TEPHRA_UNROLL
            for (int c = 0; c < width; ++c)
                dots[c] = subtract_product(dots[c], factor, runs[c].entries[e]);
        }
    }

    /// A run of step k's v, with its 1 and its zeros. If it Makes that, the column gets it.
    template <bool Makes>
    [[nodiscard]] TEPHRA_DEVICE Run vector_at(Row i, int k, const Reflector<T>& H) const {
        const int diagonal = own_row(k);
        Run stored = a_.run(i, k);
        Run v;
        TEPHRA_UNROLL
        for (int e = 0; e < length; ++e) {
            T& entry = stored.entries[e];
            if (Makes && i + e >= diagonal)
                entry = i + e == diagonal ? make_scalar<T>(H.beta) : entry * H.factor;
            v.entries[e] = i + e > diagonal ? entry : make_scalar<T>(i + e == diagonal ? 1 : 0);
        }
        if (Makes) a_.run(i, k) = stored;
        return v;
    }

    /// Puts the sums over the warp on the board.
    TEPHRA_DEVICE void post(const T (&dots)[width], int first, int count) const {
        struct Lanes {
            int lane;
            static TEPHRA_DEVICE T exchange(T value, int mask) {
                return shuffle_scalar_xor(value, mask);
            }
        };
        T sum = sum_for_each_lane<width, 0, width, T>(Lanes{team_.rank},
                                                      [&](int c) { return dots[c]; });
        for (int mask = width; mask < lanes(); mask *= 2) sum += shuffle_scalar_xor(sum, mask);
        if (const int column = team_.rank & (lanes() - 1); column < lesser(width, count))
            dots_[(is_group ? 0 : team_.rank / warp_size * cols_) + first + column] = sum;
    }

    /// Waits for all that was posted. Returns a function that gives a column's ColumnSums.
    [[nodiscard]] TEPHRA_DEVICE auto gather(int k) const {
        const auto own = [this, k](int j) {
            ColumnSums<T> sums{dots_[j], exchange_.has_top() ? a_(k, j) : T{}};
            for (int other = 1; !is_group && other < warp_count(); ++other)
                sums.dot += dots_[other * cols_ + j];
            return sums;
        };
        team_.sync();
        exchange_.share(k, own);
        return [this, own](int j) { return exchange_.total(j, own); };
    }

    /// Works out how much of v each column loses, if that is `wanted`. What is below the diagonal
    /// of column k has been multiplied by `scale`, and may be known to be `empty` of all but zeros.
    TEPHRA_DEVICE Reflector<T> weigh(int k, Scale scale, bool empty, bool wanted,
                                     bool& safe) const {
        const auto sums_of = gather(k);
        const auto [product, alpha] = sums_of(k);
        const Real squares = real(product);
        safe = is_moderate(squares) && abs2(alpha) < moderate_limit<Real>;
        auto H = Reflector<T>::template of_moderate<QuickArithmetic>(scale(alpha), squares);
        if (scale.first != 1) H.beta = H.beta * reciprocal(scale.second) * reciprocal(scale.first);
        if (empty && imag(alpha) == 0) H = Reflector<T>::identity(alpha);
        for (int j = k + 1 + team_.rank; j < cols_ && wanted; j += team_.size) {
            const auto [dot, head] = sums_of(j);
            safe &= abs1(dot) <= Magnitudes<Real>::largest &&
                    (squares >= 1 || abs1(dot) >= Magnitudes<Real>::tiny);
            weights_[j] = H.tau == T{} ? T{} : conj(H.tau) * (head + conj(H.factor) * dot);
        }
        return H;
    }

    /// A team that needs no scale keeps its warp company. It keeps its weights too, since the
    /// compiler may round this second copy of the arithmetic differently. Ends with a barrier.
    [[nodiscard]] TEPHRA_DEVICE Reflector<T> weigh_scaled(int k, bool scales) const {
        const auto for_own_tail = [&](auto visit) {
            for (Row i = first_row(); i < rows_; i += row_step()) {
                for (int e = 0; e < length; ++e) {
                    if (i + e > own_row(k)) visit(a_(i + e, k));
                }
            }
        };
        T sizes[width] = {};
        for_own_tail([&](const T& entry) { sizes[0] += make_scalar<T>(abs1(entry)); });
        post(sizes, k, 1);
        const auto [size, alpha] = gather(k)(k);
        team_.sync();

        const Scale scale = scales ? Scale::of(std::fmax(real(size), larger_part(alpha))) : Scale{};
        for_own_tail([&](T& entry) { entry = scale(entry); });
        pass<false>(k, {});
        bool safe = true;
        const Reflector<T> H = weigh(k, scale, size == T{}, scales, safe);
        team_.sync();
        return H;
    }

    Team team_;
    Exchange& exchange_;
    Columns a_;
    int rows_;
    int cols_;
    T* weights_;
    T* dots_;  ///< for each warp
};

}  // namespace tephra::device
