// LU of one matrix, left-looking. A group of strips takes all earlier steps in one pass; so, within
// it, does a tile's width of strips, and within that one strip, which is then factored as a panel.

namespace strips {

/// L, where the factorisation has left it.
struct Multipliers {
    Matrix<Pack> a;

    [[nodiscard]] auto square(Index i, Index k) const {
        return [rows = &a(i, strip_of(k)), lane = lane_of(k)](int r, Index c) {
            return rows[r][lane + c];
        };
    }

    /// A tile's squares are too far apart for the processor to foresee the next tile's.
    void prefetch(Index i, Index k) const { __builtin_prefetch(&a(i, strip_of(k))); }
};

/// LAPACK's scan, a row at a time: only a larger entry takes over.
struct Search {
    Real largest = -1;
    int row = 0;

    void consider(Scalar entry, int i) {
        const Real size = abs1(entry);
        row = size > largest ? i : row;
        largest = size > largest ? size : largest;
    }
};

class LU {
public:
    LU(const lu::Member<Scalar>& member, const Space& space, const Prefetcher& next)
        : member_(member), space_(space), next_(next), a_(space.a), m_(member.m), n_(member.n) {}

    /// Returns the first step, from 1, whose pivot is zero; or 0.
    int run() {
        const int all = strips_for(n_);
        for (int s = 0; s < all; ++s) space_.load(member_.a, m_, n_, s, &a_(0, s));
        factor<group_strips, tile_strips, 1>(0, all);
        for (int s = 0; s < all; ++s) space_.store(&a_(0, s), member_.a, m_, n_, s);
        return first_zero_;
    }

private:
    [[nodiscard]] int steps_before(int strip) const { return std::min({strip * width, m_, n_}); }

    /// Factors the strips from `begin` up to `end`, to which all earlier ones have been applied, by
    /// parts of each of these sizes in turn.
    template <int size, int... smaller>
    void factor(int begin, int end) {
        for (int first = begin; first < end; first += size) {
            const int last = std::min(first + size, end);
            apply(steps_before(begin), steps_before(first), first, last);
            if constexpr (sizeof...(smaller) > 0) {
                factor<smaller...>(first, last);
            } else {
                factor_panel(first);
            }
            for (int s = begin; s < first; ++s)
                swap_rows(&a_(0, s), member_.pivots, steps_before(first), steps_before(last));
        }
    }

    /// Applies the steps from `begin` up to `end` to the strips from `first` up to `last`. The
    /// steps end between two tiles, unless the rows end there too.
    [[gnu::noinline]] void apply(int begin, int end, int first, int last) const {
        if (begin == end) return;
        for (int s = first; s < last; ++s) swap_rows(&a_(0, s), member_.pivots, begin, end);
        const Multipliers L{a_};
        const Matrix<Pack> x = a_.from(0, first);
        for (int i = begin; i < m_; i += tile_rows) {
            if (i > begin) update(L, i, begin, std::min(i, end), x, last - first);
            if (i < end) solve_tile(L, i, x, last - first, [](int, Pack row) { return row; });
        }
    }

    void factor_panel(int s) {
        Pack* const strip = &a_(0, s);
        Search search;
        for (int i = steps_before(s); i < m_; ++i) search.consider(strip[i][0], i);
        for (int k = steps_before(s); k < steps_before(s + 1); ++k) {
            next_.step();
            const int lane = k % width;
            if (member_.pivots != nullptr) {
                const int row = std::isnan(abs1(strip[k][lane])) ? k : search.row;
                member_.pivots[k] = row + 1;
                exchange(strip[k], strip[row]);
            }
            if (strip[k][lane] == Scalar{} && first_zero_ == 0) first_zero_ = k + 1;
            search = eliminate(strip, k, m_);
        }
    }

    /// Step k within its strip. It searches the next column on the way.
    static Search eliminate(Pack* strip, int k, int m) {
        const int lane = k % width;
        const int next = (k + 1) % width;
        const Pack top = strip[k];
        const Scalar pivot = strip[k][lane];
        const bool moderate = is_moderate(pivot);
        if (!moderate && pivot != Scalar{}) divide_lane(strip + k + 1, m - k - 1, lane, pivot);
        const Pack divisor = Pack::of(moderate ? pivot : make_scalar<Scalar>(1));
        const Pack inverse = reciprocal(divisor);

        const Integers column = lane_numbers() - lane;
        Search search;
        for (int i = k + 1; i < m; ++i) {
            const Pack multiplier = multiplier_of(Pack::of(strip[i][lane]), divisor, inverse);
            const Pack left = select(column == 0, multiplier, strip[i]);
            strip[i] = select(column > 0, minus_product(left, multiplier, top), left);
            search.consider(strip[i][next], i);
        }
        return search;
    }

    lu::Member<Scalar> member_;
    Space space_;
    Prefetcher next_;
    Matrix<Pack> a_;
    int m_;
    int n_;
    int first_zero_ = 0;
};

Index room(const GesvArgs& task) {
    const Batch<Scalar>& A = task.factoring.A;
    return Space::room(A.rows, std::max(strips_for(A.cols), tile_strips));
}

void work(const GesvArgs& task, Share share) {
    const Batch<Scalar>& A = task.factoring.A;
    const Space space(share.memory, A.rows);
    for (Index b = share.begin; b < share.end; ++b) {
        const Prefetcher next(A, MagmaFull, b + 1, std::min(b + 2, share.end),
                              std::min(A.rows, A.cols));
        task.factoring.report(b, LU(task.factoring[b], space, next).run());
        if (!task.solving.B.empty()) solve(task.solving, b, space);
    }
}

}  // namespace strips
