// A tuning file: the format is in docs/tuning-file.md. Reading one says nothing yet about whether
// its parameters exist.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/tuning.hpp"

namespace tephra::tuning {

/// The newest that this release reads, and the one that it writes.
constexpr int file_format = 1;

/// Its message has the file, the line and the cause.
class FileError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Such as my.csv:3.
std::string place(std::string_view file, int line);

/// In quotes, and cut and cleaned to suit a message of one line.
std::string shown(std::string_view text);

/// As a table spells it.
std::string precision_name(char precision);

/// Throws a FileError if it cannot be read, or has more than 16 MiB.
std::string bytes_of_file(const std::string& path);

/// Reading one takes at most four times its size, whatever it holds. So it keeps its lines packed,
/// and makes rows on demand. Those point into it.
class File {
public:
    using Visit = std::function<void(const Row&)>;

    /// Both throw a FileError at the first fault.
    static File read(const std::string& path) { return parse(bytes_of_file(path), path); }
    static File parse(std::string bytes, std::string_view name);

    [[nodiscard]] const char* name() const { return name_.c_str(); }
    [[nodiscard]] bool empty() const { return lines_.empty(); }

    /// In the file's order, and without repeats.
    void for_each_row(const Visit& visit) const;
    [[nodiscard]] std::vector<Row> rows() const;

    /// Those that give the parameter one of its choices on this device, by falling up_to.
    void for_each_setting(const Declaration& parameter, std::string_view device,
                          const Visit& visit) const;

private:
    class Parser;

    struct Line {
        std::uint32_t start;  ///< in words_, of its device, routine, parameter, value and source
        int number;
        int from;
        int up_to;
        std::uint16_t key_length;  ///< of the first three words
        std::uint8_t precisions;   ///< a bit for each
    };

    [[nodiscard]] std::string_view key_of(const Line& line) const;
    [[nodiscard]] Row row_of(const Line& line, char precision) const;
    void sort_lines();
    void drop_repeats();

    std::string name_;
    std::string words_;  ///< each ends in a null
    std::deque<Line> lines_;
    std::vector<std::uint32_t> sorted_;  ///< indices of lines, by key and then by falling up_to
};

}  // namespace tephra::tuning
