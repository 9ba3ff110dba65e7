// Products of a matrix and a vector, singly and in batches. They are gemm with one column.

//% output interface "kernels"
#include "generated/blas_gemm_kernels.hpp"

namespace tephra::z::gemv::kernels {

/// `each` lanes share a dot product.
void by_dots(const GemmArgs& task, int each, const Queue& queue);

}  // namespace tephra::z::gemv::kernels

//% output interface
#include "generated/blas_gemm.hpp"
#include "generated/blas_gemv_kernels.hpp"

namespace tephra::z::gemv {

/// By max(m, n). mixed is vendor for A, and dots for a transpose. On a CPU, dots is loops on
/// OpenMP's threads.
enum class Variant { dots, vendor, mixed };
inline constexpr std::array<std::string_view, 3> variants{"dots", "vendor", "mixed"};
inline constinit tuning::Parameter variant({"gemv_batched", precision, "variant", variants});

/// By max(m, n): the largest batch for which the others give way to vendor.
inline constexpr std::array<std::string_view, 5> counts{"0", "4", "32", "256", "2048"};
inline constinit tuning::Parameter max_batch({"gemv_batched", precision, "batch", counts});

/// By the length of a dot product: the lanes that share one down a stored column of A, and those
/// that share one across its columns.
inline constexpr std::array<std::string_view, 6> lane_counts{"1", "2", "4", "8", "16", "32"};
inline constinit tuning::Parameter lanes({"gemv_batched", precision, "lanes", lane_counts});
inline constinit tuning::Parameter across({"gemv_batched", precision, "across", lane_counts});

bool suits_the_vendor(const GemmArgs& task, const Queue& queue);

}  // namespace tephra::z::gemv

//% output kernels "dots"
#include "generated/blas_gemv_kernels.hpp"

//% include "blas/gemv/dots.cuh"

//% output host
#include "generated/blas_gemv.hpp"

//% include "blas/gemv/calls.hpp"
