#pragma once

#include <limits>
#include <stdexcept>
#include <utility>

#include "test/support/dense.hpp"
#include "test/support/resources.hpp"

namespace tephra::test {

/// Matrices of one shape on the device, laid out to expose a careless kernel: padded columns or
/// rows, odd gaps, last member first, and a marker in every byte that is not an entry.
template <class T>
class GuardedBatch {
public:
    /// `member(b)` gives each matrix. `table` is where the pointer array lies.
    template <class Member>
    GuardedBatch(int count, const Member& member, int padding, Where table, magma_queue_t queue,
                 magma_order_t order = MagmaColMajor)
        : count_(count),
          rows_(member(0).rows),
          cols_(member(0).cols),
          by_rows_(order == MagmaRowMajor),
          ld_(std::max(1, (by_rows_ ? cols_ : rows_) + padding)),
          queue_(queue),
          memory_(start(-1)),
          pointers_(count, table) {
        std::vector<T*> pointers(count);
        for (int b = 0; b < count; ++b) pointers[b] = memory_.data() + start(b);
        pointers_.upload(pointers, queue);
        upload(member);
    }

    [[nodiscard]] T** pointers() const { return pointers_.data(); }
    [[nodiscard]] T* first() const { return memory_.data() + start(0); }
    [[nodiscard]] int ld() const { return ld_; }
    [[nodiscard]] Index stride() const { return start(1) - start(0); }

    template <class Member>
    void upload(const Member& member) const {
        std::vector<T> image(memory_.size(), marker());
        for (int b = 0; b < count_; ++b) {
            const Dense<T>& a = member(b);
            for_each_entry(b, [&](int i, int j, Index at) { image[at] = a(i, j); });
        }
        memory_.upload(image, queue_);
    }

    /// Calls take(b, matrix) for each. Throws if anything but an entry has changed.
    template <class Take>
    void download(Take take) const {
        std::vector<T> image = memory_.download(queue_);
        for (int b = 0; b < count_; ++b) {
            Dense<T> a(rows_, cols_);
            for_each_entry(
                b, [&](int i, int j, Index at) { a(i, j) = std::exchange(image[at], marker()); });
            take(b, std::move(a));
        }
        if (!same_bits(image, std::vector<T>(image.size(), marker())))
            throw std::runtime_error("padding was written");
    }

private:
    /// A signalling NaN: reading it spoils a result, and any arithmetic on it changes its bits.
    static T marker() {
        if constexpr (std::is_integral_v<T>) {
            return -1;
        } else {
            constexpr auto nan = std::numeric_limits<RealOf<T>>::signaling_NaN();
            return make_scalar<T>(nan, nan);
        }
    }

    [[nodiscard]] Index start(int b) const {
        const Index stride = (Index{ld_} * (by_rows_ ? rows_ : cols_) + 2) | 1;
        return 1 + (count_ - 1 - b) * stride;
    }

    template <class Visit>
    void for_each_entry(int b, Visit visit) const {
        for (int j = 0; j < cols_; ++j) {
            for (int i = 0; i < rows_; ++i)
                visit(i, j, start(b) + (by_rows_ ? j + Index{i} * ld_ : i + Index{j} * ld_));
        }
    }

    int count_;
    int rows_;
    int cols_;
    bool by_rows_;
    int ld_;
    magma_queue_t queue_;
    DeviceArray<T> memory_;
    DeviceArray<T*> pointers_;
};

}  // namespace tephra::test
