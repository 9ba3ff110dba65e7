// What any vector code needs before it. Every header is included here or earlier, so no function
// that other files share can pick up the wider instructions.

#include <bit>
#include <cstring>
#include <utility>

#include "runtime/core/oriented.hpp"
#include "runtime/cpu/instruction_set.hpp"
#include "runtime/cpu/shares.hpp"

#ifdef TEPHRA_HAVE_WIDE_VECTORS
#include <immintrin.h>
#endif

namespace tephra::z::host_batches {
namespace {

using cpu::Share;

/// What each thread does, the members that it takes at once, and the memory that it needs.
template <class Task>
struct Plan {
    void (*work)(const Task& task, Share share);
    int group;
    Index bytes;
};

/// The rows of an m-row matrix's column j that lie in a triangle, or in MagmaFull.
struct Rows {
    int first;
    int count;

    static Rows of(magma_uplo_t part, int m, int j) {
        if (part == MagmaLower) return {j, m - j};
        return {0, part == MagmaUpper ? j + 1 : m};
    }
};

template <class T>
Strided<T> strided(Matrix<T> a, bool transposed = false) {
    return Oriented<T>{a, transposed}.strided();
}

}  // namespace
}  // namespace tephra::z::host_batches

//% include "cpu/prefetcher.hpp"
