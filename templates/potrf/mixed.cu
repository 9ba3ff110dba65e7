// Solves a positive definite system to double accuracy from a Cholesky factor in lower precision.
//
// potrf/mixed/refine.hpp is the algorithm. It may solve by potrf/mixed/block_inverses.hpp. It
// judges a solution by the kernels in potrf/mixed/norms.cuh.

//% precisions zc, ds
//% output interface "kernels"
#include "runtime/core/handles.hpp"
#include "runtime/core/oriented.hpp"
#include "runtime/scalar.hpp"

namespace tephra::zc::posv {

/// The largest |re| + |im| of a column, and their sum, which alone keeps a NaN.
struct Norms {
    Real largest;
    Real sum;

    TEPHRA_HOST_DEVICE void include(Norms other) {
        largest = std::fmax(largest, other.largest);
        sum += other.sum;
    }
};

/// |re| + |im| of entry (i, j) of the Hermitian matrix whose lower triangle is in A.
TEPHRA_HOST_DEVICE Real size_of_entry(Oriented<LowScalar> A, Index i, Index j) {
    const LowScalar entry = i >= j ? A(i, j) : A(j, i);
    return Real(abs1(real(entry))) + (i == j ? 0 : abs1(imag(entry)));
}

/// A residual goes to low precision times a power of two, so that it neither underflows there nor
/// gives a correction that overflows.
struct Shifts {
    const Norms* residuals;
    int target;  ///< the exponent that each column's largest entry is to have

    TEPHRA_HOST_DEVICE int operator[](Index j) const {
        const Real largest = residuals[j].largest;
        return largest > 0 && std::isfinite(largest) ? target - std::ilogb(largest) : 0;
    }
};

template <class To, class From>
TEPHRA_HOST_DEVICE To convert(From value, int shift) {
    const auto part = [=](Real x) { return static_cast<RealOf<To>>(std::ldexp(x, shift)); };
    return make_scalar<To>(part(real(value)), part(imag(value)));
}

// Actions for runtime/core/entrywise.hpp.

struct DemoteMatrix {
    Oriented<LowScalar> low;
    Oriented<Scalar> A;

    TEPHRA_HOST_DEVICE void operator()(Index i, Index j) const {
        const Scalar entry = A(i, j);
        low(i, j) = make_scalar<LowScalar>(static_cast<LowReal>(real(entry)),
                                           static_cast<LowReal>(imag(entry)));
    }
};

struct DemoteResidual {
    Matrix<LowScalar> low;
    Matrix<Scalar> R;
    Shifts shifts;

    TEPHRA_HOST_DEVICE void operator()(Index i, Index j) const {
        low(i, j) = convert<LowScalar>(R(i, j), shifts[j]);
    }
};

struct Correct {
    Matrix<Scalar> X;
    Matrix<LowScalar> correction;
    Shifts shifts;
    bool first;  ///< X holds nothing yet

    TEPHRA_HOST_DEVICE void operator()(Index i, Index j) const {
        X(i, j) = (first ? Scalar{} : X(i, j)) + convert<Scalar>(correction(i, j), -shifts[j]);
    }
};

namespace kernels {
void column_norms(Matrix<Scalar> X, int rows, int cols, Norms* norms, const Queue& queue);

/// Of size_of_entry, over each whole row.
void row_sums(Oriented<LowScalar> A, int n, Real* sums, const Queue& queue);
}  // namespace kernels

}  // namespace tephra::zc::posv

//% output interface
#include <array>

#include "runtime/scalar.hpp"
#include "runtime/tuning.hpp"

namespace tephra::zc::posv {

/// By n: whether magma_zcposv_gpu factors with floats that are split into halves.
enum class Products { plain, split };
inline constexpr std::array<std::string_view, 2> product_names{"plain", "split"};
inline constinit tuning::Parameter products({"posv_mixed", precision, "products", product_names});

/// By n: the order of the triangles on the factor's diagonal that are inverted, or 0 to substitute.
inline constexpr std::array<std::string_view, 6> inverse_orders{"0",   "64",   "256",
                                                                "512", "1024", "2048"};
inline constinit tuning::Parameter inverse({"posv_mixed", precision, "inverse", inverse_orders});

}  // namespace tephra::zc::posv

//% output kernels "steps"
#include "generated/potrf_mixed_kernels.hpp"
#include "runtime/device/entrywise.hpp"

//% include "potrf/mixed/norms.cuh"

TEPHRA_ENTRYWISE(tephra::zc::posv::DemoteMatrix);
TEPHRA_ENTRYWISE(tephra::zc::posv::DemoteResidual);
TEPHRA_ENTRYWISE(tephra::zc::posv::Correct);

//% output host
#include "generated/potrf_mixed.hpp"
#include "generated/potrf_mixed_kernels.hpp"
#include "generated/potrf_split.hpp"
#include "runtime/core/single.hpp"

//% include "potrf/mixed/block_inverses.hpp"
//% include "potrf/mixed/refine.hpp"
//% if not complex
#include "generated/potrf_half.hpp"
//% endif

namespace tephra::zc::posv {
namespace {

System checked_system(ArgumentList& check, magma_uplo_t uplo, int n, int nrhs, Scalar* dA, int ldda,
                      Scalar* dB, int lddb, Scalar* dX, int lddx) {
    check = z::potrf::check_system(uplo, n, nrhs, dA, ldda, dB, lddb, true);
    check.matrix("dX", dX, n > 0 && nrhs > 0, "lddx", lddx, n);
    return {as_lower(uplo, dA, ldda), {dB, lddb}, {dX, lddx}, n, nrhs};
}

//% if not complex
int solve_by_halves(const System& system, magma_mode_t mode, int& iter, const Queue& queue) {
    const auto factor = [&](Oriented<float> A) {
        return c::shpotrf::factor({A, system.n, mode}, queue);
    };
    const auto attempt = [&] {
        const Scratch<double> residuals(Index{system.n} * std::max(system.nrhs, 1), queue);
        const Scratch<float> low(system.n * (Index{system.n} + system.nrhs), queue);
        return Refinement(system, residuals.data(), low.data(), queue).run(factor);
    };
    return solve_or_fall_back(system, attempt, mode, iter, queue);
}
//% endif

}  // namespace

/// Solves A X = B for a Hermitian positive definite A, by factoring it in single precision and
/// refining X until it is as good as magma_zposv_gpu's. If that fails, it does as that routine
/// does. Finished on return.
///
/// uplo    MagmaLower or MagmaUpper: the triangle that holds A.
/// dA      n x n, with leading dimension ldda >= max(1, n). Kept if iter >= 0, and otherwise
///         overwritten by its factor.
/// dB      The n x nrhs right-hand sides, with lddb >= max(1, n). Not changed.
/// dX      The n x nrhs solutions, with lddx >= max(1, n).
/// dworkd  Room on the device for n * nrhs entries.
/// dworks  Room on the device for n * (n + nrhs) entries.
/// iter    On the host: the steps of refinement, or why it solved in double precision. -1: the
///         device had no more room. -2: an entry of A is too large for single precision. -3: the
///         factorisation failed there. -31: the steps did not converge.
/// info    On the host, and also returned: as for magma_zpotrf_gpu.
extern "C" magma_int_t magma_zcposv_gpu(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs,
                                        Scalar* dA, magma_int_t ldda, Scalar* dB, magma_int_t lddb,
                                        Scalar* dX, magma_int_t lddx, Scalar* dworkd,
                                        LowScalar* dworks, magma_int_t* iter, magma_int_t* info) {
    if (iter != nullptr) *iter = 0;
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check;
        const System system = checked_system(check, uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx);
        check.pointer("dworkd", dworkd, n > 0 && nrhs > 0);
        check.pointer("dworks", dworks, n > 0);
        check.pointer("iter", iter, n != 0);
        check.pointer("info", info, n > 0);
        if (n == 0) return 0;

        const auto factor = [&](Oriented<LowScalar> A) {
            if (static_cast<Products>(products.choice(queue.device, n)) == Products::split)
                return c::potrf_split::factor(A, n, queue);
            return c::potrf::factor({A, n, c::potrf::faster_mode(n, queue)}, queue);
        };
        const auto attempt = [&] { return Refinement(system, dworkd, dworks, queue).run(factor); };
        return solve_or_fall_back(system, attempt, z::potrf::faster_mode(n, queue), *iter, queue);
    });
}

//% if not complex
//% for name in ["native", "gpu"]
/// magma_dsposv_gpu with the factor of magma_shpotrf_$name$, which suits condition numbers up to
/// about 1000. It takes 4 n (n + 3 nrhs) bytes of workspace for itself.
extern "C" magma_int_t magma_dshposv_$name$(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs,
                                            double* dA, magma_int_t ldda, double* dB,
                                            magma_int_t lddb, double* dX, magma_int_t lddx,
                                            magma_int_t* iter, magma_int_t* info) {
    if (iter != nullptr) *iter = 0;
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check;
        const System system = checked_system(check, uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx);
        check.pointer("iter", iter, n != 0);
        check.pointer("info", info, n > 0);
        //% if name == "native"
        const magma_mode_t mode = MagmaNative;
        //% else
        const magma_mode_t mode = c::potrf::faster_mode(n, queue);
        //% endif
        return n == 0 ? 0 : solve_by_halves(system, mode, *iter, queue);
    });
}

//% endfor
//% endif
}  // namespace tephra::zc::posv
