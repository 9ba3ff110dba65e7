#include "runtime/arguments.hpp"

#include <algorithm>

#include "runtime/core/devices.hpp"

namespace tephra::require {
namespace {

[[noreturn]] void refuse(int position, const char* name, int value, const std::string& wanted) {
    throw Error(-position,
                std::string(name) + " is " + std::to_string(value) + " but must be " + wanted);
}

}  // namespace

void at_least(int position, const char* name, int value, std::int64_t least) {
    if (value < least) refuse(position, name, value, "at least " + std::to_string(least));
}

void between(int position, const char* name, int value, int least, int most) {
    if (value >= least && value <= most) return;
    refuse(position, name, value, "from " + std::to_string(least) + " to " + std::to_string(most));
}

void entry(int position, const char* name, int device, const void* value) {
    if (value != nullptr) return;
    throw Error(-position, std::string(name) + "[" + std::to_string(device) + "] is NULL");
}

void device_count(int ngpu) {
    between(1, "ngpu", ngpu, 1, tephra::device_count());
}

void one_of(int position, const char* name, int value, std::initializer_list<int> allowed) {
    if (std::ranges::find(allowed, value) != allowed.end()) return;
    std::string wanted = "one of";
    for (const int constant : allowed) {
        wanted += (constant == *allowed.begin() ? " " : ", ") + std::to_string(constant) + " (" +
                  lapack_const_str(constant) + ")";
    }
    refuse(position, name, value, wanted);
}

}  // namespace tephra::require
