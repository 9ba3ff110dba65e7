// Eigenvalues on the host.

#include <vector>

#include "generated/heev_lanes.hpp"
#include "magma_lapack.h"
#include "templates/heev/normalised_copy.hpp"

namespace tephra::z::heev {
namespace {

/// The host's LAPACK, with its workspace for one order.
class Lapack {
public:
    Lapack(int n, bool vectors)
        : n_(n),
          job_(vectors ? "V" : "N"),
          divides_(vectors && cpu::lapack_can_count(2.0 * n * n + static_cast<double>(blocks(n)))),
          work_(blocks(n) + (is_complex<Scalar> ? 1 : 2) * square()),
          reals_(is_complex<Scalar> ? 5 * Index{n} + 1 + 2 * square() : 0),
          integers_(5 * Index{n} + 3) {}

    /// From the lower triangle. Returns whether it converged.
    bool operator()(Scalar* a, Real* values) {
        const int lwork = static_cast<int>(work_.size());
        const int liwork = static_cast<int>(integers_.size());
        int info = 0;
        //% if complex
        const int lrwork = static_cast<int>(reals_.size());
        if (divides_) {
            lapackf77_zheevd(job_, "L", &n_, a, &n_, values, work_.data(), &lwork, reals_.data(),
                             &lrwork, integers_.data(), &liwork, &info);
        } else {
            lapackf77_zheev(job_, "L", &n_, a, &n_, values, work_.data(), &lwork, reals_.data(),
                            &info);
        }
        //% else
        if (divides_) {
            lapackf77_zheevd(job_, "L", &n_, a, &n_, values, work_.data(), &lwork, integers_.data(),
                             &liwork, &info);
        } else {
            lapackf77_zheev(job_, "L", &n_, a, &n_, values, work_.data(), &lwork, &info);
        }
        //% endif
        return info == 0;
    }

private:
    /// Room for a few vectors, and for a block of 64 reflections with its triangle.
    static Index blocks(int n) { return (n + Index{64}) * 70; }
    [[nodiscard]] Index square() const { return divides_ ? Index{n_} * n_ : 0; }

    int n_;
    const char* job_;
    bool divides_;
    std::vector<Scalar> work_;
    std::vector<Real> reals_;
    std::vector<int> integers_;
};

void by_lapack(const HeevArgs& task) {
    const int n = task.A.rows;
    const bool upper = task.uplo == MagmaUpper;
    Lapack lapack(n, task.Z.given());
    // With a spare column, since OpenBLAS's gemv reads past a row's end.
    std::vector<Scalar> entries(n * (n + Index{1}));
    const Matrix<Scalar> a{entries.data(), n};
    for (Index b = 0; b < task.A.count; ++b) {
        const Strided<Scalar> stored = task.A[b].strided();
        const Strided<Scalar> lower = upper ? stored.transpose() : stored;
        for (int j = 0; j < n; ++j) {
            std::fill_n(&a(0, j), j, Scalar{});
            a(j, j) = make_scalar<Scalar>(real(lower(j, j)));
            for (int i = j + 1; i < n; ++i)
                a(i, j) = conj_if(task.conjugated != upper, lower(i, j));
        }
        const auto normalised = cpu::normalise(entries);
        const Matrix<Real> values = task.values[b];
        int info = normalised.info();
        if (info == 0 && !lapack(a.data, values.data)) info = info_not_converged;

        cpu::store_result(values.strided(), n, 1, info,
                          [&](int i, int /*j*/) { return normalised.undo(values[i]); });
        if (task.Z.given()) cpu::store_result(task.Z[b], n, n, info, a);
        task.info[b] = info;
    }
}

void on_host(const HeevArgs& task, const Queue& queue) {
    if (!host_spectra::solve(task, queue)) by_lapack(task);
}

}  // namespace
}  // namespace tephra::z::heev
