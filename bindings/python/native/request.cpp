// Runs a request in its precision and its place, and finds the members that failed.

#include "bindings/python/native/request.hpp"

#include <algorithm>
#include <climits>
#include <mutex>
#include <vector>

#include "bindings/python/native/actions.hpp"
#include "runtime/api/copy.hpp"
#include "runtime/core/scratch.hpp"
#include "runtime/core/stripes.hpp"
#include "tephra-support.h"

namespace tephra::python {
namespace {

void enqueue(const Request& request, Queue& queue) {
#ifdef TEPHRA_HAVE_S
    if (request.precision == 's') return s::linalg::enqueue(request, queue);
#endif
#ifdef TEPHRA_HAVE_D
    if (request.precision == 'd') return d::linalg::enqueue(request, queue);
#endif
#ifdef TEPHRA_HAVE_C
    if (request.precision == 'c') return c::linalg::enqueue(request, queue);
#endif
#ifdef TEPHRA_HAVE_Z
    if (request.precision == 'z') return z::linalg::enqueue(request, queue);
#endif
    throw Error(MAGMA_ERR_NOT_SUPPORTED, "this build lacks that precision");
}

/// Unlike magma_queue_create_from_cuda, it leaves the framework's current device alone.
Queue queue_at(Place place) {
    Queue queue;
    queue.device = place.device;
    if (place.device == TEPHRA_CPU_DEVICE) return queue;
    if (!default_backend().runs_kernels()) {
        throw Error(MAGMA_ERR_NOT_SUPPORTED,
                    "the arrays are on a GPU, but Tephra was built without CUDA, or TEPHRA_DEVICE "
                    "is cpu");
    }
    queue.stream = place.stream;
    queue.context = default_backend().context_of(place.stream);
    return queue;
}

/// A word of pinned memory that a kernel can set. Allocating one is slow, so they are used again.
class Flag {
public:
    Flag() {
        const std::scoped_lock lock(mutex_);
        if (idle_.empty())
            idle_.push_back(static_cast<int*>(backend().allocate(Memory::pinned, sizeof(int))));
        word_ = idle_.back();
        idle_.pop_back();
        *word_ = 0;
    }

    ~Flag() {
        clean_up("flag", [&] {
            const std::scoped_lock lock(mutex_);
            idle_.push_back(word_);
        });
    }

    Flag(const Flag&) = delete;
    Flag& operator=(const Flag&) = delete;

    [[nodiscard]] int* word() const { return word_; }

private:
    static inline std::mutex& mutex_ = *new std::mutex;
    static inline std::vector<int*>& idle_ = *new std::vector<int*>;
    int* word_;
};

std::optional<Failure> first_failure(std::span<const int> info) {
    const auto found = std::ranges::find_if(info, [](int code) { return code != 0; });
    if (found == info.end()) return std::nullopt;
    return Failure{static_cast<int>(found - info.begin()), *found};
}

/// A long batch's info takes longer to fetch than to compute, so a GPU first says if it must be.
std::optional<Failure> wait_for_failure(std::span<int> info, const Queue& queue) {
    if (!backend().runs_kernels()) return first_failure(info);
    const auto count = static_cast<int>(info.size());
    const Flag flag;
    for_each_stripe({1, 1, count}, NoteFailure{info.data(), flag.word()}, queue);
    backend().synchronize(queue.stream);
    if (*flag.word() == 0) return std::nullopt;
    std::vector<int> fetched(count);
    fetch(fetched.data(), info.data(), count, queue);
    return first_failure(fetched);
}

std::optional<Failure> run_checked(Request request, Queue& queue) {
    if (backend().is_capturing(queue.stream)) {
        throw Error(MAGMA_ERR_NOT_SUPPORTED,
                    "a call that checks waits for its result, so no graph can capture it. Pass "
                    "check=False");
    }
    const auto count = static_cast<std::size_t>(request.count());
    const Scratch<int> info(count, queue);
    request.info = info.data();
    enqueue(request, queue);
    return wait_for_failure({info.data(), count}, queue);
}

}  // namespace

int Request::count() const {
    if (listed > 0) return listed;
    Index members = 1;
    for (const Index size : batch_shape()) members *= size;
    if (members > INT_MAX)
        throw Error(MAGMA_ERR_ILLEGAL_VALUE, "a batch may have 2147483647 matrices at most");
    return static_cast<int>(members);
}

std::optional<Failure> run(const Request& request, Place place, bool check) {
    std::optional<Failure> failure;
    tephra_error_t error{};
    tephra_error_t* const outer = tephra_catch_errors(&error);
    guarded({operation_names[static_cast<int>(request.operation)]}, [&] {
        if (request.count() == 0) return;
        Queue queue = queue_at(place);
        const QueueScope scope(queue);
        if (!check) return enqueue(request, queue);
        failure = run_checked(request, queue);
    });
    tephra_catch_errors(outer);
    if (error.code != MAGMA_SUCCESS) throw Error(error.code, error.message);
    return failure;
}

}  // namespace tephra::python
