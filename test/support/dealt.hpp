#pragma once

#include "runtime/distributed/cyclic.hpp"
#include "test/support/devices.hpp"
#include "test/support/guarded_batch.hpp"

namespace tephra::test {

/// A matrix in a block-cyclic layout, with guards around each share. It follows the layout's
/// definition, and uses none of the library's arithmetic.
template <class T>
class Shares {
public:
    Shares(const Dense<T>& whole, Cyclic layout, Dealt dealt, int padding = 1)
        : rows_(whole.rows), cols_(whole.cols), layout_(layout), dealt_(dealt) {
        std::vector<Dense<T>> parts(layout.devices);
        for_each_entry([&](int, int, int device, int i, int j) {
            parts[device].rows = i + 1;
            parts[device].cols = j + 1;
        });
        for (Dense<T>& part : parts) part = Dense<T>(part.rows, part.cols);
        for_each_entry([&](int row, int column, int device, int i, int j) {
            parts[device](i, j) = whole(row, column);
        });
        ld_ = std::max(1, (dealt == Dealt::rows && cols_ > 0 ? parts[0].rows : rows_) + padding);
        for (const Dense<T>& part : parts) {
            if (part.entries.empty()) break;
            const OnDevice scope(static_cast<int>(parts_.size()));
            const auto only = [&](int) -> const Dense<T>& { return part; };
            pointers_.push_back(
                parts_.emplace_back(1, only, ld_ - part.rows, Where::device, nullptr).first());
        }
        pointers_.resize(layout.devices);
    }

    /// Null for a device that has nothing.
    [[nodiscard]] T** pointers() { return pointers_.data(); }
    [[nodiscard]] int ld() const { return ld_; }

    /// Throws if anything but an entry has changed.
    [[nodiscard]] Dense<T> gather() const {
        std::vector<Dense<T>> parts;
        for (const GuardedBatch<T>& part : parts_) {
            const OnDevice scope(static_cast<int>(parts.size()));
            part.download([&](int, Dense<T> only) { parts.push_back(std::move(only)); });
        }
        Dense<T> whole(rows_, cols_);
        for_each_entry([&](int row, int column, int device, int i, int j) {
            whole(row, column) = parts[device](i, j);
        });
        return whole;
    }

    /// Calls visit(row, column, its device, its local row, its local column), column by column.
    template <class Visit>
    void for_each_entry(Visit visit) const {
        const auto [nb, devices] = layout_;
        for (int column = 0; column < cols_; ++column) {
            for (int row = 0; row < rows_; ++row) {
                const int k = dealt_ == Dealt::rows ? row : column;
                const int local = nb * (k / (nb * devices)) + k % nb;
                visit(row, column, k / nb % devices, dealt_ == Dealt::rows ? local : row,
                      dealt_ == Dealt::rows ? column : local);
            }
        }
    }

private:
    int rows_;
    int cols_;
    Cyclic layout_;
    Dealt dealt_;
    int ld_ = 1;
    std::list<GuardedBatch<T>> parts_;
    std::vector<T*> pointers_;
};

}  // namespace tephra::test
