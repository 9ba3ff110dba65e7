// A tuning file: the format is in docs/tuning-file.md. Reading one says nothing yet about whether
// its parameters exist.
#pragma once

#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/tuning/rows.hpp"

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

/// Rows, and the text that they point to.
class File {
public:
    File() = default;
    File(File&&) = default;
    File& operator=(File&&) = default;

    /// Both throw a FileError at the first fault.
    static File read(const std::string& path) { return parse(bytes_of_file(path), path); }
    static File parse(std::string bytes, std::string_view name);

    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

private:
    class Parser;

    std::set<std::string> texts_;
    std::vector<Row> rows_;
};

}  // namespace tephra::tuning
