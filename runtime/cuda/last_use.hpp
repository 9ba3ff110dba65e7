#pragma once

#include "runtime/core/side_queue.hpp"

namespace tephra::cuda {

/// The point on a stream after which something that its work has used is free again. Work on the
/// same stream need not wait on the host for that.
class LastUse {
public:
    /// It ends with the stream's work so far.
    void mark(Stream stream);
    void forget() { pending_ = false; }

    /// Not for a mark that was captured.
    [[nodiscard]] bool is_over() const;

    [[nodiscard]] bool is_on(Stream stream) const { return pending_ && stream == stream_; }

    /// Puts the stream's later work after it. That costs nothing on the same stream, but a new one
    /// may have the address of one that was destroyed.
    void precede(Stream stream) const;

private:
    OwnedEvent event_;
    Stream stream_ = nullptr;
    bool pending_ = false;
};

}  // namespace tephra::cuda
