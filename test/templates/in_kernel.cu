// tephra.cuh, through kernels that load, call and store as a user's do.

//% output interface "kernels"

#include <vector>

#include "runtime/core/handles.hpp"
#include "runtime/scalar.hpp"

namespace tephra::z::in_kernel_testing {

enum class Call { gesv, gesv_nopiv, posv, getrs, trsm, gemm, geqrf, gels };

constexpr int nrhs = 3;

/// Each member has three operands, whose squares of ld x ld entries follow each other.
struct Task {
    Call call;
    int n;
    int form = 0;  ///< which of the call's template arguments
    bool row_major = false;
    bool upper = false;      ///< for posv
    bool vector = false;     ///< for getrs: B has one column
    bool adjoint = false;    ///< for the unmqr that follows geqrf
    bool workspace = false;  ///< for a warp
    int threads = 64;
    Scalar alpha{};
    Scalar beta{};
    int ld = 0;
    int count = 0;
    Scalar* operands = nullptr;
    int* pivots = nullptr;
    int* info = nullptr;
};

enum class Scope { thread, warp, block };

/// Operands of one scope and order. A block's also take each smaller order.
struct Place {
    Scope scope;
    int order;
    bool has_every_call;  ///< and not only gesv, gesv_nopiv, posv and a square's geqrf
    std::size_t shared_bytes;
    void (*run)(const Task&, const Queue*);  ///< with no queue, a thread's runs on the host
};

std::vector<Place> places();

// Form f of trsm has the side f % 2, the triangle f / 2 % 2 and the operation f / 4.
constexpr int trsm_forms = 12;

TEPHRA_HOST_DEVICE constexpr bool has_unit_diagonal(int form) {
    return form % 5 < 2;
}

constexpr int qr_forms = 3;

/// More columns than some groups have lanes.
constexpr int many = 11;

struct Sides {
    int rows;
    int cols;
};

/// Of A in each form of geqrf and gels: square, tall and wide, unless n is small or large.
TEPHRA_HOST_DEVICE constexpr Sides qr_sides(Call call, int form, int n) {
    if (form < 2) return {n, form == 0 ? n : nrhs};
    return call == Call::geqrf ? Sides{n, many} : Sides{nrhs, n};
}

}  // namespace tephra::z::in_kernel_testing

//% output kernels "calls"
//% include "in_kernel/calls.cuh"

//% output host
//% include "in_kernel/harness.hpp"
//% include "in_kernel/cases.hpp"
//% include "in_kernel/qr_cases.hpp"
