// The rows of the tuning tables, built in or from a file. docs/tuning-file.md has the columns.
#pragma once

#include <climits>
#include <map>
#include <span>
#include <string_view>

namespace tephra::tuning {

constexpr int any_size = INT_MAX;

/// Of a parameter that belongs to no precision. A table spells it `none`.
constexpr char no_precision = '-';

/// For one precision.
struct Row {
    std::string_view device;
    std::string_view routine;
    std::string_view parameter;
    char precision;
    int up_to;
    std::string_view value;
    int from = 0;
    const char* file = "";
    int line = 0;
    std::string_view source = {};  ///< not kept for built-in rows
};

/// Generated from the tables in tune/.
std::span<const Row> builtin_rows();

/// A value for every size from 0 up, in stretches.
template <class Value>
class BySize {
public:
    explicit BySize(const Value& everywhere) : by_last_size_{{any_size, everywhere}} {}

    void set(int from, int up_to, const Value& value) {
        if (from > 0) by_last_size_.emplace(from - 1, by_last_size_.lower_bound(from - 1)->second);
        by_last_size_.erase(by_last_size_.lower_bound(from), by_last_size_.upper_bound(up_to));
        by_last_size_.emplace(up_to, value);
    }

    /// Each stretch's last size, and its value.
    [[nodiscard]] const std::map<int, Value>& stretches() const { return by_last_size_; }

private:
    std::map<int, Value> by_last_size_;
};

}  // namespace tephra::tuning
