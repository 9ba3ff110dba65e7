#pragma once

#include <cstring>
#include <functional>
#include <vector>

#include "runtime/core/handles.hpp"

namespace tephra::emulator {

/// Adds a kernel's work to a queue of the emulated back end. Throws if that is not the current
/// device's, or if one of `words` points into another device's memory.
void enqueue(const Queue& queue, std::function<void()> work, const std::vector<const void*>& words);

/// Adds whatever in a kernel's argument could be a pointer.
template <class T>
void collect_words(T argument, std::vector<const void*>& words) {
    if constexpr (alignof(T) >= alignof(void*)) {
#if __has_builtin(__builtin_clear_padding)
        __builtin_clear_padding(&argument);  // which may hold what is left of any pointer
#endif
        const auto* const bytes = reinterpret_cast<const char*>(&argument);
        for (std::size_t at = 0; at < sizeof(T); at += sizeof(void*))
            std::memcpy(static_cast<void*>(&words.emplace_back()), bytes + at, sizeof(void*));
    }
}

}  // namespace tephra::emulator
