// The Cholesky routines in the contract's terms.

#include "generated/cpu.hpp"
#include "generated/potrf.hpp"
#include "generated/potrf_batched_solve.hpp"

namespace tephra::z::testing {
namespace {

using Call = std::function<int(const Arguments&)>;

constexpr std::array triangles{MagmaLower, MagmaUpper};
constexpr std::array modes{MagmaNative, MagmaHybrid};

/// The leading minor of this order is factored, and the other triangle is as it was.
void verify_minor(magma_uplo_t uplo, const Square& A, const Square& factor, int order) {
    BOOST_TEST(same_other_triangle(uplo, A, factor));
    BOOST_TEST(cholesky_ratio(uplo, A, factor, order) < ratio_limit);
    int wrong = 0;
    for (int k = 0; k < order; ++k)
        wrong += real(factor(k, k)) > 0 && imag(factor(k, k)) == 0 ? 0 : 1;
    BOOST_TEST(wrong == 0);
}

Routine factoring(const char* name, std::vector<Argument> signature, Call call, Choices choices) {
    const auto verify = [uplo = choices.uplo](const Shape& shape, const Member& problem,
                                              const Member& output) {
        BOOST_TEST(output.info == 0);
        verify_minor(uplo, problem.A, output.A, shape.n);
        if (shape.k == 0) return;
        BOOST_TEST(solve_ratio(MagmaNoTrans, hermitian(uplo, problem.A), problem.B, output.B) <
                   ratio_limit);
    };
    return with_choices(choices, {.name = name,
                                  .signature = std::move(signature),
                                  .call = std::move(call),
                                  .verify = verify});
}

/// The usual first five arguments, and then these.
std::vector<Argument> usual_and(std::initializer_list<Argument> more = {}) {
    std::vector signature{Argument::uplo, Argument::n, Argument::A, Argument::lda, Argument::info};
    signature.insert(signature.end(), more);
    return signature;
}

//% for name in ["native", "gpu"]
Routine potrf_$name$(Choices choices) {
    const auto call = [](const HostArguments& a) {
        return magma_zpotrf_$name$(a.rest.uplo, a.n, a.A, a.lda, a.info);
    };
    return factoring("magma_zpotrf_$name$", usual_and(), on_host(call), choices);
}

//% endfor
Routine potrf_expert_gpu(Choices choices) {
    const auto call = [](const HostArguments& a) {
        return magma_zpotrf_expert_gpu(a.rest.uplo, a.n, a.A, a.lda, a.info, a.rest.blocking,
                                       a.rest.mode);
    };
    return factoring("magma_zpotrf_expert_gpu", usual_and({Argument::blocking, Argument::mode}),
                     on_host(call), choices);
}

/// What a caller of the routine with workspace owns, in the sizes that its query gives.
struct Work {
    Work(int n, magma_mode_t mode, int nb)
        : queried(magma_zpotrf_expert_gpu_work(MagmaLower, n, nullptr, 0, nullptr, mode, nb, 0,
                                               nullptr, &host_bytes, nullptr, &device_bytes,
                                               nullptr, nullptr)) {
        for (magma_event_t& event : events) magma_event_create_untimed(&event);
    }

    ~Work() {
        for (magma_event_t event : events) magma_event_destroy(event);
    }

    Work(const Work&) = delete;
    Work& operator=(const Work&) = delete;

    int call(Choices choices, int n, Scalar* A, int lda, int* info) {
        return magma_zpotrf_expert_gpu_work(choices.uplo, n, A, lda, info, choices.mode, choices.nb,
                                            choices.recnb, host.data(), &host_bytes, device.data(),
                                            &device_bytes, events.data(), queues.data());
    }

    int host_bytes = -1;
    int device_bytes = -1;
    int queried;
    DeviceArray<char> host{static_cast<std::size_t>(std::max(host_bytes, 0)), Where::pinned};
    DeviceArray<char> device{static_cast<std::size_t>(std::max(device_bytes, 0))};
    std::array<magma_event_t, 2> events{};
    std::array<OwnedQueue, 2> owned;
    std::array<magma_queue_t, 2> queues{owned[0], owned[1]};
};

Routine potrf_expert_gpu_work(Choices choices) {
    const auto call = [](const HostArguments& a) {
        const Choices given{a.rest.uplo, a.rest.mode, a.rest.blocking, a.rest.inner_blocking};
        Work work(a.n, given.mode, given.nb);
        const int returned = work.call(given, a.n, a.A, a.lda, a.info);
        magma_queue_sync(work.queues[a.n % 2 == 0 ? 0 : 1]);
        return returned < 0 || a.info == nullptr ? returned : *a.info;
    };
    return factoring("magma_zpotrf_expert_gpu_work",
                     usual_and({Argument::mode, Argument::blocking, Argument::inner_blocking}),
                     on_host(call), choices);
}

/// The member's info is its dinfo.
Routine potrf_rectile_native(Choices choices) {
    const auto call = [](const Arguments& a) {
        int info = Member::unwritten;
        const int code = magma_zpotrf_rectile_native(a.uplo, a.n, a.inner_blocking, a.first_A,
                                                     a.lda, a.gbstep, a.info, &info, a.queue);
        if (code != info) throw std::runtime_error("info was not returned");
        return code;
    };
    Routine routine = factoring("magma_zpotrf_rectile_native", {Argument::n}, call, choices);
    routine.prepare = [](Member& member) { member.info = 0; };
    return routine;
}

/// Gives a routine for host matrices a copy of the staged one, with its padding.
template <class HostCall>
Call with_host_matrix(HostCall call) {
    return on_host([call](HostArguments a) {
        Scalar* const staged = a.A;
        const int size = staged != nullptr && a.n > 0 ? a.lda * a.n : 0;
        std::vector<Scalar> copy(size + 1);
        magma_zgetvector(size, staged, 1, copy.data(), 1, a.rest.queue);
        if (staged != nullptr) a.A = copy.data();
        const int returned = call(a);
        magma_zsetvector(size, copy.data(), 1, staged, 1, a.rest.queue);
        return returned;
    });
}

Routine potrf_host(Choices choices) {
    const auto call = [](const HostArguments& a) {
        return magma_zpotrf(a.rest.uplo, a.n, a.A, a.lda, a.info);
    };
    return factoring("magma_zpotrf", usual_and(), with_host_matrix(call), choices);
}

Routine potrf_expert(Choices choices) {
    const auto call = [](const HostArguments& a) {
        if (a.n <= 2 * magma_get_zpotrf_nb(a.n))
            return magma_zpotrf_expert(a.rest.uplo, a.n, a.A, a.lda, nullptr, 0, a.info, nullptr);
        const DeviceArray<Scalar> room(Index{a.n + 1} * a.n);
        const std::array<OwnedQueue, 2> owned;
        std::array<magma_queue_t, 2> queues{owned[0], owned[1]};
        return magma_zpotrf_expert(a.rest.uplo, a.n, a.A, a.lda, room.data(), a.n + 1, a.info,
                                   queues.data());
    };
    return factoring("magma_zpotrf_expert",
                     {Argument::uplo, Argument::n, Argument::A, Argument::lda, Argument::other,
                      Argument::other, Argument::info},
                     with_host_matrix(call), choices);
}

const std::vector solve_signature{Argument::uplo, Argument::n, Argument::nrhs, Argument::A,
                                  Argument::lda,  Argument::B, Argument::ldb,  Argument::info};

Routine posv_gpu(Choices choices) {
    const auto call = [](const HostArguments& a) {
        return magma_zposv_gpu(a.rest.uplo, a.n, a.nrhs, a.A, a.lda, a.B, a.ldb, a.info);
    };
    return factoring("magma_zposv_gpu", solve_signature, on_host(call), choices);
}

Routine given_factors(magma_uplo_t uplo, Routine routine) {
    routine.prepare = [uplo](Member& member) {
        Square& A = member.A;
        for (int k = 0; k < A.rows; ++k) A(k, k) = make_scalar<Scalar>(real(A(k, k)));
        int info = 0;
        lapackf77_zpotrf(lapack_uplo_const(uplo), &A.rows, A.entries.data(), &A.rows, &info);
    };
    return routine;
}

Routine potrs_gpu(Choices choices) {
    const auto call = [](const HostArguments& a) {
        return magma_zpotrs_gpu(a.rest.uplo, a.n, a.nrhs, a.A, a.lda, a.B, a.ldb, a.info);
    };
    return given_factors(choices.uplo,
                         factoring("magma_zpotrs_gpu", solve_signature, on_host(call), choices));
}

Routine for_batches(Form form, Routine routine) {
    routine.form = form;
    routine.signature.push_back(Argument::count);
    return routine;
}

Routine potrf_batch(magma_uplo_t uplo) {
    const auto call = [](const Arguments& a) {
        return magma_zpotrf_batched(a.uplo, a.n, a.A, a.lda, a.info, a.count, a.queue);
    };
    Routine routine = factoring("magma_zpotrf_batched", usual_and(), call, {uplo});
    routine.parameters = {&potrf_batched::variant};
    routine.geometry = {&potrf_batched::small, &potrf_batched::warps, &potrf_batched::most_blocks,
                        &potrf_batched::square, &host_batches::potrf_variant};
    return for_batches(Form::batched, routine);
}

Routine potrf_varied(magma_uplo_t uplo) {
    const auto call = [](const Arguments& a) {
        return magma_zpotrf_vbatched(a.uplo, a.each(0, a.n), a.A, a.each(1, a.lda), a.info, a.count,
                                     a.queue);
    };
    Routine routine = factoring("magma_zpotrf_vbatched", usual_and(), call, {uplo});
    routine.geometry = {&potrf_batched::class_variant};
    return for_batches(Form::varied, routine);
}

Routine posv_batch(magma_uplo_t uplo) {
    const auto call = [](const Arguments& a) {
        return magma_zposv_batched(a.uplo, a.n, a.nrhs, a.A, a.lda, a.B, a.ldb, a.info, a.count,
                                   a.queue);
    };
    return for_batches(Form::batched,
                       factoring("magma_zposv_batched", solve_signature, call, {uplo}));
}

Routine potrs_batch(magma_uplo_t uplo) {
    const auto call = [](const Arguments& a) {
        return magma_zpotrs_batched(a.uplo, a.n, a.nrhs, a.A, a.lda, a.B, a.ldb, a.count, a.queue);
    };
    Routine routine =
        given_factors(uplo, factoring("magma_zpotrs_batched", solve_signature, call, {uplo}));
    routine.signature.pop_back();  // it has no info
    routine.verify = [uplo, prepare = routine.prepare](const Shape& /*shape*/, Member problem,
                                                       const Member& output) {
        BOOST_TEST(solve_ratio(MagmaNoTrans, hermitian(uplo, problem.A), problem.B, output.B) <
                   ratio_limit);
        prepare(problem);
        BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
    };
    routine.parameters = {&potrf_batched::solve_variant};
    routine.geometry = {&potrf_batched::solve_warps, &potrf_batched::min_columns,
                        &host_batches::potrs_variant};
    return for_batches(Form::batched, routine);
}

Routine strided_potrf(magma_uplo_t uplo) {
    return with_strides(
        potrf_batch(uplo), "tephra_zpotrf_batched_strided", {Argument::A}, [](const Arguments& a) {
            return tephra_zpotrf_batched_strided(a.uplo, a.n, a.first_A, a.lda, a.stride_A, a.info,
                                                 a.count, a.queue);
        });
}

Routine strided_potrs(magma_uplo_t uplo) {
    return with_strides(
        potrs_batch(uplo), "tephra_zpotrs_batched_strided", {Argument::B}, [](const Arguments& a) {
            return tephra_zpotrs_batched_strided(a.uplo, a.n, a.nrhs, a.first_A, a.lda, a.stride_A,
                                                 a.first_B, a.ldb, a.stride_B, a.count, a.queue);
        });
}

Routine strided_posv(magma_uplo_t uplo) {
    return with_strides(posv_batch(uplo), "tephra_zposv_batched_strided",
                        {Argument::A, Argument::B}, [](const Arguments& a) {
                            return tephra_zposv_batched_strided(
                                a.uplo, a.n, a.nrhs, a.first_A, a.lda, a.stride_A, a.first_B, a.ldb,
                                a.stride_B, a.info, a.count, a.queue);
                        });
}

Routine potrf_into(magma_uplo_t uplo) {
    return as_into(potrf_batch(uplo), "tephra_zpotrf_batched_into", tephra_zpotrf_batched_into);
}

Routine potrf_fused(magma_uplo_t uplo) {
    return as_fused(uplo, potrf_batch(uplo), "tephra_zpotrf_batched_fused",
                    tephra_zpotrf_batched_fused);
}

Routine potrs_into(magma_uplo_t uplo) {
    return with_layouts(
        potrs_batch(uplo), "tephra_zpotrs_batched_into", Argument::B, [](const Arguments& a) {
            const Placed B = a.placed_B();
            const Placed X = a.output.value_or(B);
            return tephra_zpotrs_batched_into(a.uplo, a.n, a.nrhs, a.first_A, a.placed_A().layout,
                                              B.first, B.layout, X.first, X.layout, a.count,
                                              a.queue);
        });
}

/// Calls check(routine, uplo) for each way through the drivers, in both triangles.
template <class Check>
void for_each_driver(Check check) {
    for (const magma_uplo_t uplo : triangles) {
        for (const Routine& routine :
             {potrf_native({uplo}), potrf_expert_gpu({uplo, MagmaHybrid, 40}),
              potrf_expert_gpu_work({uplo, MagmaNative, 100, 70}),
              potrf_rectile_native({.uplo = uplo, .recnb = 80}), potrf_batch(uplo)}) {
            BOOST_TEST_CONTEXT(routine.name << ", " << lapack_uplo_const(uplo)) {
                check(routine, uplo);
            }
        }
    }
}

}  // namespace
}  // namespace tephra::z::testing
