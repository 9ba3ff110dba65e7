// The getters that have no precision.

//% precisions none
//% set rates = ["i32_o32_c32", "tc_i32_o32_c32", "i16_o32_c32", "i16_o16_c32", "i16_o16_c16"]
//% output interface
#include <array>

#include "runtime/tuning.hpp"

namespace tephra::estimates {

/// By k: the GFLOP/s of a large update of rank k, or 0 if that is not known. The names give the
/// bits of the inputs, the output and the sums. Products of halves always use tensor cores.
inline constexpr std::array<std::string_view, 1> unknown{"0"};
//% for rate in rates
inline constinit tuning::Parameter $rate$({"gemex_rankk", tuning::no_precision, "$rate$", unknown,
                                           true});
//% endfor

inline constexpr std::array<std::string_view, 1> leaf_default{"64"};
inline constinit tuning::Parameter leaf({"divideconquer", tuning::no_precision, "smlsize",
                                         leaf_default, true});

}  // namespace tephra::estimates

//% output host
#include <cmath>

#include "generated/util_estimates.hpp"
#include "runtime/tuning/getter.hpp"

namespace tephra::estimates {
namespace {

/// Null for a constant that names no product.
const tuning::Parameter* rate_of(magma_mp_type_t type) {
    switch (type) {
        case Magma_MP_SGEMM:
        case Magma_MP_GEMEX_I32_O32_C32: return &i32_o32_c32;
        case Magma_MP_TC_SGEMM:
        case Magma_MP_TC_GEMEX_I32_O32_C32: return &tc_i32_o32_c32;
        case Magma_MP_GEMEX_I16_O32_C32:
        case Magma_MP_TC_GEMEX_I16_O32_C32: return &i16_o32_c32;
        case Magma_MP_GEMEX_I16_O16_C32:
        case Magma_MP_TC_GEMEX_I16_O16_C32: return &i16_o16_c32;
        case Magma_MP_HGEMM:
        case Magma_MP_TC_HGEMM:
        case Magma_MP_GEMEX_I16_O16_C16:
        case Magma_MP_TC_GEMEX_I16_O16_C16: return &i16_o16_c16;
        default: return nullptr;
    }
}

/// A row's rate is that at its largest k, so a smaller k takes no less than the rows before say.
double nanoseconds_per_entry(const tuning::Parameter& rate, int k, int device) {
    const int own = rate.number(device, k);
    if (own == 0) return INFINITY;
    double time = 2.0 * k / own;
    for (const tuning::Rule& rule : rate.rules(device)) {
        if (rule.up_to < k && rule.number > 0)
            time = std::max(time, 2.0 * rule.up_to / rule.number);
    }
    return time;
}

}  // namespace

/// The seconds that gemm is likely to take for an update of rank k to a large m x m matrix, from
/// the table's gemex_rankk rates. A CPU takes every type at its rate in single precision.
///
/// Returns infinity for a gmtype that has no rate, and else 0 if m or k is 0 or less.
extern "C" double magma_get_gemex_rankk_time(magma_int_t m, magma_int_t k, magma_mp_type_t gmtype) {
    return tuning::answer({__func__}, [&](const Queue& queue) -> double {
        const tuning::Parameter* rate = rate_of(gmtype);
        if (rate == nullptr) return INFINITY;
        if (m <= 0 || k <= 0) return 0;
        if (tuning::is_for_cpu(queue)) rate = &i32_o32_c32;
        return 1e-9 * m * m * nanoseconds_per_entry(*rate, k, queue.device);
    });
}

/// The order at which a divide-and-conquer eigensolver should stop dividing.
/// Untuned: it is the table's divideconquer smlsize, which no routine of Tephra's follows.
extern "C" magma_int_t magma_get_smlsize_divideconquer(void) {
    return tuning::answer({__func__},
                          [](const Queue& queue) { return leaf.number(queue.device, 0); });
}

}  // namespace tephra::estimates
