#pragma once

namespace tephra {

/// Rows or columns, from `begin` to before `end`.
struct Range {
    int begin;
    int end;

    [[nodiscard]] int size() const { return end - begin; }
    [[nodiscard]] bool empty() const { return end <= begin; }
};

}  // namespace tephra
