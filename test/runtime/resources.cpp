// Devices, queues, events and memory.

#include <unistd.h>

#include <fstream>
#include <random>
#include <set>
#include <thread>

#include "runtime/core/faults.hpp"
#include "runtime/queue.hpp"
#include "tephra-support.h"
#include "test/support/devices.hpp"

namespace tephra::test {
namespace {

/// A round of what a program does that makes a queue for each call.
void use_a_new_queue(const DeviceArray<int*>& pointers, const DeviceArray<int>& array) {
    const OwnedQueue queue;
    magma_event_t event = nullptr;
    magma_event_create_untimed(&event);
    magma_iset_pointer(pointers.data(), array.data(), 1, 0, 0, 1, 1, queue);
#ifdef MAGMA_HAVE_CUDA
    if (backend_is("cuda")) magma_queue_get_cublas_handle(queue);
#endif
    magma_event_record(event, queue);
    magma_event_sync(event);
    magma_event_destroy(event);
}

std::size_t resident_bytes() {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(resources, Fixture)

BOOST_AUTO_TEST_CASE(a_queue_remembers_its_device) {
    const int last = devices_present() - 1;
    const OwnedQueue far(last);
    BOOST_TEST(current_device_number() == last);
    std::thread([] { BOOST_TEST(current_device_number() == 0); }).join();

    magma_queue_sync(queue);
    BOOST_TEST(current_device_number() == last);
    magma_setdevice(0);
    magma_queue_sync(far);
    BOOST_TEST(current_device_number() == 0);
    BOOST_TEST(magma_queue_get_device(far) == last);

    magma_setdevice(last + 1);
    errors.expect(-1);
    magma_queue_t none = queue;
    magma_queue_create(last + 1, &none);
    errors.expect(-1, "resources.cpp");
    BOOST_TEST(none == nullptr);
    magma_queue_destroy(none);
}

BOOST_AUTO_TEST_CASE(a_queue_on_the_cpu_has_its_own_back_end_and_no_other_notices) {
    const int last = devices_present() - 1;
    magma_setdevice(last);
    const std::string usual = tephra_backend_name();
    const OwnedQueue host(TEPHRA_CPU_DEVICE);
    BOOST_TEST(magma_queue_get_device(host) == TEPHRA_CPU_DEVICE);

    std::vector<int> plain(1000);
    BOOST_TEST(magma_memset_async(plain.data(), 1, 4000, host) == MAGMA_SUCCESS);
    BOOST_TEST(plain == std::vector(1000, 0x01010101));  // with no wait
    guarded({"magma_test"}, host, [&](const Queue& q) {
        BOOST_TEST(backend().name() == "cpu");
        BOOST_TEST(device_info(q.device).architecture == 0);
        guarded({"other"}, queue, [&](const Queue&) { BOOST_TEST(backend().name() == usual); });
        BOOST_TEST(current_device() == TEPHRA_CPU_DEVICE);
    });
    BOOST_TEST(tephra_backend_name() == usual);
    BOOST_TEST(current_device_number() == last);

    magma_setdevice(TEPHRA_CPU_DEVICE);
    errors.expect(-1);
}

BOOST_AUTO_TEST_CASE(a_queue_on_the_cpu_waits_for_another_queues_event) {
    constexpr int size = 1 << 22;
    const DeviceArray<int> array(std::vector(size, 7), queue);
    const DeviceArray<int> pinned(std::vector(size, 0), queue, Where::pinned);
    magma_event_t event = nullptr;
    magma_event_create(&event);
    magma_igetvector_async(size, array.data(), 1, pinned.data(), 1, queue);
    magma_event_record(event, queue);
    magma_queue_wait_event(OwnedQueue(TEPHRA_CPU_DEVICE), event);
    BOOST_TEST(pinned.data()[size - 1] == 7);
    magma_event_destroy(event);
}

BOOST_AUTO_TEST_CASE(queues_are_ordered_with_the_default_stream) {
    const DeviceArray<int> array(1000);
    BOOST_TEST(magma_memset_async(array.data(), 1, 4000, nullptr) == MAGMA_SUCCESS);
    BOOST_TEST(array.download(queue) == std::vector(1000, 0x01010101));
    BOOST_TEST(magma_memset_async(array.data(), 2, 4000, queue) == MAGMA_SUCCESS);
    BOOST_TEST(array.download(nullptr) == std::vector(1000, 0x02020202));
}

BOOST_AUTO_TEST_CASE(work_outlives_its_queue) {
    const DeviceArray<int> array(1000);
    magma_memset(array.data(), 0, 4000);
    magma_memset_async(array.data(), 3, 4000, OwnedQueue());
    BOOST_TEST(array.download(nullptr) == std::vector(1000, 0x03030303));
}

BOOST_AUTO_TEST_CASE(destroying_a_queue_waits_for_its_downloads) {
    constexpr int size = 1 << 22;
    const DeviceArray<int> array(std::vector(size, 7), queue);
    const DeviceArray<int> host(std::vector(size, 0), queue, Where::pinned);
    magma_igetvector_async(size, array.data(), 1, host.data(), 1, OwnedQueue());
    BOOST_TEST(host.data()[size - 1] == 7);
}

BOOST_AUTO_TEST_CASE(a_forked_child_is_refused_the_gpu, *only_on({"cuda"}) * unsanitized()) {
    BOOST_TEST(holds_in_a_child([&] {
        void* memory = nullptr;
        return magma_malloc(&memory, 8) == MAGMA_ERR_NOT_SUPPORTED &&
               contains(errors.take().at(0).message, "forked");
    }));
}

BOOST_AUTO_TEST_CASE(a_fork_waits_for_other_threads_to_leave_the_library, *only_on({"cpu"})) {
    const auto allocate = [] {
        void* memory = nullptr;
        return magma_malloc(&memory, 8) == MAGMA_SUCCESS && magma_free(memory) == MAGMA_SUCCESS;
    };
    const std::jthread busy([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) allocate();
    });
    for (int round = 0; round < 30; ++round) BOOST_TEST_REQUIRE(holds_in_a_child(allocate));
}

BOOST_AUTO_TEST_CASE(a_fault_goes_to_its_own_queue_once) {
    const OwnedQueue other;
    const auto note_a_fault = [](magma_queue_t on) {
        guarded({"magma_test"}, on, [](const Queue& q) { FaultReporter(q, "is bad")(4, 17); });
    };
    const bool at_once = backend_is("cpu");
    note_a_fault(other);
    if (!at_once) {
        magma_queue_sync(queue);
        BOOST_TEST(errors.take().empty());
    }
    magma_queue_sync(other);
    errors.expect(-4, "magma_test: invalid argument 4: member 17 is bad");
    magma_queue_sync(other);
    BOOST_TEST(errors.take().empty());

    note_a_fault(OwnedQueue());
    errors.expect(-4);
}

BOOST_AUTO_TEST_CASE(overlaps_are_those_that_a_count_of_entries_finds) {
    std::mt19937 random(1);
    const auto from = [&](int least, int most) {
        return std::uniform_int_distribution<ptrdiff_t>(least, most)(random);
    };
    for (int round = 0; round < 3000; ++round) {
        const ptrdiff_t rows = from(0, 3);
        const tephra_extent_t batch{rows, from(0, 4), rows + from(0, 7), from(-20, 20), from(0, 5)};
        std::set<ptrdiff_t> places;
        for (ptrdiff_t entry = 0; entry < rows * batch.cols * batch.count; ++entry) {
            const ptrdiff_t column = entry / rows;
            places.insert(column / batch.cols * batch.stride + column % batch.cols * batch.ld +
                          entry % rows);
        }
        BOOST_TEST((tephra_members_overlap(batch) != 0) ==
                   (std::ssize(places) < rows * batch.cols * batch.count));
        const ptrdiff_t offset = from(-40, 40);
        BOOST_TEST((tephra_extent_holds(batch, offset) != 0) == places.contains(offset));
    }
}

BOOST_AUTO_TEST_CASE(an_event_orders_two_queues) {
    constexpr int size = 1 << 20;
    const DeviceArray<int> array(std::vector<int>(size), queue);
    const OwnedQueue producer;
    magma_event_t filled = nullptr;
    magma_event_create(&filled);
    magma_memset_async(array.data(), 4, size * sizeof(int), producer);
    magma_event_record(filled, producer);
    magma_queue_wait_event(queue, filled);
    magma_event_destroy(filled);
    BOOST_TEST(array.download(size - 1, 1, queue)[0] == 0x04040404);

    magma_event_destroy(nullptr);
    magma_queue_wait_event(queue, nullptr);
    errors.expect(-2);
}

BOOST_AUTO_TEST_CASE(three_kinds_of_memory) {
    void* device = nullptr;
    void* pinned = nullptr;
    void* host = nullptr;
    BOOST_TEST(magma_malloc(&device, 0) + magma_malloc_pinned(&pinned, 0) +
                   magma_malloc_cpu(&host, 0) ==
               0);
    BOOST_TEST((device != nullptr && pinned != nullptr && host != nullptr));
    BOOST_TEST(reinterpret_cast<std::uintptr_t>(host) % 64 == 0U);
    BOOST_TEST(std::vector({magma_is_devptr(device), magma_is_devptr(pinned),
                            magma_is_devptr(host)}) == std::vector({1, 0, 0}));
    BOOST_TEST(magma_free(device) + magma_free_pinned(pinned) + magma_free_cpu(host) == 0);
    BOOST_TEST(magma_free(nullptr) + magma_free_pinned(nullptr) + magma_free_cpu(nullptr) == 0);

    std::size_t free = 0;
    std::size_t total = 0;
    BOOST_TEST(magma_mem_info(&free, &total) == MAGMA_SUCCESS);
    BOOST_TEST((free > 0 && free <= total));
}

BOOST_AUTO_TEST_CASE(memory_mistakes_get_codes, *unsanitized()) {
    int local = 0;
    void* pointer = &local;
    BOOST_TEST(magma_free(pointer) == MAGMA_ERR_INVALID_PTR);
    errors.expect(MAGMA_ERR_INVALID_PTR);
    BOOST_TEST(magma_free_pinned(pointer) == MAGMA_ERR_INVALID_PTR);
    errors.expect(MAGMA_ERR_INVALID_PTR);
    BOOST_TEST(magma_malloc(&pointer, std::size_t{1} << 60) == MAGMA_ERR_DEVICE_ALLOC);
    errors.expect(MAGMA_ERR_DEVICE_ALLOC);
    BOOST_TEST(pointer == nullptr);
    BOOST_TEST(magma_malloc_pinned(&pointer, std::size_t{1} << 60) == MAGMA_ERR_HOST_ALLOC);
    errors.expect(MAGMA_ERR_HOST_ALLOC);
    BOOST_TEST(magma_malloc(nullptr, 1) == -1);
    errors.expect(-1);
}

BOOST_AUTO_TEST_CASE(copies_of_any_element_size) {
    const std::string source = "aaBBBbccCCCd";
    const DeviceArray<char> array(32);
    std::string result(7, '.');
    magma_setmatrix(1, 2, 3, source.data() + 2, 2, array.data(), 3, queue);
    magma_getvector(2, 3, array.data(), 3, result.data(), 1, nullptr);
    BOOST_TEST(result == "BBBCCC.");

    magma_copyvector(0, 3, nullptr, 1, nullptr, 1, queue);
    magma_setvector(2, 0, source.data(), 1, array.data(), 1, queue);
    errors.expect(-2, "elemSize");
    magma_setvector(2, 1, source.data(), 1, array.data(), 0, queue);
    errors.expect(-6, "incy");
    magma_index_setvector(2, nullptr, 1, nullptr, 1, queue);
    errors.expect(-2, "src is NULL");
}

BOOST_AUTO_TEST_CASE(ten_thousand_queues_leave_memory_flat,
                     *exclusive() * unsanitized() * only_on({"cuda", "emulated"})) {
    const DeviceArray<int> array(1);
    const DeviceArray<int*> pointers(1);
    for (int round = 0; round < 100; ++round) use_a_new_queue(pointers, array);
    const std::size_t device_before = free_device_bytes();
    const std::size_t host_before = resident_bytes();
    for (int round = 0; round < 10'000; ++round) use_a_new_queue(pointers, array);
    BOOST_TEST(free_device_bytes() == device_before);
    // AddressSanitizer holds on to freed memory, and looks for leaks itself.
    if (backend_is("cuda")) BOOST_TEST(resident_bytes() < host_before + 10'000 * std::size_t{64});
}

BOOST_AUTO_TEST_CASE(each_allocation_fails, *only_on({"emulated"})) {
    magma_queue_t made = nullptr;
    magma_event_t event = nullptr;
    void* memory = nullptr;
    const auto create_queue = [&] {
        magma_queue_create(0, &made);
        return std::nullopt;
    };
    const auto create_event = [&] {
        magma_event_create(&event);
        return std::nullopt;
    };
    BOOST_TEST(fail_each_allocation(create_queue, [&] { magma_queue_destroy(made); }) > 1);
    BOOST_TEST(fail_each_allocation(create_event, [&] { magma_event_destroy(event); }) > 0);
    BOOST_TEST(fail_each_allocation([&] { return magma_malloc(&memory, 8); },
                                    [&] { magma_free(memory); }) > 0);
    BOOST_TEST(fail_each_allocation([&] { return magma_malloc_pinned(&memory, 8); },
                                    [&] { magma_free_pinned(memory); }) > 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::test
