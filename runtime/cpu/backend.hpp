// The host as a device. Work is done before the call that enqueues it returns, so streams and
// events have nothing to order.
#pragma once

#include <cstdint>
#include <map>

#include "runtime/core/backend.hpp"

namespace tephra {

/// Aligned to a cache line, and null on failure. Release it with std::free.
void* allocate_host(std::size_t bytes) noexcept;

int hardware_threads() noexcept;

class CpuBackend : public Backend {
public:
    CpuBackend();

    [[nodiscard]] const char* name() const override { return "cpu"; }
    [[nodiscard]] bool runs_kernels() const override { return false; }

    [[nodiscard]] const std::vector<DeviceInfo>& devices() const override { return devices_; }
    int current_device() override { return 0; }
    void set_device(int /*device*/) override {}
    MemoryInfo memory_info() override;

    void* allocate(Memory memory, std::size_t bytes) override;
    void release(Memory memory, void* pointer) override;
    bool is_device_pointer(const void* pointer) override;
    void* allocate_scratch(std::size_t bytes, Stream stream) override;
    void release_scratch(void* pointer, Stream stream) override;

    void copy(const Copy& copy, Stream stream) override;
    void fill(void* target, int byte, std::size_t bytes, Stream stream) override;
    void fill_ints(int* target, int value, std::size_t count, Stream stream) override;
    FaultRecord& fault_record(Stream stream) override;
    std::array<FaultRecord*, 2> fault_records(Stream stream) override {
        return {&fault_record(stream), nullptr};
    }
    void run_on_host(const std::function<void()>& work, Operands /*operands*/,
                     Stream /*stream*/) override {
        work();
    }

    Stream create_stream() override { return nullptr; }
    void destroy_stream(Stream /*stream*/) override {}
    void synchronize(Stream /*stream*/) override {}

    Event create_event(bool timed) override;
    void destroy_event(Event /*event*/) override {}
    void record(Event /*event*/, Stream /*stream*/) override {}
    void wait(Stream /*stream*/, Event /*event*/) override {}
    void synchronize(Event /*event*/) override {}

private:
    struct Allocation {
        Memory memory;
        std::size_t bytes;
    };

    std::vector<DeviceInfo> devices_;

    // Kept so that the questions and mistakes of a GPU program get a GPU's answers.
    std::map<std::uintptr_t, Allocation> allocations_;
};

}  // namespace tephra
