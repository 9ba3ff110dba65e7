// The parts of the contract suite that have no precision. See docs/testing.md.
#pragma once

#include "test/support/dense.hpp"
#include "test/support/fixture.hpp"
#include "test/support/variants.hpp"
#include "test/support/vast_memory.hpp"

namespace tephra::test {

/// The kinds of argument that routines take. A routine lists its own in order, and the suite works
/// out from that list what shapes it has and how each argument can be bad.
enum class Argument {
    job,  ///< these two say which vectors are wanted
    job_C,
    side,
    uplo,
    part,  ///< a triangle, or MagmaFull
    trans,
    plain_trans,  ///< not MagmaConjTrans
    trans_B,
    diag,
    m,
    n,
    k,
    kl,
    ku,
    nrhs,
    A,
    lda,
    pivots,
    B,
    ldb,
    incx,  ///< B is a vector. It is stored as a row, so that this is its leading dimension.
    C,
    ldc,
    incy,      ///< the same for C
    stride_A,  ///< these five are the strides of outputs; an input's is `other`
    stride_B,
    stride_C,
    stride_pivots,
    stride_values,
    layout_A,  ///< these three are in place of a leading dimension and a stride
    layout_B,
    layout_C,
    output,  ///< it takes what another form leaves in one of those
    layout_output,
    values,  ///< real ones, such as eigenvalues
    sign,    ///< these three are outputs with one entry for each member, end to end
    logarithm,
    rank,  ///< may be null
    info,
    count,
    ai,
    aj,
    gbstep,
    blocking,
    inner_blocking,
    mode,
    optional_info,  ///< may be null, and is written only for a bad argument
    other,          ///< the suite passes it by
};

/// How a routine takes its sizes, and its matrices.
enum class Form { batched, strided, varied, single };

}  // namespace tephra::test

#define TEPHRA_CONTRACT_CASE(routine, name, ...)                                   \
    BOOST_AUTO_TEST_CASE(name, *boost::unit_test::label("contract") __VA_ARGS__) { \
        contract::name(routine, *this);                                            \
    }

// clang-format off
#define TEPHRA_IN_VAST_MEMORY                                                                      \
    * exclusive() * unsanitized() * VastMemory::fits(sizeof(Scalar) * 3 << 30)

/// Add the contract to a suite whose fixture is test::Fixture. The runner gives each suite a
/// process, so the first two cases have had no warm-up. A routine that shares its kernels with one
/// that has the whole contract needs only the first part.
#define TEPHRA_CONTRACT_CALLS(routine)                                                             \
    TEPHRA_CONTRACT_CASE(routine, replays_from_a_graph, * only_on({"cuda"}))                       \
    TEPHRA_CONTRACT_CASE(routine, only_enqueues, * only_on({"cuda", "emulated"}) * unsanitized())  \
    TEPHRA_CONTRACT_CASE(routine, beside_other_cuda_code, * only_on({"cuda"}) * unsanitized())     \
    TEPHRA_CONTRACT_CASE(routine, other_threads_and_a_forked_child, * only_on({"cpu"}))            \
    TEPHRA_CONTRACT_CASE(routine, each_bad_argument)                                               \
    TEPHRA_CONTRACT_CASE(routine, empty_problems)                                                  \
    TEPHRA_CONTRACT_CASE(routine, pinned_tables_and_the_default_stream)                            \
    TEPHRA_CONTRACT_CASE(routine, each_allocation_fails, * only_on({"emulated"}))

#define TEPHRA_CONTRACT_SHAPES(routine)                                                            \
    TEPHRA_CONTRACT_CASE(routine, every_variant_at_every_small_order)                              \
    TEPHRA_CONTRACT_CASE(routine, both_sides_of_each_boundary)                                     \
    TEPHRA_CONTRACT_CASE(routine, both_sides_of_large_boundaries,                                  \
                         * only_on({"cuda"}) * unsanitized())                                      \
    TEPHRA_CONTRACT_CASE(routine, random_shapes)                                                   \
    TEPHRA_CONTRACT_CASE(routine, same_bits_everywhere)                                            \
    TEPHRA_CONTRACT_CASE(routine, eight_threads_at_once)

/// In place of the shapes, for a routine that poses its own operands.
#define TEPHRA_CONTRACT_ORIENTATIONS(routine)                                                      \
    TEPHRA_CONTRACT_CASE(routine, every_orientation)                                               \
    TEPHRA_CONTRACT_CASE(routine, each_size_at_each_boundary)                                      \
    TEPHRA_CONTRACT_CASE(routine, same_bits_beside_any_neighbours)                                 \
    TEPHRA_CONTRACT_CASE(routine, eight_threads_at_once)

#define TEPHRA_CONTRACT_STRIDES(routine)                                                           \
    TEPHRA_CONTRACT_CASE(routine, any_strides)                                                     \
    TEPHRA_CONTRACT_CASE(routine, vast_strides, TEPHRA_IN_VAST_MEMORY)

/// For the entry point with 64-bit strides of a routine that has the contract: see with_strides.
#define TEPHRA_CONTRACT_STRIDED_FORM(routine, strided)                                             \
    TEPHRA_CONTRACT_STRIDES(strided)                                                               \
    BOOST_AUTO_TEST_CASE(strided_form, *boost::unit_test::label("contract")) {                     \
        contract::strided_form(routine, strided, *this);                                           \
    }

/// For an entry point whose operands have layouts: see with_layouts.
#define TEPHRA_CONTRACT_LAYOUTS(routine)                                                           \
    TEPHRA_CONTRACT_CALLS(routine)                                                                 \
    TEPHRA_CONTRACT_STRIDES(in_place(routine))                                                     \
    TEPHRA_CONTRACT_CASE(routine, huge_batches, * unsanitized())                                   \
    TEPHRA_CONTRACT_CASE(routine, a_batch_in_parts, * only_on({"cpu"}))                            \
    BOOST_AUTO_TEST_CASE(offsets_past_two_billion,                                                 \
                         *boost::unit_test::label("contract") TEPHRA_IN_VAST_MEMORY) {             \
        contract::offsets_past_two_billion(in_place(routine), *this);                              \
    }

// The hard matrices are LU's. A routine for Hermitian ones brings its own.
#define TEPHRA_CONTRACT_RESULTS(routine)                                                           \
    TEPHRA_CONTRACT_SHAPES(routine) TEPHRA_CONTRACT_CASE(routine, hard_matrices_among_healthy_ones)

#define TEPHRA_CONTRACT_SIZES(routine)                                                             \
    TEPHRA_CONTRACT_CASE(routine, huge_batches, * unsanitized())                                   \
    TEPHRA_CONTRACT_CASE(routine, a_full_device,                                                   \
                         * only_on({"cuda"}) * exclusive() * unsanitized())                        \
    TEPHRA_CONTRACT_CASE(routine, offsets_past_two_billion, TEPHRA_IN_VAST_MEMORY)

#define TEPHRA_CONTRACT(routine)                                                                   \
    TEPHRA_CONTRACT_CALLS(routine) TEPHRA_CONTRACT_RESULTS(routine) TEPHRA_CONTRACT_SIZES(routine)
// clang-format on
