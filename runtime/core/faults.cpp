#include "runtime/core/faults.hpp"

#include <atomic>

#include "runtime/queue.hpp"

namespace tephra {

FaultReporter::FaultReporter(const Queue& queue, const char* cause)
    : record_(&backend().fault_record(queue.stream)),
      routine_(RunningCall::routine()),
      cause_(cause) {}

void report_faults(const Queue& queue) {
    for (FaultRecord* const record : backend().fault_records(queue.stream)) {
        if (record == nullptr) continue;
        // A graph that is still running may be in the middle of its first note.
        const std::atomic_ref noted(record->place);
        if (noted == 0 || record->routine == nullptr || record->cause == nullptr) continue;
        const unsigned long long place = noted.exchange(0);
        if (place == 0) continue;
        guarded({record->routine}, [&] {
            throw Error(
                -static_cast<int>(place >> 32),
                "member " + std::to_string(static_cast<unsigned>(place)) + " " + record->cause);
        });
    }
}

}  // namespace tephra
