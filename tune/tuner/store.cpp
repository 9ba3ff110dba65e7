#include "tune/tuner/store.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <system_error>
#include <tuple>

#include "runtime/tuning/cells.hpp"
#include "runtime/tuning/csv.hpp"
#include "runtime/tuning/file.hpp"

namespace tephra::tuner {
namespace {

namespace fs = std::filesystem;
using tuning::Row;

/// Rows that differ only in their precision share a line.
std::string text_of(const std::vector<Row>& rows) {
    const auto key_of = [](const Row& row) {
        return std::tuple(row.device, row.routine, row.parameter, row.up_to, row.from, row.value,
                          row.source, row.precision == tuning::no_precision);
    };
    std::map<decltype(key_of(Row{})), std::string> lines;
    for (const char precision : {'s', 'd', 'c', 'z', tuning::no_precision}) {
        for (const Row& row : rows) {
            if (row.precision != precision) continue;
            std::string& list = lines[key_of(row)];
            list.append(list.empty() ? "" : " ").append(tuning::precision_name(precision));
        }
    }
    std::string text = "format," + std::to_string(tuning::file_format) +
                       "\ndevice,routine,parameter,precision,from,up_to,value,source\n";
    for (const auto& [key, precisions] : lines) {
        const auto& [device, routine, parameter, up_to, from, value, source, none] = key;
        for (const std::string& cell :
             {csv::as_cell(device), csv::as_cell(routine), csv::as_cell(parameter), precisions,
              from > 0 ? std::to_string(from) : "",
              up_to < tuning::any_size ? std::to_string(up_to) : "any", csv::as_cell(value)})
            text += cell + ",";
        // A bare number here would read as one that a comma has pushed out of its cell.
        text += (tuning::cells::whole_number(source) ? csv::quoted(source) : csv::as_cell(source)) +
                "\n";
    }
    return text;
}

/// Cuts the new row's sizes out of the others of its parameter.
void set_row(std::vector<Row>& rows, const Row& added) {
    const auto own = std::ranges::partition(rows, [&](const Row& row) {
        return row.device != added.device || row.routine != added.routine ||
               row.parameter != added.parameter || row.precision != added.precision;
    });
    std::ranges::sort(own, std::greater(), &Row::up_to);
    tuning::BySize<std::optional<Row>> by_size(std::nullopt);
    for (const Row& row : own) by_size.set(row.from, row.up_to, row);
    by_size.set(added.from, added.up_to, added);
    rows.erase(own.begin(), own.end());

    // A row needs its `from` only if some smaller size has no row.
    bool has_gap = false;
    int below = -1;
    for (auto [up_to, row] : by_size.stretches()) {
        has_gap = has_gap || !row;
        if (row) {
            row->from = has_gap ? below + 1 : 0;
            row->up_to = up_to;
            rows.push_back(*row);
        }
        below = up_to;
    }
}

[[noreturn]] void cannot_write(const fs::path& path) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

/// Beside the file, until it takes the file's place.
class Draft {
public:
    explicit Draft(const fs::path& path)
        : path_(path),
          name_(path.string() + "." + std::to_string(getpid()) + ".tmp"),
          file_(std::fopen(name_.c_str(), "wbxe")) {
        if (file_ == nullptr) cannot_write(path);
    }
    ~Draft() {
        std::fclose(file_);
        std::remove(name_.c_str());
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    void replace_file_with(const std::string& text) const {
        if (fs::exists(path_)) fs::permissions(name_, fs::status(path_).permissions());
        if (std::fwrite(text.data(), 1, text.size(), file_) != text.size() ||
            std::fflush(file_) != 0 || fsync(fileno(file_)) != 0 ||
            std::rename(name_.c_str(), path_.c_str()) != 0)
            cannot_write(path_);
    }

private:
    fs::path path_;
    std::string name_;
    FILE* file_;
};

/// While it lives, other tuners wait to change files in this one's folder. Where a file system has
/// no locks, they do not.
class FolderLock {
public:
    explicit FolderLock(const fs::path& file)
        : folder_(open(fs::absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC)) {
        if (folder_ >= 0) flock(folder_, LOCK_EX);
    }
    ~FolderLock() {
        if (folder_ >= 0) close(folder_);
    }
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;

private:
    int folder_;
};

void keep_a_copy(const fs::path& path) {
    fs::path copy = path.string() + ".bak";
    for (int number = 2; fs::exists(fs::symlink_status(copy)); ++number)
        copy = path.string() + ".bak" + std::to_string(number);
    fs::copy_file(path, copy);
    std::printf("%s is rewritten in the tuner's layout; %s keeps it as it was\n", path.c_str(),
                copy.c_str());
}

}  // namespace

Store::Store(const std::string& path)
    : path_(fs::is_symlink(path) ? fs::canonical(path) : fs::path(path)) {
    if (!fs::exists(path_)) {
        Draft(path_).replace_file_with(text_of({}));
        return;
    }
    if (!fs::is_regular_file(path_)) throw std::invalid_argument(path + " is not a plain file");
    tuning::File::read(path);
    if (access(path_.c_str(), W_OK) != 0) cannot_write(path_);
    const Draft to_see_that_it_can_be_made(path_);
}

void Store::add(const Changes& changes, std::string_view device, std::string_view source) const {
    const FolderLock lock(path_);
    const std::string bytes = fs::exists(path_) ? tuning::bytes_of_file(path_) : "";
    const auto file = tuning::File::parse(bytes, path_.native());
    std::vector<Row> rows = file.rows();
    if (!bytes.empty() && bytes != text_of(rows)) keep_a_copy(path_);

    for (const Change& change : changes) {
        const tuning::Declaration& declared = change.parameter->declaration();
        set_row(rows, {.device = device,
                       .routine = declared.routine,
                       .parameter = declared.name,
                       .precision = declared.precision,
                       .up_to = change.up_to,
                       .value = change.value,
                       .from = change.from,
                       .source = source});
    }
    Draft(path_).replace_file_with(text_of(rows));
}

}  // namespace tephra::tuner
