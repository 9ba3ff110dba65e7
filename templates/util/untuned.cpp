// Getters for the routines of MAGMA that Tephra does not have. Their values, in tune/untuned.csv,
// are sound, but nothing has timed them.

// Each of these lines makes a parameter, and the getter of its block size.
//% set all = []
//% set all = all + [("geqrf", ["m", "n"], "QR of one matrix")]
//% set all = all + [("geqp3", ["m", "n"], "QR with column pivoting")]
//% set all = all + [("geqlf", ["m", "n"], "QL")]
//% set all = all + [("gelqf", ["m", "n"], "LQ")]
//% set all = all + [("gebrd", ["m", "n"], "the reduction to bidiagonal form")]
//% set all = all + [("gesvd", ["m", "n"], "the singular value decomposition")]
//% set all = all + [("getri", ["n"], "the inverse of one matrix")]
//% set all = all + [("gehrd", ["n"], "the reduction to Hessenberg form")]
//% set all = all + [("hetrd", ["n"], "the reduction to tridiagonal form")]
//% set all = all + [("hetrf", ["n"], "the Bunch-Kaufman factorisation")]
//% set all = all + [("hetrf_aasen", ["n"], "Aasen's factorisation")]
//% set all = all + [("hetrf_nopiv", ["n"], "the indefinite factorisation without pivoting")]
//% set all = all + [("hegst", ["n"], "the reduction of a generalised eigenproblem")]
//% set all = all + [("hegst_m", ["n"], "a generalised eigenproblem on several GPUs")]
//% set all = all + [("bulge", ["n", "nbthreads"], "the band of a two-stage reduction")]
//% set all = all + [("bulge_mgpu", ["n"], "a two-stage reduction on several GPUs")]

//% output interface
#include <array>

#include "runtime/scalar.hpp"
#include "runtime/tuning.hpp"

namespace tephra::z::untuned {

inline constexpr std::array<std::string_view, 1> with_no_row{"32"};

constexpr tuning::Declaration number_for(std::string_view routine, std::string_view name) {
    return {routine, precision, name, with_no_row, true};
}

/// By n, or by min(m, n).
//% for routine, _, _ in all
inline constinit tuning::Parameter $routine$_nb(number_for("$routine$", "nb"));
//% endfor
inline constinit tuning::Parameter reflectors(number_for("bulge", "vblksiz"));
inline constinit tuning::Parameter speed_ratio(number_for("bulge", "gcperf"));

/// By max(m, n, k).
inline constexpr std::array<std::string_view, 2> no_or_yes{"0", "1"};
inline constinit tuning::Parameter streams({"gemm_stream", precision, "recommend", no_or_yes});

}  // namespace tephra::z::untuned

//% output host
#include "generated/util_untuned.hpp"
#include "runtime/tuning/getter.hpp"

namespace tephra::z::untuned {
namespace {

int number(const Call& call, const tuning::Parameter& parameter, int size) {
    return tuning::answer(call,
                          [&](const Queue& queue) { return parameter.number(queue.device, size); });
}

}  // namespace

//% for routine, names, operation in all
//% set arguments = "magma_int_t " ~ names | join(", magma_int_t ")
//% set size = "std::min(m, n)" if "m" in names else "n"
/// A block size for $operation$.
/// Untuned: it is the table's $routine$ nb, which no routine of Tephra's follows.
extern "C" magma_int_t magma_get_z$routine$_nb($arguments$) {
    //% if "nbthreads" in names
    static_cast<void>(nbthreads);
    //% endif
    return number({__func__}, $routine$_nb, $size$);
}

//% endfor
/// How many times as fast as one core the device is, for dividing a two-stage reduction.
/// Untuned: it is the table's bulge gcperf.
extern "C" magma_int_t magma_get_zbulge_gcperf(void) {
    return number({__func__}, speed_ratio, 0);
}

/// How many reflectors of a two-stage reduction to apply at a time, for a band of width nb.
/// Untuned: it is the table's bulge vblksiz, or nb if that is less.
extern "C" magma_int_t magma_get_zbulge_vblksiz(magma_int_t n, magma_int_t nb,
                                                magma_int_t nbthreads) {
    static_cast<void>(nbthreads);
    return std::min(number({__func__}, reflectors, n), std::max(nb, 1));
}

/// 1 if a batch of these products should be single calls of cuBLAS on many streams, and else 0.
/// Untuned: it is the table's gemm_stream recommend. Tephra never takes a batch in that way.
extern "C" magma_int_t magma_zrecommend_cublas_gemm_stream(magma_trans_t transa,
                                                           magma_trans_t transb, magma_int_t m,
                                                           magma_int_t n, magma_int_t k) {
    static_cast<void>(transa);
    static_cast<void>(transb);
    return number({__func__}, streams, std::max({m, n, k}));
}

}  // namespace tephra::z::untuned
