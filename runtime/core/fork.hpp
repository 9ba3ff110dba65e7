#pragma once

#include <pthread.h>

#include <mutex>

namespace tephra {

/// Makes fork wait for a mutex, so that a child does not inherit it locked by a thread that it has
/// not got. Call it once, to initialise a static.
template <std::mutex* Mutex>
int hold_during_fork() noexcept {
    const auto unlock = [] { Mutex->unlock(); };
    return pthread_atfork([] { Mutex->lock(); }, unlock, unlock);
}

}  // namespace tephra
