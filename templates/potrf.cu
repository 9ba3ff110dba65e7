// Cholesky and its solves: for batches and for one matrix, also in mixed precision and on several
// devices.
//
// This file factors one matrix on the device. Everything works on a lower triangle: see
// runtime/core/oriented.hpp. potrf/driver.hpp is the algorithm. Of its two steps, the panel has
// its kernel in potrf/panel.cuh and the update takes gemm's. Their host forms are in
// potrf/host_steps.hpp.

// Solves with that factor.
//% unit "potrf/solve.cpp"
// A matrix on the host.
//% unit "potrf/host_matrix.cpp"
// Several devices, and matrices that they cannot hold.
//% unit "potrf/mgpu.cpp"
// Products in half precision; of floats that are split into two halves; and the scaling for both.
//% unit "potrf/half.cu"
//% unit "potrf/split.cu"
//% unit "potrf/scaled.cu"
// Solvers that refine to double accuracy.
//% unit "potrf/mixed.cu"
// Batches, of one size or of many.
//% unit "potrf/batched.cu"
// Solves with their factors.
//% unit "potrf/batched_solve.cpp"
// Batches in either layout, with results that go elsewhere.
//% unit "potrf/into.cpp"

//% output interface "kernels"
#include "runtime/core/handles.hpp"
#include "runtime/core/oriented.hpp"
#include "runtime/scalar.hpp"

namespace tephra::z::potrf {

using View = Oriented<Scalar>;

/// Factors an n x n triangle as L L^H, and sets B = B L^-H for some rows B below it.
struct Panel {
    View diagonal;
    int n;
    bool factored;  ///< the triangle is L already
    View below;     ///< B: next to the triangle unless that is factored, and transposed if that is
    int rows_below;

    /// If it is 0, it takes `earlier_columns` plus the first pivot that is not positive, from 1.
    int* info;
    int earlier_columns;
};

/// Copies a triangle without reading or writing the other: see runtime/core/entrywise.hpp.
struct CopyEntry {
    View target;
    View source;

    TEPHRA_HOST_DEVICE void operator()(Index i, Index j) const { target(i, j) = source(i, j); }
};

namespace kernels {

/// What a panel's blocks tell each other. A panel of up to `rows` rows in all needs this many.
using Counter = unsigned long long;
constexpr Index counters_for(int rows) {
    return rows / 32 + 3;
}

/// Blocks take squares of that order, or of 32 if shared memory is short.
void factor_panel(const Panel& panel, Counter* counters, int order, const Queue& queue);

}  // namespace kernels

}  // namespace tephra::z::potrf

//% output interface
#include "generated/potrf_kernels.hpp"
#include "runtime/core/argument_list.hpp"
#include "runtime/queue.hpp"
#include "templates/blas/triangle_blocks.hpp"
#include "templates/blas/vendor_gemm.hpp"

//% include "potrf/parameters.hpp"

namespace tephra::z::potrf {

struct Task {
    View A;
    int n;
    magma_mode_t mode = MagmaNative;
    int nb = 0;     ///< the width of a panel, or 0 for the tuning table's
    int recnb = 0;  ///< the most columns that one kernel takes, or 0 likewise
};

/// C -= L L^H on and below the diagonal of the rows x cols C, where L has `depth` columns. Only the
/// squares of order `group` along the diagonal are done.
struct Update {
    View C;
    View L;
    int rows;
    int cols;
    int depth;
    int group = rows;

    // In a device's share of a cyclic layout, the diagonal moves this many squares at a time.
    int down = 1;
    int across = 1;

    [[nodiscard]] Index groups() const { return ceil_div(cols, group); }

    /// One of those squares, as far as it lies in C.
    [[nodiscard]] Update part(Index which) const {
        const Index first = which * group;
        const auto passed = static_cast<int>(first);
        return {C.from(first * down, first * across), L.from(first * down, 0),
                lesser(group, rows - passed), lesser(group, cols - passed), depth};
    }
};

/// A(rows, cols) -= A(rows, inner) A(cols, inner)^H, wholly below the diagonal. There are `count`
/// such blocks, each with rows and cols `step` further on than the last's.
struct Product {
    Range rows;
    Range cols;
    Range inner;
    int count = 1;
    int step = 0;

    /// `L` is A's columns from inner.begin on, or a copy of them.
    template <class In>
    [[nodiscard]] Gemm<In, Scalar> as_gemm(View A, Oriented<In> L) const {
        return Gemm<In, Scalar>::of(L.from(rows.begin, 0), L.from(cols.begin, 0),
                                    A.from(rows.begin, cols.begin), rows.size(), cols.size(),
                                    inner.size(), count, step);
    }
};

/// Carries out the products, which are nearly all the work. This one hands them to BLAS.
class Multiplier {
public:
    virtual ~Multiplier() = default;

    /// Comes before the first step, once the driver has all the memory that it needs.
    virtual void start(const Task& /*task*/, const Queue& /*queue*/) const {}

    /// These columns are finished, and will be the inner ones of later products.
    virtual void take(const Task& /*task*/, Range /*columns*/, const Queue& /*queue*/) const {}

    virtual void subtract(const Task& task, const Product& product, const Queue& queue) const;

    /// The order of the triangles on the diagonal that `subtract` is to leave, in an update of so
    /// many columns.
    [[nodiscard]] virtual int triangle_order(int cols, const Queue& queue) const;

    /// The update within those, whose first column is `first`.
    virtual void subtract_triangles(const Update& update, int first, Range inner, const Task& task,
                                    const Queue& queue) const;
};

/// The columns of the panel that starts at `first`.
Range panel_at(const Task& task, int first, const Queue& queue);

/// Whether the matrix is too large to be factored in one step.
bool has_products(const Task& task, const Queue& queue);

/// For MagmaNative and an order above 0. LAPACK's info goes to the device, and nothing waits.
void enqueue(const Task& task, int* info, const Queue& queue, const Multiplier& multiplier);

/// Returns LAPACK's info, and is finished on return.
int factor(const Task& task, const Queue& queue, const Multiplier& multiplier = {});

/// The same at once, on host memory.
int factor_on_host(View A, int n);

/// The same without BLAS, which OpenMP's threads may not call.
int factor_by_columns(View A, int n);

/// The first four arguments of every routine that factors.
inline ArgumentList check_matrix(magma_uplo_t uplo, int n, const Scalar* A, int lda) {
    ArgumentList check;
    check.triangle(uplo);
    check.size("n", n);
    check.matrix("the matrix", A, n > 0, "its leading dimension", lda, n);
    return check;
}

// The steps, on any back end.

void factor_step(const Panel& panel, kernels::Counter* counters, const Queue& queue);
void update_step(const Update& update, const Queue& queue);

}  // namespace tephra::z::potrf

//% output kernels "steps"
#include "generated/potrf_kernels.hpp"
#include "runtime/device/entrywise.hpp"
#include "templates/device/cholesky/cholesky.hpp"

//% include "potrf/panel.cuh"

TEPHRA_ENTRYWISE(tephra::z::potrf::CopyEntry);

//% output host
#include "generated/potrf.hpp"
#include "runtime/core/single.hpp"

//% include "potrf/host_steps.hpp"
//% include "potrf/steps.hpp"
//% include "potrf/hybrid_panel.hpp"
//% include "potrf/driver.hpp"
//% include "potrf/entries.hpp"
