// What tests ask of CUDA itself. Only for cases that are only_on({"cuda"}).
#pragma once

#include <functional>

#include "magma_v2.h"

namespace tephra::test::gpu {

/// Captures what `enqueue` puts on the queue in a graph, and calls `use` with a way to replay it.
void with_graph(magma_queue_t queue, const std::function<void()>& enqueue,
                const std::function<void(const std::function<void()>& replay)>& use);

/// Whether `enqueue` returns while the queue is held up by earlier work.
bool returns_while_blocked(magma_queue_t queue, const std::function<void()>& enqueue);

}  // namespace tephra::test::gpu
