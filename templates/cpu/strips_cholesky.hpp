// Cholesky of one matrix as U^H U, a group of strips at a time, from the top down. A lower
// triangle is transposed on its way in and out: see runtime/core/oriented.hpp.

namespace strips {

/// U^H, where the factorisation has left U.
struct Adjoint {
    Matrix<Pack> u;

    [[nodiscard]] auto square(Index i, Index k) const {
        return [rows = &u(k, strip_of(i)), lane = lane_of(i)](int r, Index c) {
            return conj(rows[c][lane + r]);
        };
    }

    void prefetch(Index /*i*/, Index /*k*/) const {}
};

class Triangle {
public:
    Triangle(Matrix<Scalar> A, int n, magma_uplo_t uplo, const Space& space, const Prefetcher& next)
        : A_(A), n_(n), upper_(uplo == MagmaUpper), space_(space), next_(next), u_(space.a) {}

    /// Returns LAPACK's info.
    [[nodiscard]] int run() {
        load();
        int info = 0;
        for (int first = 0; first < strips_ && info == 0; first += group_strips)
            info = factor_strips(first, std::min(first + group_strips, strips_));
        store();
        return info;
    }

private:
    /// Factors the strips from `first` up to `end`, once all earlier ones are factored.
    [[nodiscard]] int factor_strips(int first, int end) {
        const Adjoint L{u_};
        for (int s = 0; s < end; ++s) {
            const int top = s * width;
            const int bottom = std::min(top + width, n_);
            if (s >= first) {
                for (int i = top; i < bottom; i += tile_rows)
                    update(L, i, 0, top, u_.from(0, s), 1);
                if (const int info = factor_square(s); info != 0) return info;
            }
            const int right = std::max(first, s + 1);
            for (int i = top; i < bottom && right < end; i += tile_rows)
                solve_rows(i, u_.from(0, right), end - right);
        }
        return 0;
    }

    /// Finishes the rows of a tile, in strips that lie to the right of its square on the diagonal.
    void solve_rows(int i, Matrix<Pack> x, int strips) {
        next_.step();
        const Adjoint L{u_};
        std::array<Real, tile_rows> inverses;
        for (int r = 0; r < tile_rows; ++r) inverses[r] = 1 / real(L.square(i, i)(r, r));
        update(L, i, 0, i, x, strips);
        solve_tile(L, i, x, strips, [&](int r, Pack row) { return row * broadcast(inverses[r]); });
    }

    /// Strip s's square on the diagonal. What this leaves below the diagonal is never used.
    int factor_square(int s) {
        const int top = s * width;
        const int order = lesser(width, n_ - top);
        Pack* const rows = &u_(top, s);
        for (int k = 0; k < order; ++k) {
            next_.step();
            const Real pivot = real(rows[k][k]);
            if (!(pivot > 0)) {
                rows[k].set(k, make_scalar<Scalar>(pivot));
                return top + k + 1;
            }
            const Real root = std::sqrt(pivot);
            const Pack row = rows[k] * broadcast(1 / root);
            rows[k] = select(lane_numbers() == k, Pack::of(broadcast(root)), row);
            for (int i = k + 1; i < order; ++i)
                rows[i] = minus_product(rows[i], Pack::of(conj(rows[k][i])), row);
        }
        return 0;
    }

    /// Calls copy(entry, pack, lane) for strip s's entries from row `top` down to the diagonal.
    template <class Copy>
    void for_each_entry(int s, int top, Copy copy) const {
        const Strided<Scalar> U = strided(A_, !upper_);
        for (int j = s * width; j < std::min((s + 1) * width, n_); ++j) {
            for (int i = top; i <= j; ++i) copy(U(i, j), u_(i, s), j % width);
        }
    }

    /// The rows of strip s that move as whole packs.
    [[nodiscard]] int whole_rows(int s) const { return upper_ || s < n_ / width ? s * width : 0; }

    /// A lower triangle moves by its own columns, which are the rows here.
    void load() const {
        for (int s = 0; s < strips_; ++s) {
            if (upper_) space_.load(A_, s * width, n_, s, &u_(0, s));
            for (int i = whole_rows(s); i < (s + 1) * width; ++i) u_(i, s) = Pack{};
            for_each_entry(s, whole_rows(s),
                           [](Scalar entry, Pack& pack, int lane) { pack.set(lane, entry); });
        }
        for (int i = 0; i < n_ && !upper_; ++i) {
            for (Index s = i / width + 1; s < n_ / width; ++s) {
                __builtin_prefetch(&A_(s * width, std::min(i + 2, n_ - 1)));
                u_(i, s) = load_whole(&A_(s * width, i));
            }
        }
    }

    void store() const {
        for (int s = 0; s < strips_; ++s) {
            if (upper_) space_.store(&u_(0, s), A_, s * width, n_, s);
            for_each_entry(s, whole_rows(s),
                           [](Scalar& entry, const Pack& pack, int lane) { entry = pack[lane]; });
        }
        for (int i = 0; i < n_ && !upper_; ++i) {
            for (Index s = i / width + 1; s < n_ / width; ++s)
                store_whole(u_(i, s), &A_(s * width, i));
        }
    }

    Matrix<Scalar> A_;
    int n_;
    int strips_ = strips_for(n_);
    bool upper_;
    Space space_;
    Prefetcher next_;
    Matrix<Pack> u_;
};

Index room(const Cholesky& task) {
    return Space::room(task.A.cols, strips_for(task.A.cols));
}

void work(const Cholesky& task, Share share) {
    const Batch<Scalar>& A = task.A;
    const int n = A.cols;
    const Space space(share.memory, n);
    const Index tiles = Index{n} * n / 2 / tile_rows / group_strips / width;
    for (Index b = share.begin; b < share.end; ++b) {
        const Prefetcher next(A, task.uplo, b + 1, std::min(b + 2, share.end), n + tiles);
        task.info[b] = Triangle(A[b], n, task.uplo, space, next).run();
    }
}

}  // namespace strips
