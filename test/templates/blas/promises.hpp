// The promises of docs/contract.md, for any EntryPoint. Each is checked in each of its ways.

#include <thread>

#include "test/support/gpu.hpp"

#define TEPHRA_PROMISE(entry, name, ...)                                           \
    BOOST_AUTO_TEST_CASE(name, *boost::unit_test::label("contract") __VA_ARGS__) { \
        promise::name(entry, *this);                                               \
    }

// The first two cases of a suite have had no warm-up.
// clang-format off
#define TEPHRA_PROMISES(entry)                                                                     \
    TEPHRA_PROMISE(entry, replays_from_a_graph, * only_on({"cuda"}))                               \
    TEPHRA_PROMISE(entry, only_enqueues, * only_on({"cuda", "emulated"}) * unsanitized())          \
    TEPHRA_PROMISE(entry, beside_other_cuda_code, * only_on({"cuda"}) * unsanitized())             \
    TEPHRA_PROMISE(entry, other_threads_and_a_forked_child, * only_on({"cpu"}))                    \
    TEPHRA_PROMISE(entry, keeps_the_rules_of_a_call)                                               \
    TEPHRA_PROMISE(entry, every_orientation)                                                       \
    TEPHRA_PROMISE(entry, both_sides_of_each_boundary)                                             \
    TEPHRA_PROMISE(entry, offsets_past_two_billion, * exclusive() * unsanitized()                  \
                   * VastMemory::fits(sizeof(Scalar) * 3 << 30))

#define TEPHRA_BATCHED_PROMISES(entry)                                                             \
    TEPHRA_PROMISES(entry)                                                                         \
    TEPHRA_PROMISE(entry, same_bits_beside_any_neighbours)                                         \
    TEPHRA_PROMISE(entry, eight_threads_at_once)                                                   \
    TEPHRA_PROMISE(entry, huge_batches, * unsanitized())
// clang-format on

namespace tephra::z::testing::promise {
namespace {

/// Calls use(task, problems, staged) in each way and at each order, in some orientation.
void for_each_sample(const EntryPoint& entry, std::initializer_list<int> orders,
                     magma_queue_t queue,
                     const std::function<void(const Task&, const std::vector<Operands>&,
                                              const StagedOperands&)>& use) {
    Random random(1);
    for_each_choice(entry.operation.way, [&] {
        for (const int order : orders) {
            const Task task = any_orientation(entry.operation, random).cube(order);
            const std::vector<Operands> problems = entry.pose(task, 2, random);
            use(task, problems, StagedOperands(task, problems, queue));
        }
    });
}

void replays_from_a_graph(const EntryPoint& entry, Fixture& fixture) {
    const auto capture = [&](const Task& task, const std::vector<Operands>& problems,
                             const StagedOperands& staged) {
        const auto replay_twice = [&](const std::function<void()>& replay) {
            BOOST_TEST(staged.untouched());  // nothing escaped the capture
            for (int round = 0; round < gpu::forms_of_replay; ++round) {
                staged.restore();
                replay();
                entry.verify(task, problems, staged.results());
            }
        };
        gpu::with_graph(fixture.queue, [&] { entry.call(staged.invocation()); }, replay_twice);
    };
    for_each_sample(entry, {7, 41, 140}, fixture.queue, capture);
}

void only_enqueues(const EntryPoint& entry, Fixture& fixture) {
    const OwnedQueue busy;
    const auto enqueue = [&](const Task& task, const std::vector<Operands>& problems,
                             const StagedOperands& staged) {
        Invocation call = staged.invocation();
        call.queue = busy;
        if (backend_is("cuda")) {
            if (entry.operation.way != nullptr) {  // cuBLAS may wait as it starts
                entry.call(call);
                magma_queue_sync(busy);
                staged.restore();
            }
            BOOST_TEST(gpu::returns_while_blocked(busy, [&] { entry.call(call); }), task);
        } else {
            entry.call(call);  // the emulator runs nothing that nobody waits for
            BOOST_TEST(staged.untouched(), task);
            magma_queue_sync(busy);
        }
        entry.verify(task, problems, staged.results());
    };
    for_each_sample(entry, {6, 34}, fixture.queue, enqueue);
}

void beside_other_cuda_code(const EntryPoint& entry, Fixture& fixture) {
    gpu::with_green_queue([&](magma_queue_t green) {
        const auto call = [&](const Task& task, const std::vector<Operands>& problems,
                              const StagedOperands& staged) {
            gpu::beside_other_cuda_code([&] {
                entry.call(staged.invocation());
                entry.verify(task, problems, staged.results());
            });
            entry.verify(task, problems, run(entry, task, problems, green));
        };
        for_each_sample(entry, {7, 140}, fixture.queue, call);
    });
}

void other_threads_and_a_forked_child(const EntryPoint& entry, Fixture& fixture) {
    Random random(13);
    const Task task = Task().cube(7);
    const std::vector<Operands> problem = entry.pose(task, 1, random);
    const StagedOperands staged(task, problem, fixture.queue,
                                entry.batching == Batching::none ? 1 : 64);
    const auto last_result = [&] {
        staged.restore();
        entry.call(staged.invocation());
        return staged.results().back().entries;
    };
    const std::vector<Scalar> parents = last_result();
    BOOST_TEST(holds_in_a_child([&] { return same_bits(last_result(), parents); }));
    rounding_upward([&] {
        const std::vector<Scalar> last = last_result();
        BOOST_TEST(same_bits(staged.results().front().entries, last));
    });
}

/// Makes one argument bad, if it can be.
bool spoil(Slot slot, const Operands& problem, Invocation& call) {
    switch (slot) {
        case Slot::side: call.side = MagmaBothSides; break;
        case Slot::uplo: call.uplo = MagmaFull; break;
        case Slot::part: call.uplo = static_cast<magma_uplo_t>(MagmaTrans); break;
        case Slot::trans: call.trans = static_cast<magma_trans_t>(MagmaUpper); break;
        case Slot::plain_trans: call.trans = MagmaConjTrans; break;
        case Slot::trans_B: call.trans_B = static_cast<magma_trans_t>(MagmaUpper); break;
        case Slot::diag: call.diag = static_cast<magma_diag_t>(MagmaUpper); break;
        case Slot::m: call.m = -1; break;
        case Slot::n: call.n = -1; break;
        case Slot::k: call.k = -1; break;
        case Slot::A: call.A.omit(); break;
        case Slot::lda: call.A.ld = problem.A.rows - 1; break;
        case Slot::B: call.B.omit(); break;
        case Slot::ldb:
        case Slot::incx: call.B.ld = problem.B.rows - 1; break;
        case Slot::C: call.C.omit(); break;
        case Slot::ldc:
        case Slot::incy: call.C.ld = problem.C.rows - 1; break;
        case Slot::stride_C: call.C.stride = call.C.ld; break;
        case Slot::count: call.count = -1; break;
        case Slot::other: return false;
    }
    return true;
}

/// In each orientation, since the least leading dimensions depend on it.
void each_bad_argument(const EntryPoint& entry, Fixture& fixture) {
    Random random(2);
    for (const Task& orientation : orientations(entry.operation)) {
        const Task task = orientation.sized(6, 5, 4);
        const std::vector<Operands> problems = entry.pose(task, 2, random);
        const StagedOperands staged(task, problems, fixture.queue);
        int position = 0;
        for (const Slot slot : entry.signature()) {
            ++position;
            Invocation bad = staged.invocation();
            if (!spoil(slot, problems[0], bad)) continue;
            entry.call(bad);
            fixture.errors.expect(-position, std::string(entry.name) + ": invalid argument " +
                                                 std::to_string(position));
        }
        BOOST_TEST(staged.untouched(), task);
    }
}

/// The fixture fails a case in which one of these reports an error.
void empty_problems(const EntryPoint& entry, Fixture& fixture) {
    Random random(3);
    const Task task = Task().sized(6, 5, 4);
    const std::vector<Operands> problems = entry.pose(task, 2, random);
    const StagedOperands staged(task, problems, fixture.queue);
    for (const Slot slot : entry.signature()) {
        if (slot != Slot::m && slot != Slot::n && slot != Slot::count) continue;
        Invocation empty = staged.invocation();
        if (slot == Slot::m) empty.m = 0;
        if (slot == Slot::n) empty.n = 0;
        if (slot == Slot::count) empty.count = 0;
        entry.call(empty);
        for (Place* place : {&empty.A, &empty.B, &empty.C}) place->omit();
        entry.call(empty);
        BOOST_TEST(staged.untouched());
    }
}

void pinned_tables_and_the_default_stream(const EntryPoint& entry, Fixture& fixture) {
    Random random(4);
    for_each_choice(entry.operation.way, [&] {
        const Task task = Task().sized(7, 6, 5);
        const std::vector<Operands> problems = entry.pose(task, 3, random);
        const StagedOperands staged(task, problems, fixture.queue, 0, Where::pinned);
        Invocation call = staged.invocation();
        call.queue = nullptr;
        entry.call(call);
        entry.verify(task, problems, staged.results());
    });
}

void each_allocation_fails(const EntryPoint& entry, Fixture& fixture) {
    const auto starve = [&](const Task& task, const std::vector<Operands>& problems,
                            const StagedOperands& staged) {
        const auto call = [&] {
            return ErrorLog::code_of([&] { entry.call(staged.invocation()); });
        };
        BOOST_TEST(fixture.fail_each_allocation(call) > 0);
        staged.restore();
        call();
        entry.verify(task, problems, staged.results());
    };
    for_each_sample(entry, {5}, fixture.queue, starve);
}

/// What each name of a routine must get right for itself.
void keeps_the_rules_of_a_call(const EntryPoint& entry, Fixture& fixture) {
    BOOST_TEST_CONTEXT(entry.name) {
        each_bad_argument(entry, fixture);
        empty_problems(entry, fixture);
        pinned_tables_and_the_default_stream(entry, fixture);
        if (backend_is("emulated")) each_allocation_fails(entry, fixture);
    }
}

/// For a name that shares its kernels with one that has all the promises.
void other_name(const EntryPoint& entry, Fixture& fixture) {
    keeps_the_rules_of_a_call(entry, fixture);
    if (backend_is("cuda")) replays_from_a_graph(entry, fixture);
    check(entry, Task().sized(35, 9, 4), 2, fixture.queue);
    // The vendor has its own routine for each kind of batch.
    const tuning::Force way(*entry.operation.way, "vendor");
    for (const Task& task : orientations(entry.operation))
        check(entry, task.sized(5, 4, 3), 2, fixture.queue);
}

void each_way(const EntryPoint& entry, const std::vector<Task>& tasks, int count,
              magma_queue_t queue) {
    for_each_choice(entry.operation.way, [&] {
        for (const Task& task : tasks) check(entry, task, count, queue);
    });
}

/// Of a parameter that matters in one way alone.
void each_choice(const EntryPoint& entry, std::string_view way, tuning::Parameter& parameter,
                 const std::vector<Task>& tasks, magma_queue_t queue) {
    const tuning::Force force(*entry.operation.way, way);
    for_each_variant({&parameter}, [&] {
        for (const Task& task : tasks) check(entry, task, up_to(9, 2), queue);
    });
}

void every_orientation(const EntryPoint& entry, Fixture& fixture) {
    for_each_choice(entry.operation.way, [&] {
        for (const Task& task : orientations(entry.operation)) {
            check(entry, task.sized(7, 5, 6), 2, fixture.queue);
            check(entry, task.sized(up_to(70, 34), up_to(41, 33), up_to(37, 9)), 1, fixture.queue);
        }
    });
}

/// At each size that fills a part of a warp or a tile, and at the next: a cube, and each of m, n
/// and k as the largest. A GPU has the time for many orientations of each.
void both_sides_of_each_boundary(const EntryPoint& entry, Fixture& fixture) {
    Random random(5);
    const auto check_around = [&](int size) {
        const auto less = [&] { return uniform(random, 1, std::min(size, up_to(64, 20))); };
        const auto any = [&] { return any_orientation(entry.operation, random); };
        const int count = 1 + 40 / size;
        if (size < 64 || !is_slow()) check(entry, any().cube(size), count, fixture.queue);
        check(entry, any().sized(size, less(), less()), count, fixture.queue);
        check(entry, any().sized(less(), size, less()), count, fixture.queue);
        check(entry, any().sized(less(), less(), size), count, fixture.queue);
    };
    const int rounds = backend_is("cuda") ? up_to(8, 1) : 1;
    for_each_choice(entry.operation.way, [&] {
        for (int round = 0; round < rounds; ++round) {
            for (const int size : {1, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65}) check_around(size);
        }
    });
}

/// Healthy members alternate with ones that are not finite, so that they share warps and blocks.
void same_bits_beside_any_neighbours(const EntryPoint& entry, Fixture& fixture) {
    Random random(6);
    for_each_choice(entry.operation.way, [&] {
        for (const int order : {3, 11, 20, 33}) {
            const Task task =
                any_orientation(entry.operation, random).sized(order, order, up_to(order, 5));
            std::vector<Operands> problems(3 + 40 / order, entry.operation.pose(task, random));
            const std::vector<Entries> alike = run(entry, task, problems, fixture.queue);
            for (std::size_t b = 1; b < problems.size(); b += 2) {
                const Scalar bad = b % 4 == 1 ? not_a_number : make_scalar<Scalar>(INFINITY);
                for (Entries* X : {&problems[b].A, &problems[b].B, &problems[b].C})
                    std::ranges::fill(X->entries, bad);
            }
            const std::vector<Entries> mixed = run(entry, task, problems, fixture.queue);
            for (std::size_t b = 0; b < problems.size(); ++b) {
                BOOST_TEST(same_bits((b % 2 == 0 ? mixed : alike)[b].entries, alike[0].entries),
                           task << ", member " << b);
            }
        }
    });
}

void eight_threads_at_once(const EntryPoint& entry, Fixture& fixture) {
    Random random(7);
    std::array<std::vector<Operands>, 8> problems;
    std::list<StagedOperands> staged;
    const auto task = [](int thread) { return Task().cube(2 + 5 * thread); };
    for (int t = 0; t < 8; ++t) {
        problems[t] = entry.pose(task(t), 2, random);
        staged.emplace_back(task(t), problems[t], fixture.queue);
    }
    std::list<std::thread> threads;
    for (const StagedOperands& operands : staged) {
        threads.emplace_back([&entry, call = operands.invocation()]() mutable {
            const OwnedQueue own;
            call.queue = own;
            entry.call(call);
            magma_queue_sync(own);
        });
    }
    for (std::thread& thread : threads) thread.join();
    for (int t = 0; const StagedOperands& operands : staged) {
        entry.verify(task(t), problems[t], operands.results());
        ++t;
    }
}

void check_huge_batch(const EntryPoint& entry, int count, magma_queue_t queue) {
    Random random(8);
    const Task task = Task().cube(2);
    const std::vector<Operands> problems = entry.pose(task, 7, random);
    const StagedOperands staged(task, problems, queue, count);
    entry.call(staged.invocation());
    const std::vector<Entries> results = staged.results();
    entry.verify(task, problems, results);
    int wrong = 0;
    for (int b = 0; b < count; ++b)
        wrong += same_bits(results[b].entries, results[b % problems.size()].entries) ? 0 : 1;
    BOOST_TEST(wrong == 0);
}

void huge_batches(const EntryPoint& entry, Fixture& fixture) {
    // The emulator is too slow for that many blocks, and the cpu has no grid to outgrow.
    if (!backend_is("cuda")) return check_huge_batch(entry, up_to(65'537, 1'031), fixture.queue);
    for_each_choice(entry.operation.way, [&] { check_huge_batch(entry, 65'537, fixture.queue); });
    check_huge_batch(entry, 1'000'003, fixture.queue);
}

/// With each member's A, B and C one above another in an array of this leading dimension.
void check_far_apart(const EntryPoint& entry, const Task& task, int ld, int stride, int count,
                     magma_queue_t queue) {
    Random random(9);
    const std::vector<Operands> problems = entry.pose(task, count, random);
    const VastMemory memory(sizeof(Scalar) * (Index{ld} * task.n + Index{stride} * (count - 1)));
    auto* const A = static_cast<Scalar*>(memory.data());
    Scalar* const B = A + task.n;
    Scalar* const C = B + task.n;
    const DeviceArray<Scalar*> pointers({A, B, C}, queue);
    const auto put = [&](const Entries& X, Scalar* where) {
        magma_zsetmatrix(X.rows, X.cols, X.entries.data(), std::max(X.rows, 1), where, ld, queue);
    };
    for (Index b = 0; b < count; ++b) {
        put(problems[b].A, A + b * stride);
        put(problems[b].B, B + b * stride);
        put(problems[b].C, C + b * stride);
    }
    entry.call({task,
                {pointers.data(), A, ld, stride},
                {pointers.data() + 1, B, ld, stride},
                {pointers.data() + 2, C, ld, stride},
                count,
                queue});
    std::vector<Entries> results(count, problems[0].C);
    for (Index b = 0; b < count; ++b) {
        Entries& X = results[b];
        magma_zgetmatrix(X.rows, X.cols, C + b * stride, ld, X.entries.data(), X.rows, queue);
    }
    entry.verify(task, problems, results);
}

void offsets_past_two_billion(const EntryPoint& entry, Fixture& fixture) {
    Random random(10);
    for_each_choice(entry.operation.way, [&] {
        for (const int order : {11, 41}) {
            const Task task = any_orientation(entry.operation, random).cube(order);
            check_far_apart(entry, task, INT_MAX / (order - 3), 0, 1, fixture.queue);
        }
    });
}

/// A guarded batch's strides are negative. These are positive, vast, and 0 for an input.
void any_strides(const EntryPoint& entry, Fixture& fixture) {
    Random random(11);
    for_each_choice(entry.operation.way, [&] {
        const Task task = any_orientation(entry.operation, random).sized(9, 6, 5);
        for (const bool shares_A : {true, false}) {
            std::vector<Operands> problems = entry.pose(task, 5, random);
            const auto shared = shares_A ? &Operands::A : &Operands::B;
            const StagedOperands staged(task, problems, fixture.queue);
            Invocation call = staged.invocation();
            for (Place* place : {&call.A, &call.B, &call.C}) {
                place->first += Index{call.count - 1} * place->stride;
                place->stride = -place->stride;
            }
            (shares_A ? call.A : call.B).stride = 0;
            entry.call(call);
            const std::vector<Entries> results = staged.results();
            for (Operands& problem : problems) problem.*shared = problems.back().*shared;
            entry.verify(task, problems, results);
        }
    });
}

void vast_strides(const EntryPoint& entry, Fixture& fixture) {
    for_each_choice(entry.operation.way, [&] {
        check_far_apart(entry, Task().cube(7), 21, (1 << 30) + 1, 3, fixture.queue);
    });
}

/// alpha = 0 and k = 0 leave A and B unread, so that they may be null. beta = 0 leaves C unread.
void special_scalars(const EntryPoint& entry, Fixture& fixture) {
    Random random(12);
    const auto check_with = [&](int order, int k, Scalar alpha, Scalar beta) {
        Task task = any_orientation(entry.operation, random).sized(order, order - 1, k);
        task.alpha = alpha;
        task.beta = beta;
        const std::vector<Operands> problems = entry.pose(task, order < 32 ? 2 : 1, random);
        const StagedOperands staged(task, problems, fixture.queue);
        Invocation call = staged.invocation();
        entry.call(call);
        entry.verify(task, problems, staged.results());
        if (alpha != Scalar{} && k > 0) return;
        staged.restore();
        call.A.omit();
        call.B.omit();
        entry.call(call);
        entry.verify(task, problems, staged.results());
    };
    const bool has_depth = std::ranges::count(entry.operation.signature, Slot::k) > 0;
    const Task usual;
    for_each_choice(entry.operation.way, [&] {
        for (const int order : {6, 33}) {
            check_with(order, 3, usual.alpha, MAGMA_Z_ZERO);
            check_with(order, 3, MAGMA_Z_ONE, MAGMA_Z_ONE);
            check_with(order, 3, MAGMA_Z_ZERO, usual.beta);
            check_with(order, 3, MAGMA_Z_ZERO, MAGMA_Z_ZERO);
            if (has_depth) check_with(order, 0, usual.alpha, usual.beta);
        }
    });
}

}  // namespace
}  // namespace tephra::z::testing::promise
