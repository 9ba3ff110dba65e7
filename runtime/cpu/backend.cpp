#include "runtime/cpu/backend.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string_view>
#include <thread>

#include "runtime/core/error.hpp"
#include "runtime/core/fork.hpp"

namespace tephra {
namespace {

constinit std::mutex allocations_mutex;
[[maybe_unused]] const int allocations_survive_fork = hold_during_fork<&allocations_mutex>();

/// The value on the first line "key : value" of a file in /proc; empty if there is none.
std::string proc_value(const char* path, std::string_view key) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        const auto start = line.find_first_not_of(" \t:", key.size());
        if (line.starts_with(key) && start != std::string::npos) return line.substr(start);
    }
    return "";
}

std::size_t bytes_in_pages(int which) {
    return static_cast<std::size_t>(sysconf(which)) *
           static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::uintptr_t address(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace

void* allocate_host(std::size_t bytes) noexcept {
    constexpr std::size_t cache_line = 64;
    void* pointer = nullptr;
    return posix_memalign(&pointer, cache_line, std::max<std::size_t>(bytes, 1)) == 0 ? pointer
                                                                                      : nullptr;
}

int hardware_threads() noexcept {
    return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

CpuBackend::CpuBackend() {
    const std::string model = proc_value("/proc/cpuinfo", "model name");
    devices_.push_back({model.empty() ? "CPU" : model, 0, hardware_threads()});
}

MemoryInfo CpuBackend::memory_info() {
    // Free pages alone leave out the file cache, which gives way on demand.
    const std::string kibibytes = proc_value("/proc/meminfo", "MemAvailable");
    return {kibibytes.empty() ? bytes_in_pages(_SC_AVPHYS_PAGES) : std::stoul(kibibytes) * 1024,
            bytes_in_pages(_SC_PHYS_PAGES)};
}

void* CpuBackend::allocate(Memory memory, std::size_t bytes) {
    std::unique_ptr<void, void (*)(void*)> block(allocate_host(bytes), std::free);
    if (!block) {
        throw Error(memory == Memory::device ? MAGMA_ERR_DEVICE_ALLOC : MAGMA_ERR_HOST_ALLOC,
                    std::to_string(bytes) + " bytes were asked for");
    }
    const std::scoped_lock lock(allocations_mutex);
    allocations_[address(block.get())] = {memory, bytes};
    return block.release();
}

void CpuBackend::release(Memory memory, void* pointer) {
    const std::scoped_lock lock(allocations_mutex);
    const auto found = allocations_.find(address(pointer));
    if (found == allocations_.end() || found->second.memory != memory) {
        throw Error(MAGMA_ERR_INVALID_PTR,
                    "it is not from the matching malloc, or is already free");
    }
    allocations_.erase(found);
    std::free(pointer);
}

bool CpuBackend::is_device_pointer(const void* pointer) {
    const std::scoped_lock lock(allocations_mutex);
    const auto after = allocations_.upper_bound(address(pointer));
    if (after == allocations_.begin()) return false;
    const auto& [start, allocation] = *std::prev(after);
    return allocation.memory == Memory::device && address(pointer) - start < allocation.bytes;
}

void* CpuBackend::allocate_scratch(std::size_t bytes, Stream /*stream*/) {
    return allocate(Memory::device, bytes);
}

void CpuBackend::release_scratch(void* pointer, Stream /*stream*/) {
    release(Memory::device, pointer);
}

void CpuBackend::copy(const Copy& copy, Stream /*stream*/) {
    for (std::size_t run = 0; run < copy.runs; ++run) {
        std::memmove(static_cast<char*>(copy.target) + run * copy.target_pitch,
                     static_cast<const char*>(copy.source) + run * copy.source_pitch,
                     copy.run_bytes);
    }
}

void CpuBackend::fill(void* target, int byte, std::size_t bytes, Stream /*stream*/) {
    std::memset(target, byte, bytes);
}

void CpuBackend::fill_ints(int* target, int value, std::size_t count, Stream /*stream*/) {
    std::fill_n(target, count, value);
}

/// A call's work is done, and its faults are reported, before its thread makes another.
FaultRecord& CpuBackend::fault_record(Stream /*stream*/) {
    constinit thread_local FaultRecord record{};
    return record;
}

Event CpuBackend::create_event(bool /*timed*/) {
    return reinterpret_cast<Event>(this);  // never followed, but callers may test it for null
}

}  // namespace tephra
