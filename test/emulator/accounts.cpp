#include "test/emulator/accounts.hpp"

#include <algorithm>

#include "runtime/core/error.hpp"
#include "test/support/device_stats.hpp"

namespace tephra::emulator {
namespace {

using test::device_stats;

std::uintptr_t address(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace

void refuse_device(const std::string& user, int device, const char* thing, int owner) {
    throw Error(MAGMA_ERR_UNKNOWN, "emulator: " + user + " on device " + std::to_string(device) +
                                       " was given " + thing + " of device " +
                                       std::to_string(owner));
}

void Accounts::add(const void* pointer, std::size_t bytes, Memory memory, int device) {
    allocations_[address(pointer)] = {bytes, memory, device};
    device_stats[device].peak = std::max(device_stats[device].peak, used(device, Memory::device));
}

void Accounts::remove(const void* pointer) {
    allocations_.erase(address(pointer));
}

void Accounts::take_scratch(const void* pointer) {
    const Allocation& taken = allocations_.at(address(pointer));
    std::size_t& peak = device_stats[taken.device].scratch_peak;
    peak = std::max(peak, scratch_[taken.device] += taken.bytes);
}

void Accounts::return_scratch(const void* pointer) {
    const Allocation& returned = allocations_.at(address(pointer));
    scratch_[returned.device] -= returned.bytes;
}

std::size_t Accounts::used(int device) const {
    return used(device, Memory::device) + used(device, Memory::pinned);
}

std::size_t Accounts::used(int device, Memory memory) const {
    std::size_t bytes = 0;
    for (const auto& [start, allocation] : allocations_) {
        if (allocation.device == device && allocation.memory == memory) bytes += allocation.bytes;
    }
    return bytes;
}

std::optional<int> Accounts::owner(const void* pointer) const {
    const auto after = allocations_.upper_bound(address(pointer));
    if (after == allocations_.begin()) return std::nullopt;
    const auto& [start, allocation] = *std::prev(after);
    if (allocation.memory != Memory::device || address(pointer) - start >= allocation.bytes)
        return std::nullopt;
    return allocation.device;
}

void Accounts::check(const void* pointer, int device, const char* user) const {
    const int its = owner(pointer).value_or(device);
    if (its != device) refuse_device(user, device, "memory", its);
}

void Accounts::count(const Copy& copy, int device) {
    const std::optional<int> source = owner(copy.source);
    const std::optional<int> target = owner(copy.target);
    if (source != device && target != device) {
        check(copy.target, device, "a copy");
        check(copy.source, device, "a copy");
    }

    const std::size_t bytes = copy.run_bytes * copy.runs;
    if (source == target) return;
    if (source) (target ? device_stats[*source].to_peers : device_stats[*source].to_host) += bytes;
    if (target)
        (source ? device_stats[*target].from_peers : device_stats[*target].from_host) += bytes;
    if (source && target && !reach_.contains({device, *source == device ? *target : *source}))
        device_stats[*target].from_peers_indirectly += bytes;
}

}  // namespace tephra::emulator
