// The library as a whole: init, finalize, versions and timers.

#include <atomic>
#include <chrono>
#include <cstdio>

#include "runtime/queue.hpp"

using namespace tephra;

namespace {

// Resources are made on first use and last as long as the process, so this is all that init and
// finalize keep, and any order of static destructors is safe.
constinit std::atomic<int> open_inits = 0;

}  // namespace

magma_int_t magma_init() {
    return guarded({__func__}, [] {
        device_count();
        ++open_inits;
    });
}

magma_int_t magma_finalize() {
    return guarded({__func__}, [] {
        int open = open_inits;
        do {
            if (open == 0) throw Error(MAGMA_ERR_NOT_INITIALIZED, "no magma_init is left to match");
        } while (!open_inits.compare_exchange_weak(open, open - 1));
    });
}

void magma_version(magma_int_t* major, magma_int_t* minor, magma_int_t* micro) {
    if (major == nullptr || minor == nullptr || micro == nullptr) return;
    *major = MAGMA_VERSION_MAJOR;
    *minor = MAGMA_VERSION_MINOR;
    *micro = MAGMA_VERSION_MICRO;
}

const char* tephra_backend_name() {
    return guarded_value({__func__}, "", [] { return backend().name(); });
}

void magma_print_environment() {
    guarded({__func__}, [] {
        std::printf("%% Tephra %d.%d.%d (MAGMA API %d.%d.%d), precisions %s\n",
                    TEPHRA_VERSION_MAJOR, TEPHRA_VERSION_MINOR, TEPHRA_VERSION_PATCH,
                    MAGMA_VERSION_MAJOR, MAGMA_VERSION_MINOR, MAGMA_VERSION_MICRO,
                    TEPHRA_PRECISIONS);
        std::printf("%% back end %s, %d OpenMP threads\n", backend().name(),
                    magma_get_omp_numthreads());
        for (int device = 0; device < device_count(); ++device) {
            const DeviceInfo& info = device_info(device);
            std::printf("%% device %d: %s, architecture %d, %d multiprocessors\n", device,
                        info.name.c_str(), info.architecture, info.multiprocessors);
        }
    });
}

double magma_wtime() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

double magma_sync_wtime(magma_queue_t queue) {
    guarded({__func__}, queue, finish);
    return magma_wtime();
}
