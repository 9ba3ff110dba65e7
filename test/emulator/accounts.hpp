// Which device has each allocation, and what each device has room for.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "runtime/core/backend.hpp"

namespace tephra::emulator {

/// It keeps test/support/device_stats.hpp up to date.
class Accounts {
public:
    void add(const void* pointer, std::size_t bytes, Memory memory, int device);
    void remove(const void* pointer);

    /// For device memory that has been added.
    void take_scratch(const void* pointer);
    void return_scratch(const void* pointer);

    /// Pinned memory counts too, so that a leak of it shows.
    [[nodiscard]] std::size_t used(int device) const;

    /// Nothing for the host's memory.
    [[nodiscard]] std::optional<int> owner(const void* pointer) const;

    /// Throws if the memory is another device's.
    void check(const void* pointer, int device, const char* user) const;

    void allow_reach(int device, int peer) { reach_.emplace(device, peer); }

    /// Throws if a device's memory is copied by a queue of neither the source nor the target.
    void count(const Copy& copy, int device);

private:
    struct Allocation {
        std::size_t bytes;
        Memory memory;
        int device;
    };

    [[nodiscard]] std::size_t used(int device, Memory memory) const;

    std::map<std::uintptr_t, Allocation> allocations_;
    std::map<int, std::size_t> scratch_;  ///< by device
    std::set<std::pair<int, int>> reach_;
};

/// Throws, saying that something of one device was used on another.
[[noreturn]] void refuse_device(const std::string& user, int device, const char* thing, int owner);

}  // namespace tephra::emulator
