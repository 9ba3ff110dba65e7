// Faults that only the device can see: a bad entry in an array that the host does not read. Work
// notes one in its stream's record, which is in host memory, and the next wait for a queue on that
// stream reports it. The cpu back end reports it before the call returns.
#pragma once

#include "runtime/core/handles.hpp"
#include "runtime/views.hpp"

namespace tephra {

struct FaultRecord {
    const char* routine;
    const char* cause;
    /// The array's position among the arguments, above 32 bits for the member; 0 if all is well.
    /// It is one word, since members write it at once.
    unsigned long long place;
};

/// Passed by value to kernels, and to host code on any thread.
class FaultReporter {
public:
    /// One that is not given.
    FaultReporter() = default;

    /// For the running routine's work on this queue. `cause` is a literal, which follows "member 3"
    /// in the message.
    FaultReporter(const Queue& queue, const char* cause);

    [[nodiscard]] TEPHRA_HOST_DEVICE bool given() const { return record_ != nullptr; }

    /// Of the faults between two waits, one is kept.
    TEPHRA_HOST_DEVICE void operator()(int position, Index member) const {
        volatile FaultRecord& record = *record_;
        record.routine = routine_;
        record.cause = cause_;
        record.place = (static_cast<unsigned long long>(position) << 32) + member;
    }

private:
    FaultRecord* record_ = nullptr;
    const char* routine_ = nullptr;
    const char* cause_ = nullptr;
};

}  // namespace tephra
