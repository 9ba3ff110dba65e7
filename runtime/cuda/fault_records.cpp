#include "runtime/cuda/fault_records.hpp"

#include <algorithm>

#include "runtime/cuda/driver.hpp"
#include "runtime/error.hpp"

namespace tephra::cuda {

bool FaultRecords::prepare() {
    const std::scoped_lock lock(mutex_);
    if (records_ != nullptr) return true;
    void* memory = nullptr;
    if (driver().cuMemHostAlloc(&memory, count * sizeof(FaultRecord), CU_MEMHOSTALLOC_DEVICEMAP) !=
        CUDA_SUCCESS)
        return false;
    records_ = static_cast<FaultRecord*>(memory);
    std::fill_n(records_, count, FaultRecord{});
    return true;
}

FaultRecord* FaultRecords::all() {
    if (!prepare()) throw Error(MAGMA_ERR_HOST_ALLOC, "48 KiB of pinned memory were asked for");
    return records_;
}

FaultRecord& FaultRecords::of(Stream stream) {
    FaultRecord* const records = all();
    const std::scoped_lock lock(mutex_);
    return records[places_.try_emplace(stream, 1 + places_.size() % (count - 1)).first->second];
}

FaultRecord& FaultRecords::of_graphs() {
    return all()[0];
}

std::array<FaultRecord*, 2> FaultRecords::to_report(Stream stream) {
    const std::scoped_lock lock(mutex_);
    const auto place = places_.find(stream);
    return {records_, place != places_.end() ? records_ + place->second : nullptr};
}

}  // namespace tephra::cuda
