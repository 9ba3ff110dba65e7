#include "runtime/core/error.hpp"

#include <array>
#include <cstdio>
#include <mutex>
#include <new>
#include <utility>

#include "runtime/core/error_message.hpp"
#include "runtime/core/fork.hpp"
#include "tephra-support.h"

namespace tephra {
namespace {

struct Handler {
    tephra_error_handler_t function = nullptr;
    void* context = nullptr;
};

// None of these has a destructor to run, so errors can be reported during static destruction.
constinit std::mutex handler_mutex;
constinit Handler handler;
constinit thread_local const char* cause_being_reported = nullptr;
constinit thread_local tephra_error_t* catcher = nullptr;
[[maybe_unused]] const int handler_survives_fork = hold_during_fork<&handler_mutex>();

/// Allocates nothing, since the error may be that there is no memory.
int report(const Call& call, int code, const char* cause) noexcept {
    std::array<char, 512> located{};
    if (call.file != nullptr && call.function != nullptr) {
        std::snprintf(located.data(), located.size(), "%s (called from %s, %s:%d)", cause,
                      call.function, call.file, call.line);
        cause = located.data();
    }
    if (catcher != nullptr) {
        if (catcher->code == MAGMA_SUCCESS) {
            catcher->code = code;
            write_message(catcher->message, call.routine, code, cause);
        }
        return code;
    }
    cause_being_reported = cause;
    magma_xerbla(call.routine, -code);
    cause_being_reported = nullptr;
    return code;
}

}  // namespace

int report_exception(const Call& call) noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return report(call, error.code(), error.what());
    } catch (const std::bad_alloc&) {
        return report(call, MAGMA_ERR_HOST_ALLOC, "new failed");
    } catch (const std::exception& error) {
        return report(call, MAGMA_ERR_UNEXPECTED, error.what());
    } catch (...) {
        return report(call, MAGMA_ERR_UNEXPECTED, "an exception of unknown type");
    }
}

const char* reported_cause() noexcept {
    return cause_being_reported;
}

void call_error_handler(const char* routine, int code, const char* message) noexcept {
    cause_being_reported = nullptr;  // the handler may report errors of its own
    try {
        const Handler current = [] {
            const std::scoped_lock lock(handler_mutex);
            return handler;
        }();
        if (current.function != nullptr) {
            current.function(routine, code, message, current.context);
            return;
        }
    } catch (...) {  // NOLINT(bugprone-empty-catch): if the handler throws, stderr gets the error
    }
    std::fprintf(stderr, "%s\n", message);
}

}  // namespace tephra

void tephra_set_error_handler(tephra_error_handler_t handler, void* context) {
    const std::scoped_lock lock(tephra::handler_mutex);
    tephra::handler = {handler, context};
}

tephra_error_t* tephra_catch_errors(tephra_error_t* error) {
    return std::exchange(tephra::catcher, error);
}

const char* magma_strerror(magma_int_t error) {
    switch (error) {
        case MAGMA_SUCCESS: return "success";
        case MAGMA_ERR: return "failure";
        case MAGMA_ERR_NOT_INITIALIZED: return "not initialized";
        case MAGMA_ERR_REINITIALIZED: return "initialized twice";
        case MAGMA_ERR_NOT_SUPPORTED: return "not supported";
        case MAGMA_ERR_ILLEGAL_VALUE: return "illegal value";
        case MAGMA_ERR_NOT_FOUND: return "not found";
        case MAGMA_ERR_ALLOCATION: return "allocation failed";
        case MAGMA_ERR_INTERNAL_LIMIT: return "internal limit reached";
        case MAGMA_ERR_UNALLOCATED: return "not allocated";
        case MAGMA_ERR_FILESYSTEM: return "file system failure";
        case MAGMA_ERR_UNEXPECTED: return "unexpected failure";
        case MAGMA_ERR_SEQUENCE_FLUSHED: return "sequence flushed";
        case MAGMA_ERR_HOST_ALLOC: return "out of host memory";
        case MAGMA_ERR_DEVICE_ALLOC: return "out of device memory";
        case MAGMA_ERR_CUDASTREAM: return "stream failure";
        case MAGMA_ERR_INVALID_PTR: return "invalid pointer";
        case MAGMA_ERR_UNKNOWN: return "device failure";
        case MAGMA_ERR_NOT_IMPLEMENTED: return "not implemented";
        case MAGMA_ERR_NAN: return "NaN found";
        default: break;
    }
    if (error > 0) return "numerical failure: see the routine's info";
    return tephra::names_an_argument(error) ? "invalid argument" : "unknown error code";
}
