// Inside the library a failure is an exception. It becomes a report and a code at the C boundary.
#pragma once

#include <stdexcept>
#include <string>

#include "magma_auxiliary.h"
#include "runtime/core/call.hpp"

namespace tephra {

class Error : public std::runtime_error {
public:
    Error(int code, const std::string& cause) : std::runtime_error(cause), code_(code) {}
    [[nodiscard]] int code() const { return code_; }

private:
    int code_;
};

/// Whether a code is minus the position of an argument.
constexpr bool names_an_argument(int code) {
    return code < 0 && code > MAGMA_ERR;
}

/// Reports the exception being handled through magma_xerbla, and returns its code.
int report_exception(const Call& call) noexcept;

/// Runs the body of a public function. Returns 0, or the code of what it threw or of a clean_up.
template <class Body>
int guarded(const Call& call, Body body) noexcept {
    RunningCall running(call.routine);
    try {
        body();
        return running.failure();
    } catch (...) {
        return report_exception(call);
    }
}

/// Runs the body of a destructor. What that throws is reported, and fails the running call.
template <class Body>
void clean_up(const char* what, Body body) noexcept {
    RunningCall::fail(guarded({what}, body));
}

/// `guarded` for a function that returns a value, and has `on_failure` in place of a code.
template <class T, class Body>
T guarded_value(const Call& call, T on_failure, Body body) noexcept {
    guarded(call, [&] { on_failure = body(); });
    return on_failure;
}

/// What magma_xerbla has no argument for: the cause of the error that this thread is reporting.
const char* reported_cause() noexcept;

/// Passes an error to the user's handler, or to stderr.
void call_error_handler(const char* routine, int code, const char* message) noexcept;

}  // namespace tephra
