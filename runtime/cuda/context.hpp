// What belongs to a CUDA context dies with it: memory, events, handles, loaded kernels. So the
// library keeps such things by context, under a number that no later one has.
#pragma once

#include <map>
#include <mutex>
#include <optional>

namespace tephra::cuda {

/// The number of this thread's context, if it has one that is alive.
std::optional<unsigned long long> context_id();

/// Gives a thread that has no context its device's primary one, as the runtime would. Returns the
/// current context's number.
unsigned long long require_context();

/// The current context's own T, which is made on first use and never destroyed.
template <class T>
T& of_context() {
    constinit thread_local unsigned long long last_id = 0;
    constinit thread_local T* last = nullptr;
    const unsigned long long id = require_context();
    if (last == nullptr || id != last_id) {
        static std::mutex& mutex = *new std::mutex;
        static auto& all = *new std::map<unsigned long long, T>;
        const std::scoped_lock lock(mutex);
        last = &all[id];
        last_id = id;
    }
    return *last;
}

/// Those that the current context may use. A green one has only some of its device's.
int multiprocessors();

}  // namespace tephra::cuda
