#include "test/support/allocation_failure.hpp"

#include <cstdlib>
#include <new>

namespace tephra::test {
namespace {

constinit thread_local int successes_left = -1;
constinit thread_local int pauses = 0;

}  // namespace

AllocationFailure::AllocationFailure(int successes_before) {
    successes_left = successes_before;
}
AllocationFailure::~AllocationFailure() {
    successes_left = -1;
}
bool AllocationFailure::has_struck() {
    return successes_left < 0;
}
bool AllocationFailure::strikes() {
    if (pauses > 0 || successes_left < 0) return false;
    return --successes_left < 0;
}
AllocationFailure::Pause::Pause() {
    ++pauses;
}
AllocationFailure::Pause::~Pause() {
    --pauses;
}

}  // namespace tephra::test

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    return tephra::test::AllocationFailure::strikes() ? nullptr
                                                      : std::malloc(bytes > 0 ? bytes : 1);
}

void* operator new(std::size_t bytes) {
    void* pointer = operator new(bytes, std::nothrow);
    if (pointer == nullptr) throw std::bad_alloc();
    return pointer;
}

void operator delete(void* pointer) noexcept {
    std::free(pointer);
}
void operator delete(void* pointer, std::size_t /*bytes*/) noexcept {
    std::free(pointer);
}
