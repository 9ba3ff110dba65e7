// Defines the functions of cuBLAS that the library calls, so that the module need not link it. It
// is opened by the first call, which only a large matrix on a GPU makes. So the module imports
// quickly, and on a machine without a toolkit, and shares the copy that a framework has loaded.

#include <cublas_v2.h>
#include <dlfcn.h>

#include "runtime/core/error.hpp"

namespace tephra::python {
namespace {

void* open_cublas() {
    const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
    if (void* const library = dlopen(file.c_str(), RTLD_NOW)) return library;
    throw Error(MAGMA_ERR_NOT_FOUND, "matrices this large need " + file +
                                         ". Install NVIDIA's wheel of cuBLAS, or the CUDA toolkit");
}

void* find_in_cublas(const char* name) {
    static void* const library = open_cublas();
    if (void* const function = dlsym(library, name)) return function;
    throw Error(MAGMA_ERR_NOT_FOUND, std::string("this cuBLAS is too old to have ") + name);
}

template <const char* Name, class Result, class... Arguments>
Result forward(Arguments... arguments) {
    static const auto function = reinterpret_cast<Result (*)(Arguments...)>(find_in_cublas(Name));
    return function(arguments...);
}

}  // namespace
}  // namespace tephra::python

// An indirect function lets the template above have a C name, with no list of its parameters.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define TEPHRA_FORWARD_AS(Function, name)                    \
    extern "C" {                                             \
    static constexpr char name##_text[] = #name;             \
    static Function* name##_resolver() {                     \
        return tephra::python::forward<name##_text>;         \
    }                                                        \
    Function name __attribute__((ifunc(#name "_resolver"))); \
    }
#define TEPHRA_FORWARD(name) TEPHRA_FORWARD_AS(decltype(name), name)
// NOLINTEND(bugprone-macro-parentheses)

#define TEPHRA_FORWARD_IN_EACH_PRECISION(name) \
    TEPHRA_FORWARD(cublasS##name)              \
    TEPHRA_FORWARD(cublasD##name)              \
    TEPHRA_FORWARD(cublasC##name)              \
    TEPHRA_FORWARD(cublasZ##name)

// NOLINTBEGIN(readability-redundant-declaration)
TEPHRA_FORWARD(cublasCreate_v2)
TEPHRA_FORWARD(cublasGetStatusString)
TEPHRA_FORWARD(cublasSetMathMode)
TEPHRA_FORWARD(cublasSetStream_v2)

TEPHRA_FORWARD_IN_EACH_PRECISION(gemm_v2)
TEPHRA_FORWARD_IN_EACH_PRECISION(gemmBatched)
TEPHRA_FORWARD_IN_EACH_PRECISION(gemmStridedBatched)
TEPHRA_FORWARD_IN_EACH_PRECISION(gemv_v2)
TEPHRA_FORWARD_IN_EACH_PRECISION(gemvBatched)
TEPHRA_FORWARD_IN_EACH_PRECISION(gemvStridedBatched)
TEPHRA_FORWARD_IN_EACH_PRECISION(syrk_v2)
TEPHRA_FORWARD_IN_EACH_PRECISION(trsm_v2)
TEPHRA_FORWARD_IN_EACH_PRECISION(trsv_v2)

TEPHRA_FORWARD(cublasCherk_v2)
TEPHRA_FORWARD(cublasZherk_v2)
TEPHRA_FORWARD(cublasSsymm_v2)
TEPHRA_FORWARD(cublasDsymm_v2)
TEPHRA_FORWARD(cublasChemm_v2)
TEPHRA_FORWARD(cublasZhemm_v2)
TEPHRA_FORWARD(cublasSsymv_v2)
TEPHRA_FORWARD(cublasDsymv_v2)
TEPHRA_FORWARD(cublasChemv_v2)
TEPHRA_FORWARD(cublasZhemv_v2)

// This name is overloaded in C++, so it has no one type.
using MixedGemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                 int, const void*, const void*, cudaDataType, int, long long,
                                 const void*, cudaDataType, int, long long, const void*, void*,
                                 cudaDataType, int, long long, int, cublasComputeType_t,
                                 cublasGemmAlgo_t);
TEPHRA_FORWARD_AS(MixedGemm, cublasGemmStridedBatchedEx)
// NOLINTEND(readability-redundant-declaration)
