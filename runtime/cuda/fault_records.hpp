#pragma once

#include <array>
#include <mutex>

#include "runtime/core/backend.hpp"

namespace tephra::cuda {

/// A context's FaultRecords, in host memory that its kernels can write. They go by stream, and so
/// outlive a queue that was made for one call.
class FaultRecords {
public:
    /// Takes the memory, which may wait for the device. Returns whether it could be had.
    bool prepare();

    FaultRecord& of(Stream stream);

    /// A graph may be launched on any stream, so all share one record, at which every wait looks.
    FaultRecord& of_graphs();

    /// See Backend::fault_records.
    std::array<FaultRecord*, 2> to_report(Stream stream);

private:
    /// Beyond so many streams, some share a record.
    static constexpr std::size_t count = 2048;

    static std::size_t place_of(Stream stream);
    FaultRecord* all();

    std::mutex mutex_;
    FaultRecord* records_ = nullptr;
};

}  // namespace tephra::cuda
