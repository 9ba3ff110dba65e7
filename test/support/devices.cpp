#include "test/support/devices.hpp"

#include <sanitizer/asan_interface.h>

#pragma weak __asan_poison_memory_region
#pragma weak __asan_unpoison_memory_region

namespace tephra::test {

int current_device_number() {
    int device = -1;
    magma_getdevice(&device);
    return device;
}

int devices_present() {
    std::array<int, 64> devices{};
    int count = 0;
    magma_getdevices(devices.data(), devices.size(), &count);
    return count;
}

boost::unit_test::precondition needs_devices(int count) {
    return boost::unit_test::precondition([count](boost::unit_test::test_unit_id) {
        if (devices_present() >= count) return true;
        std::printf("note: skipped cases that need TEPHRA_VIRTUAL_DEVICES=%d\n", count);
        return false;
    });
}

DeviceQueues::DeviceQueues(int devices, int each) {
    const OnDevice restored(0);
    for (int k = 0; k < devices * each; ++k) table_.push_back(owned_.emplace_back(k / each));
}

void DeviceQueues::synchronize() const {
    for (const OwnedQueue& queue : owned_) magma_queue_sync(queue);
}

DevicesFixture::~DevicesFixture() {
    BOOST_TEST(current_device_number() == bystander);
}

void DevicesFixture::each_is_refused(const char* routine, const std::vector<int>& positions,
                                     const std::function<int(Spoiler)>& call) {
    for (const int position : positions) {
        BOOST_TEST(call({position}) == -position);
        errors.expect(-position, routine);
    }
}

std::vector<std::size_t> free_bytes_of_all() {
    std::vector<std::size_t> bytes;
    for (int device = 0; device < devices_present(); ++device) {
        const OnDevice scope(device);
        bytes.push_back(free_device_bytes());
    }
    return bytes;
}

Forbidden::Forbidden(const void* start, std::size_t bytes) : start_(start), bytes_(bytes) {
    if (__asan_poison_memory_region != nullptr) __asan_poison_memory_region(start, bytes);
}

Forbidden::~Forbidden() {
    if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(start_, bytes_);
}

}  // namespace tephra::test
