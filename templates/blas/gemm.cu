// Matrix products, singly and in batches.
//
// A call in BLAS's terms goes to the vendor as it is. For our own kernels it becomes GemmArgs, in
// which a transpose is only a pair of steps. gemv and trsm work with those too.

//% output interface "kernels"
#include "runtime/core/handles.hpp"
#include "runtime/core/strided_batch.hpp"
#include "runtime/scalar.hpp"

namespace tephra::z {

/// C = alpha A B + beta C for each member of a batch. C is m x n.
struct GemmArgs {
    StridedBatch<Scalar> A;
    StridedBatch<Scalar> B;
    StridedBatch<Scalar> C;
    int m;
    int n;
    int k;  ///< 0 if alpha is, since A and B are then not read
    int count;
    Scalar alpha;
    Scalar beta;
    bool conjugates_a = false;
    bool conjugates_b = false;
    bool lower_only = false;     ///< C has no entries above its diagonal, and m >= n
    bool hermitian = false;      ///< with that, for by_squares: the diagonal comes out real
    StridedBatch<Scalar> old{};  ///< if given, what beta multiplies in place of C; n must exceed 1

    [[nodiscard]] TEPHRA_HOST_DEVICE bool reads_c() const { return beta != Scalar{}; }

    /// With `old` given, and no operand that must not be read, so that a kernel can load all their
    /// pointers at once.
    [[nodiscard]] GemmArgs completed() const {
        GemmArgs whole = *this;
        if (!old.given()) whole.old = C;
        if (k == 0) whole.A = whole.B = {};
        return whole;
    }

    /// An entry of B, as it is to meet those of A unconjugated. `blended` makes up for that.
    [[nodiscard]] TEPHRA_HOST_DEVICE Scalar right(Scalar entry) const {
        return conj_if(conjugates_a != conjugates_b, entry);
    }

    /// C's new entry, given its old one and what subtracting all its products from 0 left.
    [[nodiscard]] TEPHRA_HOST_DEVICE Scalar blended(Scalar negated_sum, const Scalar& old) const {
        Scalar entry{};
        if (reads_c()) entry = scaled_by(beta, old);
        return k > 0 ? entry - scaled_by(alpha, conj_if(conjugates_a, negated_sum)) : entry;
    }
};

namespace gemm {

/// The kernel behind the way named smallsq.
namespace small {

/// No product of this order fits in shared memory.
constexpr int order_bound = 1024;

/// The lanes of a product, and the blocks that should share a multiprocessor's shared memory.
struct Groups {
    int lanes;
    int blocks;
};

/// Returns whether the products fit in shared memory.
bool multiply(const GemmArgs& task, Groups wanted, const Queue& queue);

/// The products of order n that share a block, or 0 if they do not fit.
int per_block(int n, Groups wanted, const Queue& queue);

}  // namespace small

/// What the last member lacks of the others' sizes, where a batch is the pieces of one matrix.
struct Shortfall {
    int m = 0;
    int n = 0;
    int k = 0;
};

/// How the blocks of by_squares share a batch.
struct Squares {
    int order;
    Skip skip{};
    Shortfall last{};
};

namespace kernels {

void by_squares(const GemmArgs& task, const Squares& squares, const Queue& queue);

/// How many of its blocks the device runs at once.
Index resident_squares(int order, const Queue& queue);

}  // namespace kernels

}  // namespace gemm
}  // namespace tephra::z

//% output interface
#include <array>

#include "generated/blas_gemm_kernels.hpp"
#include "runtime/queue.hpp"
#include "runtime/tuning.hpp"

namespace tephra::z::gemm {

/// By max(m, n, k). A way that cannot take the call gives way to squares. On a CPU, smallsq is
/// loops on OpenMP's threads, and the others are BLAS.
enum class Variant { squares, smallsq, vendor };
inline constexpr std::array<std::string_view, 3> variants{"squares", "smallsq", "vendor"};
inline constinit tuning::Parameter variant({"gemm_batched", precision, "variant", variants});

/// By max(m, n): the order of the squares that blocks take.
inline constexpr std::array<std::string_view, 2> square_orders{"64", "32"};
inline constinit tuning::Parameter square({"gemm_batched", precision, "square", square_orders});

/// By max(m, n, k): the lanes to which smallsq gives each product.
inline constexpr std::array<std::string_view, 4> lane_counts{"32", "16", "8", "4"};
inline constinit tuning::Parameter lanes({"gemm_batched", precision, "lanes", lane_counts});

/// By the same: the smallsq blocks that should share a multiprocessor's shared memory.
inline constexpr std::array<std::string_view, 4> small_block_counts{"12", "4", "8", "24"};
inline constinit tuning::Parameter small_blocks({"gemm_batched", precision, "trays",
                                                 small_block_counts});

/// In BLAS's terms and order.
struct Request {
    magma_trans_t trans_a;
    magma_trans_t trans_b;
    int m;
    int n;
    int k;
    Scalar alpha;
    Starts<Scalar> A;
    int lda;
    Starts<Scalar> B;
    int ldb;
    Scalar beta;
    Starts<Scalar> C;
    int ldc;
    int count = 1;

    [[nodiscard]] GemmArgs products() const;
};

/// In the way that the tables choose.
void multiply(const Request& request, const Queue& queue);

/// By our kernels, or on a CPU by loops. The batch is not empty.
void multiply_without_vendor(const GemmArgs& task, const Queue& queue);

}  // namespace tephra::z::gemm

//% output kernels "squares"
#include "generated/blas_gemm_kernels.hpp"

//% include "blas/gemm/squares.cuh"

//% output kernels "small"
#include "generated/blas_gemm_kernels.hpp"

//% include "blas/gemm/small.cuh"

//% output host
#include "generated/blas_gemm.hpp"

//% include "blas/gemm/drivers.hpp"
//% include "blas/gemm/calls.hpp"
//% include "blas/gemm/getters.hpp"
//% if complex
//% include "blas/gemm/syrk.hpp"
//% endif
