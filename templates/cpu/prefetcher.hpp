// Brings the members that come next into the cache, while earlier ones are being worked on.

namespace tephra::z::host_batches {
namespace {

/// It goes a few lines at a time, since a processor stalls on more than it can have under way; and
/// in the order of their addresses, which lets the processor's own prefetcher join in.
class Prefetcher {
public:
    /// For a part of the members from `begin` up to `end`, in about so many steps.
    [[gnu::always_inline]] Prefetcher(const Batch<Scalar>& A, magma_uplo_t part, Index begin,
                                      Index end, Index steps)
        : A_(A), part_(part), member_(begin), end_(end) {
        const Index entries = Index{A.rows} * A.cols / (part == MagmaFull || is_one_run_ ? 1 : 2);
        const Index lines = entries / per_line + (is_one_run_ ? 1 : A.cols);
        if (is_one_run_ && (end - begin) * lines <= few_lines) {
            fetch_all();
        } else {
            portion_ =
                std::clamp(ceil_div((end - begin) * lines, steps), least_portion, most_portion);
        }
    }

    [[gnu::always_inline]] void step() {
        for (Index lines = portion_; lines > 0 && (entry_ < length_ || start_run());) {
            const Index end = std::min(length_, entry_ + lines * per_line);
            Index entry = entry_;
            for (; entry < end; entry += per_line, --lines) fetch(run_ + entry);
            entry_ = entry;
            if (entry >= length_) fetch(run_ + length_ - 1);
        }
    }

private:
    static constexpr Index per_line = cpu::cache_line / sizeof(Scalar);

    // In lines: what is fetched all at once, and the limits on a step. The upper one also keeps a
    // large matrix from pushing the current one out of the cache.
    static constexpr Index few_lines = 64;
    static constexpr Index least_portion = 8;
    static constexpr Index most_portion = 32;

    /// Into the second level, which has room for it.
    [[gnu::always_inline]] static void fetch(const Scalar* entry) {
        __builtin_prefetch(entry, 0, 2);
    }

    /// For so few lines, keeping count would cost more than it saves.
    [[gnu::always_inline]] void fetch_all() const {
        for (Index b = member_; b < end_; ++b) {
            const Scalar* const last = &A_[b](A_.rows - 1, A_.cols - 1);
            for (Index before = last - A_[b].data; before > 0; before -= per_line)
                fetch(last - before);
            fetch(last);
        }
    }

    bool start_run() {
        if (member_ >= end_) return false;
        const auto [first, count] = Rows::of(part_, A_.rows, column_);
        run_ = &A_[member_](first, column_);
        length_ = is_one_run_ ? A_[member_].distance(A_.rows, A_.cols - 1) : count;
        entry_ = 0;
        if (is_one_run_ || ++column_ == A_.cols) {
            column_ = 0;
            ++member_;
        }
        return true;
    }

    const Batch<Scalar>& A_;
    magma_uplo_t part_;

    /// Gaps of about a line between the columns' parts would come along anyway.
    bool is_one_run_ = A_.ld - (part_ == MagmaFull ? A_.rows : A_.rows / 2) <= 2 * per_line;

    Index member_;
    Index end_;
    Index portion_ = 0;
    int column_ = 0;
    const Scalar* run_ = nullptr;
    Index length_ = 0;
    Index entry_ = 0;
};

}  // namespace
}  // namespace tephra::z::host_batches
