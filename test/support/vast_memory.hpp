#pragma once

#include <sys/mman.h>

#include <optional>

#include "test/support/fixture.hpp"

namespace tephra::test {

/// Tens of gigabytes of device memory, of which a test touches little. Where device memory is the
/// host's, it is only address space.
class VastMemory {
public:
    explicit VastMemory(std::size_t bytes) : bytes_(bytes) {
        if (backend_is("cuda")) {
            data_ = on_gpu_.emplace(bytes).data();
        } else {
            data_ = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
            if (data_ == MAP_FAILED) throw std::bad_alloc();
        }
    }

    ~VastMemory() {
        if (!on_gpu_) munmap(data_, bytes_);
    }

    VastMemory(const VastMemory&) = delete;
    VastMemory& operator=(const VastMemory&) = delete;

    [[nodiscard]] void* data() const { return data_; }

    /// Decorates a case that needs this much, so that a smaller GPU skips it.
    static boost::unit_test::precondition fits(std::size_t bytes) {
        return boost::unit_test::precondition([bytes](boost::unit_test::test_unit_id) {
            if (!backend_is("cuda") || free_device_bytes() > bytes) return true;
            std::printf("note: skipped a case that needs %zu GiB on the GPU\n", bytes >> 30);
            return false;
        });
    }

private:
    std::size_t bytes_;
    std::optional<DeviceArray<char>> on_gpu_;
    void* data_ = nullptr;
};

}  // namespace tephra::test
