#include "runtime/cuda/last_use.hpp"

#include "runtime/cuda/driver.hpp"

namespace tephra::cuda {

void LastUse::mark(Stream stream) {
    if (!event_) event_.reset(backend().create_event(false));
    backend().record(event_.get(), stream);
    stream_ = stream;
    pending_ = true;
}

bool LastUse::is_over() const {
    return !pending_ || driver().cuEventQuery(event_.get()) == CUDA_SUCCESS;
}

void LastUse::precede(Stream stream) const {
    if (pending_) backend().wait(stream, event_.get());
}

}  // namespace tephra::cuda
