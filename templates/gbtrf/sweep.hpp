// The solve with L: a step for each column, with that column's swap. The host and all the kernels
// take the same steps.

namespace tephra::z::gbtrf {

/// In a step, column[d] is the multiplier d rows below the diagonal, and x(i) an entry of the
/// right-hand side. A Team is the threads that share both: see Alone and Lanes.
struct LowerSweep {
    magma_trans_t trans;

    [[nodiscard]] TEPHRA_HOST_DEVICE bool transposed() const { return trans != MagmaNoTrans; }

    /// The column that comes at this turn, of those from `first` up to `end`.
    [[nodiscard]] TEPHRA_HOST_DEVICE int column_at(int turn, int first, int end) const {
        return transposed() ? end - 1 - turn : first + turn;
    }

    /// `pivot` is the row, from 0, that was swapped with row k.
    template <class X, class Team>
    TEPHRA_HOST_DEVICE void step(const Band& band, int k, const Scalar* column, int pivot, X x,
                                 const Team& team) const {
        const Diagonals own{1 + team.rank(), band.rows_after(k)};
        if (transposed()) {
            gather(k, column, own, pivot, x, team);
        } else {
            scatter(k, column, own, pivot, x, team);
        }
        team.sync();
    }

    /// All the steps, on the factors and a right-hand side where they lie. At a bad pivot it fills
    /// that with NaN, and returns false.
    template <class Team>
    [[nodiscard]] TEPHRA_HOST_DEVICE bool in_place(const Band& band, Matrix<Scalar> factors,
                                                   const int* pivots, Scalar* x,
                                                   const Team& team) const {
        const auto entry = [x](int i) -> Scalar& { return x[i]; };
        for (int turn = 0; turn < band.n; ++turn) {
            const int k = column_at(turn, 0, band.n);
            if (!is_pivot(pivots[k], k, band.rows_after(k))) [[unlikely]] {
                spoil(band, x, team);
                return false;
            }
            step(band, k, &factors(k, k), pivots[k] - 1, entry, team);
        }
        return true;
    }

    template <class Team>
    static TEPHRA_HOST_DEVICE void spoil(const Band& band, Scalar* x, const Team& team) {
        TEPHRA_NO_UNROLL
        for (Index i = team.rank(); i < band.n; i += team.size()) x[i] = nan_of<Scalar>();
    }

private:
    /// Swaps x(k) into place, and takes its multiples from the others.
    template <class X, class Team>
    TEPHRA_HOST_DEVICE void scatter(int k, const Scalar* column, Diagonals own, int pivot, X x,
                                    const Team& team) const {
        const Scalar displaced = x(k);
        const Scalar known = x(pivot);
        team.sync();
        if (team.rank() == 0) x(k) = known;
        TEPHRA_NO_UNROLL
        for (int d = own.first; d <= own.last; d += team.size()) {
            Scalar& entry = x(k + d);
            const Scalar before = entry;
            entry = subtract_product(k + d == pivot ? displaced : before, column[d], known);
        }
    }

    /// Takes the others' multiples from x(k), and swaps it back.
    template <class X, class Team>
    TEPHRA_HOST_DEVICE void gather(int k, const Scalar* column, Diagonals own, int pivot, X x,
                                   const Team& team) const {
        Scalar part = team.rank() == 0 ? x(k) : Scalar{};
        TEPHRA_NO_UNROLL
        for (int d = own.first; d <= own.last; d += team.size()) {
            const Scalar multiplier = trans == MagmaConjTrans ? conj(column[d]) : column[d];
            part = subtract_product(part, multiplier, x(k + d));
        }
        const Scalar total = team.sum(part);
        team.sync();
        if (team.rank() != 0) return;
        x(k) = x(pivot);
        x(pivot) = total;
    }
};

}  // namespace tephra::z::gbtrf
