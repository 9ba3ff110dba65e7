// How a routine behaves on its queue.

#include <future>

#include "test/support/gpu.hpp"

namespace tephra::z::testing::contract {

void check_graph(const Routine& routine, const Shape& shape, magma_queue_t queue) {
    Random random(11);
    const std::vector<Member> problems = random_problems(routine, shape, 5, random);
    const Staged staged(routine, shape, problems, queue);
    const auto enqueue = [&] { BOOST_TEST(routine.call(staged.arguments()) == MAGMA_SUCCESS); };
    gpu::with_graph(queue, enqueue, [&](const auto& replay) {
        BOOST_TEST(identical(staged.download(), staged.inputs()));  // nothing escaped the capture
        for (int round = 0; round < gpu::forms_of_replay; ++round) {
            staged.restore();
            replay();
            verify_all(routine, shape, problems, staged.download());
        }
    });
}

void replays_from_a_graph(const Routine& routine, Fixture& fixture) {
    for_each_sample(routine, small_and_large(routine),
                    [&](const Shape& shape) { check_graph(routine, shape, fixture.queue); });
}

void check_only_enqueues(const Routine& routine, const Shape& shape, magma_queue_t queue) {
    Random random(12);
    const std::vector<Member> problems = random_problems(routine, shape, 2, random);
    const OwnedQueue busy;
    const Staged staged(routine, shape, problems, queue);
    Arguments arguments = staged.arguments();
    arguments.queue = busy;
    const auto enqueue = [&] { BOOST_TEST(routine.call(arguments) == MAGMA_SUCCESS); };
    if (backend_is("cuda")) {
        if (routine.calls_vendor) {  // cuBLAS may wait as it starts
            enqueue();
            magma_queue_sync(busy);
            staged.restore();
        }
        BOOST_TEST(gpu::returns_while_blocked(busy, enqueue));
    } else {
        enqueue();  // the emulator runs nothing that nobody waits for
        BOOST_TEST(identical(staged.download(), staged.inputs()));
        magma_queue_sync(busy);
    }
    verify_all(routine, shape, problems, staged.download());
}

void only_enqueues(const Routine& routine, Fixture& fixture) {
    // No earlier case has launched the kernel for order 19.
    for_each_sample(
        routine, {routine.shape(19, 19), routine.shape(45, 45)},
        [&](const Shape& shape) { check_only_enqueues(routine, shape, fixture.queue); });
}

void check_beside_a_capture(const Routine& routine, const Shape& shape, magma_queue_t queue) {
    Random random(16);
    const std::vector<Member> problems = random_problems(routine, shape, 2, random);
    const Staged staged(routine, shape, problems, queue);
    gpu::beside_other_cuda_code([&] {
        BOOST_TEST(routine.call(staged.arguments()) == MAGMA_SUCCESS);
        verify_all(routine, shape, problems, staged.download());
    });
}

void beside_other_cuda_code(const Routine& routine, Fixture& fixture) {
    Random random(17);
    gpu::with_green_queue([&](magma_queue_t green) {
        for_each_sample(routine, small_and_large(routine), [&](const Shape& shape) {
            check_beside_a_capture(routine, shape, fixture.queue);
            check_random(routine, shape, 2, random, green);
        });
    });
}

void other_threads_and_a_forked_child(const Routine& routine, Fixture& fixture) {
    Random random(18);
    const Shape shape = oriented(routine, routine.shape(7, 7), random);
    const std::vector<Member> copies(64, random_problems(routine, shape, 1, random)[0]);
    const std::vector<Member> parents = run(routine, shape, copies, fixture.queue);
    BOOST_TEST(holds_in_a_child(
        [&] { return identical(run(routine, shape, copies, fixture.queue), parents); }));

    const Staged staged(routine, shape, copies, fixture.queue);
    rounding_upward([&] { BOOST_TEST(routine.call(staged.arguments()) == MAGMA_SUCCESS); });
    const std::vector<Member> outputs = staged.download();
    BOOST_TEST(identical(outputs, std::vector(outputs.size(), outputs[0])));
}

void pinned_tables_and_the_default_stream(const Routine& routine, Fixture& fixture) {
    Random random(13);
    for_each_sample(routine, small_and_large(routine), [&](const Shape& shape) {
        const std::vector<Member> problems = random_problems(routine, shape, 3, random);
        const Staged staged(routine, shape, problems, fixture.queue, 0, Where::pinned);
        Arguments arguments = staged.arguments();
        arguments.queue = nullptr;
        BOOST_TEST(routine.call(arguments) == MAGMA_SUCCESS);
        verify_all(routine, shape, problems, staged.download());
    });
}

void eight_threads_at_once(const Routine& routine, Fixture& fixture) {
    Random random(20);
    std::array<Shape, 8> shapes;
    std::array<std::vector<Member>, 8> problems;
    for (int thread = 0; thread < 8; ++thread) {
        shapes[thread] = oriented(routine, routine.shape(2 + 5 * thread, 2 + 5 * thread), random);
        problems[thread] = random_problems(routine, shapes[thread], 3, random);
    }
    const auto work = [&](int thread, magma_queue_t queue) {
        return run(routine, shapes[thread], problems[thread], queue);
    };
    std::array<std::future<std::vector<Member>>, 8> threads;
    std::promise<void> start;
    const std::shared_future<void> started = start.get_future();
    for (int thread = 0; thread < 8; ++thread) {
        threads[thread] = std::async(std::launch::async, [&, thread, started] {
            started.wait();
            return work(thread, OwnedQueue());
        });
    }
    start.set_value();
    for (int thread = 0; thread < 8; ++thread) {
        const std::vector<Member> outputs = threads[thread].get();
        verify_all(routine, shapes[thread], problems[thread], outputs);
        BOOST_TEST(identical(outputs, work(thread, fixture.queue)));
    }
}

}  // namespace tephra::z::testing::contract
