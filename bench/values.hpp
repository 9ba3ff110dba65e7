// The values of options, for the benchmark and the tuner. A wrong one throws
// std::invalid_argument, which names its option.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace tephra::bench {

/// At commas.
std::vector<std::string> split(const std::string& list);

/// The text before the first `mark` that does not lead it, and the text after or else `absent`.
std::pair<std::string, std::string> split_at(const std::string& text, char mark,
                                             const std::string& absent);

int positive(const std::string& option, std::string_view text);

/// A number of rows or columns.
int extent(const std::string& text, const std::string& option = "--size");

/// The numbers in an item such as 8, 24-32 or 64-512/64.
std::vector<int> numbers_in(const std::string& item, const std::string& option);

std::set<std::string> items_among(const std::string& option, const std::string& list,
                                  const std::set<std::string>& known);

/// Those that were built.
std::set<std::string> precisions();

}  // namespace tephra::bench
