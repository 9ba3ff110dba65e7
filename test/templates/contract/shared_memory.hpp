// Reaches the code for matrices that shared memory cannot hold, at modest orders.

#include "runtime/core/devices.hpp"

namespace tephra::z::testing {
namespace {

/// While it lives the emulator has the least shared memory of any GPU, which small problems
/// outgrow.
class LeastSharedMemory {
public:
    LeastSharedMemory() {
        if (backend_is("emulated")) bytes() = 64 << 10;
    }
    ~LeastSharedMemory() {
        if (backend_is("emulated")) bytes() = usual_;
    }
    LeastSharedMemory(const LeastSharedMemory&) = delete;
    LeastSharedMemory& operator=(const LeastSharedMemory&) = delete;

    /// How many rows or columns of this length are too many for a block.
    static int too_many(int length) {
        return std::max(bytes(), 64 << 10) / static_cast<int>(sizeof(Scalar)) / length + 1;
    }

private:
    static int& bytes() { return const_cast<DeviceInfo&>(device_info(0)).shared_per_block; }

    int usual_ = bytes();
};

}  // namespace
}  // namespace tephra::z::testing
