// A solve is two sweeps, one with each factor, of a step for each column. The host and all the
// kernels take the same steps.

namespace tephra::z::gbtrf {

/// In a step, column[d] is the factors' entry d rows below the diagonal, and x(i) an entry of the
/// right-hand side. A Team is the threads that share both: see Alone and Lanes.
struct Sweep {
    bool lower;
    magma_trans_t trans;

    [[nodiscard]] TEPHRA_HOST_DEVICE bool transposed() const { return trans != MagmaNoTrans; }

    /// 1 from the first column to the last, or -1.
    [[nodiscard]] TEPHRA_HOST_DEVICE int direction() const {
        return lower != transposed() ? 1 : -1;
    }

    /// The column that comes at this turn, of those from `first` up to `end`.
    [[nodiscard]] TEPHRA_HOST_DEVICE int column_at(int turn, int first, int end) const {
        return direction() > 0 ? first + turn : end - 1 - turn;
    }

    /// `pivot` is the row, from 0, that was swapped with row k. For U it is k.
    template <class X, class Team>
    TEPHRA_HOST_DEVICE void step(const Band& band, int k, const Scalar* column, int pivot, X x,
                                 const Team& team) const {
        const int length = lower ? band.rows_after(k) : lesser(band.reach, k);
        const int first = lower ? 1 : -length;
        const Diagonals others{first + team.rank(), first + length - 1};
        if (transposed()) {
            gather(k, column, others, pivot, x, team);
        } else {
            scatter(k, column, others, pivot, x, team);
        }
        team.sync();
    }

    /// All the steps, on the factors and a right-hand side where they lie.
    template <class Team>
    TEPHRA_HOST_DEVICE void in_place(const Band& band, Matrix<Scalar> factors, const int* pivots,
                                     Scalar* x, const Team& team) const {
        const auto entry = [x](int i) -> Scalar& { return x[i]; };
        for (int turn = 0; turn < band.n; ++turn) {
            const int k = column_at(turn, 0, band.n);
            step(band, k, &factors(k, k), lower ? pivots[k] - 1 : k, entry, team);
        }
    }

private:
    /// Finishes x(k), and takes its multiples from the others.
    template <class X, class Team>
    TEPHRA_HOST_DEVICE void scatter(int k, const Scalar* column, Diagonals others, int pivot, X x,
                                    const Team& team) const {
        const Scalar displaced = x(k);
        const Scalar known = lower ? x(pivot) : team.divide(displaced, column[0]);
        team.sync();
        if (team.rank() == 0) x(k) = known;
        for (int d = others.first; d <= others.last; d += team.size())
            x(k + d) = subtract_product(k + d == pivot ? displaced : x(k + d), column[d], known);
    }

    /// Takes the others' multiples from x(k), and finishes it.
    template <class X, class Team>
    TEPHRA_HOST_DEVICE void gather(int k, const Scalar* column, Diagonals others, int pivot, X x,
                                   const Team& team) const {
        const auto entry = [&](int d) {
            return trans == MagmaConjTrans ? conj(column[d]) : column[d];
        };
        Scalar part = team.rank() == 0 ? x(k) : Scalar{};
        for (int d = others.first; d <= others.last; d += team.size())
            part = subtract_product(part, entry(d), x(k + d));
        const Scalar total = team.sum(part);
        team.sync();
        if (team.rank() != 0) return;
        x(k) = x(pivot);
        x(pivot) = lower ? total : team.divide(total, entry(0));
    }
};

}  // namespace tephra::z::gbtrf
