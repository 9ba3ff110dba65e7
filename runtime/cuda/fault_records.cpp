#include "runtime/cuda/fault_records.hpp"

#include <algorithm>

#include "runtime/core/error.hpp"
#include "runtime/cuda/check.hpp"
#include "runtime/cuda/driver.hpp"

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

/// By CUDA's number for it: an address may be a destroyed stream's, or stand for one on each
/// thread.
std::size_t FaultRecords::place_of(Stream stream) {
    unsigned long long id = 0;
    check(cudaStreamGetId(stream, &id));
    return 1 + id % (count - 1);
}

FaultRecord& FaultRecords::of(Stream stream) {
    return all()[place_of(stream)];
}

FaultRecord& FaultRecords::of_graphs() {
    return all()[0];
}

std::array<FaultRecord*, 2> FaultRecords::to_report(Stream stream) {
    const std::scoped_lock lock(mutex_);
    if (records_ == nullptr) return {};
    return {records_, records_ + place_of(stream)};
}

}  // namespace tephra::cuda
