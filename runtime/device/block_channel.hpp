// Small messages between blocks that run at the same time.
//
// Each word carries four bytes of the message beside a tag, so a reader needs no fence and no flag:
// it reads until every word has the tag that it expects. Memory that is zero holds no message.
#pragma once

#include "runtime/device/device.hpp"

namespace tephra::device {

template <class T>
class BlockChannel {
public:
    /// The tag must not be zero, nor that of the message before, which must have been received.
    TEPHRA_DEVICE void send(T message, unsigned tag) {
        unsigned pieces[length];
        memcpy(pieces, &message, sizeof(T));
        TEPHRA_UNROLL
        for (int i = 0; i < length; ++i) store_relaxed(words_[i], Word{tag} << 32 | pieces[i]);
    }

    /// Whether the message is there.
    TEPHRA_DEVICE bool try_receive(T& message, unsigned tag) const {
        unsigned pieces[length];
        bool whole = true;
        TEPHRA_UNROLL
        for (int i = 0; i < length; ++i) {
            const Word word = load_relaxed(words_[i]);
            pieces[i] = static_cast<unsigned>(word);
            whole &= word >> 32 == tag;
        }
        memcpy(static_cast<void*>(&message), pieces, sizeof(T));
        return whole;
    }

    /// If the sender is in this block, a barrier must come between.
    [[nodiscard]] TEPHRA_DEVICE T receive(unsigned tag) const {
        T message;
        while (!try_receive(message, tag)) pause();
        return message;
    }

private:
    static constexpr int length = sizeof(T) / sizeof(unsigned);
    Word words_[length];
};

}  // namespace tephra::device
