// What every test case starts from.
#pragma once

#include <boost/test/unit_test.hpp>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "test/support/resources.hpp"

namespace tephra::test {

/// Takes the library's error reports while it lives. One that no test expects is a failure.
class ErrorLog {
public:
    struct Report {
        std::string routine;
        int code;
        std::string message;
    };

    ErrorLog();
    ~ErrorLog();
    ErrorLog(const ErrorLog&) = delete;
    ErrorLog& operator=(const ErrorLog&) = delete;

    /// The reports since the last call.
    std::vector<Report> take();

    /// Checks that there has been exactly one since, with this code and these words.
    void expect(int code, std::string_view words = "");

    /// The code that a void function reports on this thread, or 0.
    template <class Call>
    static int code_of(Call call) {
        last_code = 0;
        call();
        return last_code;
    }

private:
    static inline thread_local int last_code = 0;

    std::mutex mutex_;
    std::vector<Report> reports_;
};

struct Fixture {
    ErrorLog errors;
    OwnedQueue queue;

    /// For a call that can do without some of its allocations, and then succeeds in silence.
    bool may_fall_back = false;

    /// Fails each allocation of `call` in turn. Each time there must be one report, of a lack of
    /// memory, whose code `call` returns unless it is a void function; and nothing may leak.
    /// `undo` releases what a successful call makes. Returns how many allocations there were.
    int fail_each_allocation(
        const std::function<std::optional<int>()>& call, const std::function<void()>& undo = [] {});
};

/// Sets an environment variable while it lives.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
    ~ScopedVariable() { unsetenv(name_); }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;

private:
    const char* name_;
};

/// Decorates a case that means something on these back ends alone.
boost::unit_test::precondition only_on(std::vector<std::string_view> backends);

/// Decorates a case that needs the GPU's memory to itself.
inline boost::unit_test::label exclusive() {
    return boost::unit_test::label("exclusive");
}

/// Decorates a case that compute-sanitizer would take too long over, or that fails CUDA calls on
/// purpose.
inline boost::unit_test::label unsanitized() {
    return boost::unit_test::label("unsanitized");
}

inline bool under_racecheck() {
    return std::getenv("TEPHRA_TEST_RACECHECK") != nullptr;
}

/// The emulator and racecheck are slow, and are there for the seams between blocks, which a few
/// show.
inline bool is_slow() {
    return backend_is("emulated") || under_racecheck();
}

inline int up_to(int order, int if_slow) {
    return is_slow() ? if_slow : order;
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::string read_and_close(FILE* file);

/// What `body` writes to stdout or stderr.
std::string captured(FILE* stream, const std::function<void()>& body);

/// What TEPHRA_LOG would say about `body`.
std::string logged(const std::function<void()>& body);

/// Whether `check` is true in a forked child, within a minute.
bool holds_in_a_child(const std::function<bool()>& check);

/// Runs `body` with this thread rounding upward, as the library's threads so far do not.
void rounding_upward(const std::function<void()>& body);

std::size_t free_device_bytes();

/// Takes all the device memory that can be had.
std::list<DeviceArray<char>> fill_device(ErrorLog& errors);

}  // namespace tephra::test
