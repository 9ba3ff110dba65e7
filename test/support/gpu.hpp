// What tests ask of CUDA itself. Only for cases that are only_on({"cuda"}).
#pragma once

#include <functional>

#include "magma_v2.h"

namespace tephra::test::gpu {

/// A replay takes the next of these: the graph itself, a child graph, a conditional node's body.
constexpr int forms_of_replay = 3;

/// Captures what `enqueue` puts on the queue in a graph, and calls `use` with a way to replay it.
/// By then only instances are left, of the graph and of its clones.
void with_graph(magma_queue_t queue, const std::function<void()>& enqueue,
                const std::function<void(const std::function<void()>& replay)>& use);

/// Captures what `enqueue` puts on the queue straight into a conditional node, and runs that once.
void run_as_conditional_body(magma_queue_t queue, const std::function<void()>& enqueue);

/// Checks that `call` spares another thread's capture, in global mode, and an error that this
/// thread has pending.
void beside_other_cuda_code(const std::function<void()>& call);

/// Calls `use` with a queue on a green context's stream, which has 16 multiprocessors.
void with_green_queue(const std::function<void(magma_queue_t)>& use);

/// Runs `body` with the context of the queue's stream current.
void in_context_of(magma_queue_t queue, const std::function<void()>& body);

/// Runs `body` in a driver context that is made for it, and destroyed after it.
void in_a_new_context(const std::function<void()>& body);

/// Whether `enqueue` returns while the queue is held up by earlier work.
bool returns_while_blocked(magma_queue_t queue, const std::function<void()>& enqueue);

}  // namespace tephra::test::gpu
