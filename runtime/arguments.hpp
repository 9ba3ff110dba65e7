// Argument checks. Each takes the argument's position, from 1, and throws an Error with the
// position negated as its code. Make them in order: the first bad argument is the one reported.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "runtime/core/error.hpp"

namespace tephra::require {

void at_least(int position, const char* name, int value, std::int64_t least);
void between(int position, const char* name, int value, int least, int most);
void one_of(int position, const char* name, int value, std::initializer_list<int> allowed);

/// The first argument of a routine for several devices.
void device_count(int ngpu);

/// Null is refused only if the call would follow the pointer.
inline void pointer(int position, const char* name, const void* value, bool used = true) {
    if (used && value == nullptr) throw Error(-position, std::string(name) + " is NULL");
}

/// One device's pointer, in an array on the host.
void entry(int position, const char* name, int device, const void* value);

/// Such an array, and its first `devices` entries.
template <class T>
void pointers(int position, const char* name, T* const* array, int devices) {
    pointer(position, name, static_cast<const void*>(array), devices > 0);
    for (int device = 0; device < devices; ++device) entry(position, name, device, array[device]);
}

inline void size(int position, const char* name, int value) {
    at_least(position, name, value, 0);
}

inline void leading_dimension(int position, const char* name, int value, int rows) {
    at_least(position, name, value, rows > 1 ? rows : 1);
}

inline void transpose(int position, const char* name, int value) {
    one_of(position, name, value, {MagmaNoTrans, MagmaTrans, MagmaConjTrans});
}

inline void triangle(int position, const char* name, int value) {
    one_of(position, name, value, {MagmaUpper, MagmaLower});
}

inline void mode(int position, const char* name, int value) {
    if (value == MagmaHybrid || value == MagmaNative) return;
    throw Error(-position, std::string(name) + " is " + std::to_string(value) +
                               " but must be MagmaHybrid or MagmaNative");
}

}  // namespace tephra::require
