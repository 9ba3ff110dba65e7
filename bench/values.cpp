#include "bench/values.hpp"

#include <charconv>
#include <sstream>
#include <stdexcept>

#include "bench/options.hpp"

namespace tephra::bench {

std::vector<std::string> split(const std::string& list) {
    std::vector<std::string> items;
    std::istringstream stream(list);
    for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
    return items;
}

int positive(const std::string& option, std::string_view text) {
    int value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end() || value < 1) {
        throw std::invalid_argument(option + " takes whole numbers from 1 up, not '" +
                                    std::string(text) + "'");
    }
    return value;
}

std::pair<std::string, std::string> split_at(const std::string& text, char mark,
                                             const std::string& absent) {
    const std::size_t at = text.find(mark, 1);
    return {text.substr(0, at), at == std::string::npos ? absent : text.substr(at + 1)};
}

int extent(const std::string& text, const std::string& option) {
    const int largest = option == "--size" ? 1'000'000 : largest_in_a_batch;
    const int value = positive(option, text);
    if (value > largest)
        throw std::invalid_argument(option + " goes up to " + std::to_string(largest) + ", not " +
                                    text);
    return value;
}

std::vector<int> numbers_in(const std::string& item, const std::string& option) {
    const auto [range, step] = split_at(item, '/', "1");
    const auto [first, last] = split_at(range, '-', range);
    const int end = extent(last, option);
    if (end < extent(first, option))
        throw std::invalid_argument(option + " takes rising ranges, not '" + item + "'");
    std::vector<int> numbers;
    for (int number = extent(first, option); number <= end; number += extent(step, option))
        numbers.push_back(number);
    return numbers;
}

std::set<std::string> items_among(const std::string& option, const std::string& list,
                                  const std::set<std::string>& known) {
    std::set<std::string> items;
    for (const std::string& item : split(list)) {
        if (!known.contains(item)) {
            std::ostringstream message;
            message << option << " has no '" << item << "'; choose from";
            for (const std::string& name : known) message << ' ' << name;
            throw std::invalid_argument(message.str());
        }
        items.insert(item);
    }
    return items;
}

std::set<std::string> precisions() {
    std::set<std::string> letters;
    for (const Benchmark& benchmark : registry()) letters.emplace(1, benchmark.precision);
    return letters;
}

}  // namespace tephra::bench
