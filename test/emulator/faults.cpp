// Each thing that the emulator claims to catch, shown on a kernel or a driver that has the fault,
// and beside it, where one line mends it, on the mended one.

#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <set>

#include "runtime/core/scratch.hpp"
#include "runtime/device/block_channel.hpp"
#include "runtime/queue.hpp"
#include "test/support/device_stats.hpp"
#include "test/support/devices.hpp"

namespace tephra::test {
namespace {

constexpr int threads = 64;
using Cells = int[threads];

enum class Barrier { none, warp, block };

/// Each thread passes its number to the one `distance` away in the sense of xor.
TEPHRA_KERNEL(threads) pass_kernel(int* out, int distance, Barrier barrier) {
    auto& cells = device::shared<Cells>();
    cells[device::thread()] = device::thread();
    if (barrier == Barrier::warp) device::sync_warp();
    if (barrier == Barrier::block) device::sync_block();
    out[device::thread()] = cells[device::thread() ^ distance];
}

TEPHRA_KERNEL(threads) early_return_kernel(int* /*out*/) {
    if (device::thread() >= device::warp_size) return;
    device::sync_block();
}

TEPHRA_KERNEL(threads) two_barriers_kernel(int* /*out*/) {
    if (device::thread() < device::warp_size) {  // NOLINT(bugprone-branch-clone): the fault
        device::sync_block();
    } else {
        device::sync_block();
    }
}

TEPHRA_KERNEL(threads) copy_kernel(int* out, bool finish) {
    auto& cells = device::shared<Cells>();
    cells[device::thread()] = 0;
    out[device::thread()] = device::thread();
    device::cp_async(cells[device::thread()], out[device::thread()]);
    if (finish) device::cp_async_wait_all();
    device::sync_block();
    out[device::thread()] = cells[device::thread()];
}

TEPHRA_KERNEL(threads) grouped_copy_kernel(int* out, int groups) {
    auto& cells = device::shared<Cells>();
    out[device::thread()] = device::thread();
    device::cp_async(cells[device::thread()], out[device::thread()]);
    for (int group = 0; group < groups; ++group) device::cp_async_commit();
    device::cp_async_wait<2>();
    out[device::thread()] = cells[device::thread()];
}

TEPHRA_KERNEL(threads) shifted_copy_kernel(int* out, int from, int to) {
    int* const cells = device::shared<Cells>();
    device::cp_async(cells[device::thread() + to], out[device::thread() + from]);
    device::cp_async_wait_all();
}

TEPHRA_KERNEL(threads) divergent_shuffle_kernel(int* out) {
    if (device::thread() % 2 == 0) out[device::thread()] = device::shuffle(1, 0);
}

TEPHRA_KERNEL(threads) read_shared_kernel(int* out, int shift) {
    const int* cells = device::shared<Cells>();
    out[device::thread()] = cells[device::thread() + shift];
}

TEPHRA_KERNEL(threads) write_kernel(int* out, int shift, int value) {
    out[device::thread() + shift] = value + device::thread();
}

TEPHRA_KERNEL(threads) last_block_kernel(int* out) {
    out[0] = static_cast<int>(device::block());
}

/// Each block waits for all the others' numbers, and adds them up.
TEPHRA_KERNEL(threads) gather_kernel(int* out, device::BlockChannel<int>* channels) {
    if (device::thread() != 0) return;
    channels[device::block()].send(static_cast<int>(device::block()) + 1, 1);
    out[device::block()] = 0;
    for (Index b = 0; b < device::block_count(); ++b)
        out[device::block()] += channels[b].receive(1);
}

/// What a child process that runs `body` writes to stderr, if that kills it.
template <class Body>
std::string dying_words(Body body) {
    FILE* capture = std::tmpfile();
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(capture), STDERR_FILENO);
        body();
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    const std::string words = read_and_close(capture);
    return status == 0 ? "" : words;
}

struct Emulated : Fixture {
    static constexpr device::Launch one_block{
        .blocks = 1, .threads = threads, .shared_bytes = sizeof(Cells)};
    DeviceArray<int> out{threads};

    /// The output of a launch, or nothing if the emulator objects.
    template <class Kernel, class... Arguments>
    std::vector<int> run(const device::Launch& launch, Kernel kernel, Arguments... arguments) {
        guarded({"test"}, [&] {
            device::launch_function(*queue.get(), launch, kernel, out.data(), arguments...);
        });
        magma_queue_sync(queue);
        return out.download(queue);
    }

    static std::vector<int> counting_from(int first, int distance = 0) {
        std::vector<int> numbers(threads);
        for (int t = 0; t < threads; ++t) numbers[t] = first + (t ^ distance);
        return numbers;
    }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(emulator_catches, Emulated)

BOOST_AUTO_TEST_CASE(a_barrier_that_some_threads_miss) {
    run(one_block, early_return_kernel);
    errors.expect(MAGMA_ERR_UNKNOWN, "but thread 32 has returned");
    run(one_block, two_barriers_kernel);
    errors.expect(MAGMA_ERR_UNKNOWN, "but thread 32 waits for its block at");
    BOOST_TEST(run(one_block, write_kernel, 0, 5) == counting_from(5));
}

BOOST_AUTO_TEST_CASE(a_wait_for_a_block_that_may_not_be_running) {
    const Scratch<device::BlockChannel<int>> channels(3, *queue.get());
    run({3, threads}, gather_kernel, channels.data());
    errors.expect(MAGMA_ERR_UNKNOWN, "waits for a block that is not running");
    const device::Launch together{
        .blocks = 3, .threads = threads, .start = device::Start::cooperative};
    BOOST_TEST(run(together, gather_kernel, channels.data())[2] == 6);
}

BOOST_AUTO_TEST_CASE(a_copy_that_nobody_finishes) {
    BOOST_TEST(run(one_block, copy_kernel, true) == counting_from(0));
    BOOST_TEST(run(one_block, copy_kernel, false) == std::vector<int>(threads, -1));
}

BOOST_AUTO_TEST_CASE(a_copy_in_one_of_the_latest_groups) {
    BOOST_TEST(run(one_block, grouped_copy_kernel, 3) == counting_from(0));
    BOOST_TEST(run(one_block, grouped_copy_kernel, 2) == std::vector<int>(threads, -1));
}

BOOST_AUTO_TEST_CASE(a_shuffle_that_some_lanes_miss) {
    run(one_block, divergent_shuffle_kernel);
    errors.expect(MAGMA_ERR_UNKNOWN, "waits for its warp at");
}

BOOST_AUTO_TEST_CASE(launches_beyond_the_limits) {
    const std::vector<std::pair<device::Launch, const char*>> launches{
        {{1, 1056}, "1056 threads"},
        {{1, 48}, "whole warps"},
        {{0, threads}, "0 blocks"},
        {{Index{1} << 31, threads}, "2147483648 blocks"},
        {{5, threads, 1, 0, device::Start::cooperative}, "5 blocks that start together"},
        {{1, threads, 65536}, "65536 blocks along y"},
        {{1, threads, 1, std::size_t{228} << 10}, "bytes of shared memory"},
        {{1, threads, 1, sizeof(Cells) - 1}, "more shared memory than"},
    };
    for (const auto& [launch, complaint] : launches) {
        run(launch, read_shared_kernel, 0);
        errors.expect(MAGMA_ERR_UNKNOWN, complaint);
    }
}

BOOST_AUTO_TEST_CASE(a_missing_barrier) {
    BOOST_TEST(run(one_block, pass_kernel, 32, Barrier::block) == counting_from(0, 32));
    BOOST_TEST(run(one_block, pass_kernel, 32, Barrier::warp) != counting_from(0, 32));
    BOOST_TEST(run(one_block, pass_kernel, 1, Barrier::warp) == counting_from(0, 1));
    BOOST_TEST(run(one_block, pass_kernel, 1, Barrier::none) != counting_from(0, 1));
}

BOOST_AUTO_TEST_CASE(a_race_differently_for_each_seed) {
    const auto race = [&](unsigned seed) {
        emulator::set_seed(seed);
        return run(one_block, pass_kernel, 1, Barrier::none);
    };
    BOOST_TEST(race(1) == race(1));
    BOOST_TEST(race(1) != race(2));
}

BOOST_AUTO_TEST_CASE(reliance_on_the_order_of_blocks) {
    std::set<int> last;
    for (int round = 0; round < 8; ++round) last.insert(run({16, threads}, last_block_kernel)[0]);
    BOOST_TEST(last.size() > 1U);
}

BOOST_AUTO_TEST_CASE(reading_memory_that_nothing_wrote) {
    const std::vector<int> poisoned(threads, -1);
    run(one_block, pass_kernel, 0, Barrier::none);
    BOOST_TEST(run(one_block, read_shared_kernel, 0) == poisoned);

    const Scratch<int> scratch(threads, *queue.get());
    std::vector<int> fresh(threads);
    magma_igetvector(threads, scratch.data(), 1, fresh.data(), 1, queue);
    BOOST_TEST(fresh == poisoned);
}

BOOST_AUTO_TEST_CASE(stray_accesses_and_overflow) {
    const auto words = [&](auto kernel, auto... arguments) {
        return dying_words([&] { run(one_block, kernel, arguments...); });
    };
    BOOST_TEST(words(write_kernel, 0, 0).empty());
    BOOST_TEST(contains(words(write_kernel, 1, 0), "heap-buffer-overflow"));
    BOOST_TEST(contains(words(read_shared_kernel, 1), "heap-buffer-overflow"));
    BOOST_TEST(contains(words(write_kernel, 0, INT_MAX), "signed integer overflow"));
}

BOOST_AUTO_TEST_CASE(a_stray_asynchronous_copy) {
    const auto words = [&](int from, int to) {
        return dying_words([&] { run(one_block, shifted_copy_kernel, from, to); });
    };
    BOOST_TEST(words(0, 0).empty());
    BOOST_TEST(contains(words(1, 0), "heap-buffer-overflow"));
    BOOST_TEST(contains(words(0, 1), "heap-buffer-overflow"));
}

BOOST_AUTO_TEST_CASE(scratch_used_after_its_return) {
    const std::string words = dying_words([&] {
        int* stale = Scratch<int>(threads, *queue.get()).data();
        device::launch_function(*queue.get(), one_block, write_kernel, stale, 0, 0);
        magma_queue_sync(queue);
    });
    BOOST_TEST(contains(words, "heap-use-after-free"));
}

BOOST_AUTO_TEST_CASE(a_missing_wait_between_queues) {
    const OwnedQueue producer;
    magma_event_t produced = nullptr;
    magma_event_create(&produced);
    device::launch_function(*producer.get(), one_block, write_kernel, out.data(), 0, 7);
    magma_event_record(produced, producer);
    device::launch_function(*producer.get(), one_block, write_kernel, out.data(), 0, 8);

    BOOST_TEST(out.download(queue) != counting_from(7));
    magma_queue_wait_event(queue, produced);
    BOOST_TEST(out.download(queue) == counting_from(7));  // and not what came after the event
    magma_event_destroy(produced);
}

BOOST_AUTO_TEST_CASE(a_missing_wait_on_the_host) {
    std::vector<int> host(threads);
    device::launch_function(*queue.get(), one_block, write_kernel, out.data(), 0, 7);
    magma_igetvector_async(threads, out.data(), 1, host.data(), 1, queue);
    BOOST_TEST(host != counting_from(7));
    magma_queue_sync(queue);
    BOOST_TEST(host == counting_from(7));
}

BOOST_AUTO_TEST_CASE(what_belongs_to_another_device, *needs_devices(2)) {
    const OnDevice second(1);
    const OwnedQueue own(1);
    const DeviceArray<int> near(threads);
    const DeviceArray<int> pinned(threads, Where::pinned);
    const auto launch = [&](magma_queue_t on, int* target) {
        return guarded(
            {"test"}, [&] { device::launch_function(*on, one_block, write_kernel, target, 0, 0); });
    };
    BOOST_TEST(launch(own, near.data()) + launch(own, pinned.data()) == 0);
    launch(own, out.data() + 1);
    errors.expect(MAGMA_ERR_UNKNOWN, "a kernel on device 1 was given memory of device 0");
    launch(queue, near.data());
    errors.expect(MAGMA_ERR_UNKNOWN, "a kernel on device 1 was given a queue of device 0");
    guarded({"test"}, [&] { backend().run_on_host([] {}, {near.data(), out.data()}, nullptr); });
    errors.expect(MAGMA_ERR_UNKNOWN, "BLAS on device 1 was given memory of device 0");
    magma_memset(out.data(), 0, 1);
    errors.expect(MAGMA_ERR_UNKNOWN, "a fill on device 1 was given memory of device 0");
    magma_igetvector(1, out.data(), 1, pinned.data(), 1, own);
    errors.expect(MAGMA_ERR_UNKNOWN, "a copy on device 1 was given memory of device 0");

    // Any device may wait for an event, but only its own may record it.
    magma_event_t event = nullptr;
    magma_event_create(&event);
    magma_event_record(event, own);
    magma_queue_wait_event(queue, event);
    magma_event_record(event, queue);
    errors.expect(MAGMA_ERR_UNKNOWN, "a queue on device 0 was given an event of device 1");
    magma_event_destroy(event);
}

BOOST_AUTO_TEST_CASE(a_missing_wait_between_devices, *needs_devices(2)) {
    device::launch_function(*queue.get(), one_block, write_kernel, out.data(), 0, 7);
    const OnDevice second(1);
    const DeviceArray<int> copy(threads);
    device_stats.clear();
    magma_icopyvector(threads, out.data(), 1, copy.data(), 1, nullptr);
    BOOST_TEST(copy.download(nullptr) != counting_from(7));
    magma_queue_sync(queue);
    backend().reach(0);
    magma_icopyvector(threads, out.data(), 1, copy.data(), 1, nullptr);
    BOOST_TEST(copy.download(nullptr) == counting_from(7));
    BOOST_TEST(device_stats[1].from_peers == 2 * sizeof(Cells));
    BOOST_TEST(device_stats[1].from_peers_indirectly == sizeof(Cells));
}

BOOST_AUTO_TEST_CASE(a_read_of_forbidden_memory) {
    std::vector<int> host(threads);
    const Forbidden guard(out.data() + 2, 2 * sizeof(int));
    const auto words = [&](int count) {
        return dying_words([&] { magma_igetvector(count, out.data(), 1, host.data(), 1, queue); });
    };
    BOOST_TEST(words(2).empty());
    BOOST_TEST(contains(words(threads), "use-after-poison"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::test
