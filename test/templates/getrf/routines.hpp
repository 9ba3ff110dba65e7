// How to call the LU routines for batches of one size, with pivoting.

namespace tephra::z::testing {
namespace {

const Routine getrf_batched{
    .name = "magma_zgetrf_batched",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::pivots,
                  Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrf_batched(a.m, a.n, a.A, a.lda, a.pivots, a.info, a.count, a.queue);
        },
    .verify = verify_factors,
    .parameters = {&getrf::variant},
    .geometry = {&getrf::warps, &getrf::blocks, &getrf::stride, &getrf::panel_width,
                 &host_batches::getrf_variant},
};

//% for variant in ["shfl", "noshfl"]
const Routine smallsq_$variant${
    .name = "magma_zgetrf_batched_smallsq_$variant$",
    .signature = {Argument::n, Argument::A, Argument::lda, Argument::pivots, Argument::info,
                  Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrf_batched_smallsq_$variant$(a.n, a.A, a.lda, a.pivots, a.info,
                                                          a.count, a.queue);
        },
    .verify = verify_factors,
    .largest_order = 32,
};

//% endfor
const Routine getrs_batched{
    .name = "magma_zgetrs_batched",
    .signature = {Argument::trans, Argument::n, Argument::nrhs, Argument::A, Argument::lda,
                  Argument::pivots, Argument::B, Argument::ldb, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrs_batched(a.trans, a.n, a.nrhs, a.A, a.lda, a.pivots, a.B, a.ldb,
                                        a.count, a.queue);
        },
    .verify = verify_solve,
    .prepare = take_lapacks_factors,
    .parameters = {&getrf::triangle_width, &getrf::solve_variant},
    .geometry = {&getrf::solve_warps, &getrf::min_columns, &host_batches::getrs_variant},
};

/// Up to the order at which each right-hand side can have a lane.
[[maybe_unused]] const Routine small_getrs = [] {
    Routine routine = getrs_batched;
    routine.parameters = routine.geometry = {};
    routine.largest_order = getrf::widest_leaf;
    return routine;
}();

const Routine gesv_batched{
    .name = "magma_zgesv_batched",
    .signature = {Argument::n, Argument::nrhs, Argument::A, Argument::lda, Argument::pivots,
                  Argument::B, Argument::ldb, Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgesv_batched(a.n, a.nrhs, a.A, a.lda, a.pivots, a.B, a.ldb, a.info,
                                       a.count, a.queue);
        },
    .verify = verify_factors_and_solve,
    .parameters = {&getrf::variant},
    .may_give_way = {"tiny", "two_rows"},  // which take no right-hand side along
};

const Routine strided_getrf_batched = with_strides(
    getrf_batched, "tephra_zgetrf_batched_strided", {Argument::A, Argument::pivots},
    [](const Arguments& a) {
        return tephra_zgetrf_batched_strided(a.m, a.n, a.first_A, a.lda, a.stride_A, a.first_pivots,
                                             a.stride_pivots, a.info, a.count, a.queue);
    });

const Routine strided_getrs_batched = with_strides(
    getrs_batched, "tephra_zgetrs_batched_strided", {Argument::B}, [](const Arguments& a) {
        return tephra_zgetrs_batched_strided(a.trans, a.n, a.nrhs, a.first_A, a.lda, a.stride_A,
                                             a.first_pivots, a.stride_pivots, a.first_B, a.ldb,
                                             a.stride_B, a.count, a.queue);
    });

const Routine strided_gesv_batched =
    with_strides(gesv_batched, "tephra_zgesv_batched_strided",
                 {Argument::A, Argument::pivots, Argument::B}, [](const Arguments& a) {
                     return tephra_zgesv_batched_strided(
                         a.n, a.nrhs, a.first_A, a.lda, a.stride_A, a.first_pivots, a.stride_pivots,
                         a.first_B, a.ldb, a.stride_B, a.info, a.count, a.queue);
                 });

}  // namespace
}  // namespace tephra::z::testing
