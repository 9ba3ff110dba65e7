#include "runtime/tuning/file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <tuple>

#include "runtime/csv.hpp"
#include "runtime/tuning/cells.hpp"

namespace tephra::tuning {
namespace {

using Cells = std::vector<std::string>;

/// Those before `from` must be there.
enum Column { device, routine, parameter, precision, up_to, value, from, source };
constexpr std::array<std::string_view, 8> column_names{
    "device", "routine", "parameter", "precision", "up_to", "value", "from", "source"};
constexpr std::string_view delimiters = ",;\t|";
constexpr const char* header_wanted =
    "a row that names the columns device, routine, parameter, precision, up_to and value";

/// The first words of a line, whatever stands between them.
Cells words_of(std::string_view line) {
    constexpr std::string_view gaps = ",;\t| :=#\"\n\xEF\xBB\xBF";
    constexpr std::size_t most = 16;
    Cells words;
    for (std::size_t at = line.find_first_not_of(gaps); at < line.size() && words.size() < most;) {
        const std::size_t end = line.find_first_of(gaps, at);
        words.push_back(cells::name(line.substr(at, end - at)));
        at = line.find_first_not_of(gaps, end);
    }
    return words;
}

/// Whether two neighbours could be the halves of a number such as 8,192.
bool splits_a_number(const Cells& row) {
    const auto are_halves = [](const std::string& left, const std::string& right) {
        return right.size() == 3 && cells::whole_number(left + " " + right);
    };
    return std::ranges::adjacent_find(row, are_halves) != row.end();
}

std::size_t filled(const Cells& row) {
    return std::ranges::count_if(row, [](const std::string& cell) { return !cell.empty(); });
}

}  // namespace

class File::Parser {
public:
    Parser(File& file, std::string_view name) : file_(file), name_(kept(std::string(name))) {}

    void read(std::string_view text) {
        bool has_words = false;
        while (!text.empty()) {
            const std::string_view line = text.substr(0, text.find('\n'));
            std::size_t length = std::min(line.size() + 1, text.size());
            const Cells words = words_of(line);
            if (!words.empty() && !take_format(words) && !is_comment(line) && !take_header(line)) {
                has_words = true;
                length = delimiter_ != 0 ? take_record(text) : length;
                if (delimiter_ == 0) pass_title(line);
            }
            line_ += static_cast<int>(std::ranges::count(text.substr(0, length), '\n'));
            text.remove_prefix(length);
        }
        line_ = 1;
        if (has_words && delimiter_ == 0) fail(std::string("the file lacks ") + header_wanted);
    }

    [[noreturn]] void fail(const std::string& cause) const {
        throw FileError(place(name_, line_) + ": " + cause);
    }

private:
    static bool is_comment(std::string_view line) {
        const std::size_t first = line.find_first_not_of(" \t\"\xEF\xBB\xBF");
        return first != std::string_view::npos && line[first] == '#';
    }

    [[nodiscard]] bool take_format(const Cells& words) const {
        if (words.size() < 2 || words[0] != "format") return false;
        const auto version = cells::whole_number(words[1]);
        if (version && (*version < 1 || *version > file_format)) {
            fail("the format is " + words[1] + ", and the newest that this release reads is " +
                 std::to_string(file_format));
        }
        return version.has_value();
    }

    /// Files that were joined end to end have several.
    bool take_header(std::string_view line) {
        for (const char delimiter : delimiters) {
            if (line.find(delimiter) == std::string_view::npos) continue;
            Cells names = csv::first_record(line, delimiter).cells;
            std::ranges::transform(names, names.begin(), cells::name);
            const auto is_there = [&](std::string_view column) {
                return std::ranges::find(names, column) != names.end();
            };
            if (std::ranges::count_if(column_names, is_there) < 3) continue;
            set_columns(names);
            delimiter_ = delimiter;
            return true;
        }
        return false;
    }

    void set_columns(const Cells& names) {
        width_ = names.size();
        for (std::size_t column = 0; column < column_names.size(); ++column) {
            const std::string name(column_names[column]);
            const auto count = std::ranges::count(names, name);
            if (count > 1) fail("two columns are named " + name);
            if (count == 0 && column < from) fail("no column is named " + name);
            const auto found = std::ranges::find(names, name);
            places_[column] = count == 1 ? found - names.begin() : SIZE_MAX;
        }
    }

    /// Whatever may be meant as a setting is never passed over in silence.
    static bool looks_like_a_row(std::string_view text) {
        bool has_device = false;
        bool has_precision = false;
        bool has_size = false;
        for (const std::string& word : words_of(text)) {
            has_device = has_device || cells::device(word);
            has_precision = has_precision || cells::precisions(word);
            has_size = has_size || word == "any" || cells::whole_number(word);
        }
        return has_device && has_precision && has_size;
    }

    static bool swallows_a_row(std::string_view record) {
        for (auto end = record.find('\n'); end < record.size(); end = record.find('\n')) {
            record.remove_prefix(end + 1);
            if (looks_like_a_row(record.substr(0, record.find('\n')))) return true;
        }
        return false;
    }

    void pass_title(std::string_view line) const {
        if (looks_like_a_row(line)) fail(std::string("this row must come after ") + header_wanted);
    }

    /// Returns its length.
    std::size_t take_record(std::string_view text) {
        const csv::Record record = csv::first_record(text, delimiter_);
        const std::string_view whole = text.substr(0, record.length);
        if (!record.closed || swallows_a_row(whole)) fail("a quote is not closed");
        if (filled(record.cells) > 1) {
            take_row(record.cells);
        } else if (looks_like_a_row(whole)) {
            fail("its cells are not set apart as the header's are, by " + shown({&delimiter_, 1}));
        }
        return record.length;
    }

    void take_row(const Cells& all) {
        const auto cell = [&](Column column) -> std::string_view {
            return places_[column] < all.size() ? all[places_[column]] : std::string_view();
        };
        const auto required = [&]<class T>(Column column, std::optional<T> read, const char* what) {
            const std::string name(column_names[column]);
            if (cell(column).empty()) fail("this row has no " + name);
            if (!read) fail(name + " must be " + what + ", not " + shown(cell(column)));
            return *read;
        };
        const auto word = [&](Column column) {
            const auto number = cells::whole_number(cell(column));
            const auto text = number ? std::to_string(*number) : cells::name(cell(column));
            return kept(required(column, std::optional(text), ""));
        };
        const auto size = [&](Column column, int any) {
            if (cells::name(cell(column)) == "any") return any;
            return required(column, cells::whole_number(cell(column)),
                            "'any' or a size in plain digits");
        };

        Row row{.device = kept(required(device, cells::device(cell(device)),
                                        "generic, cpu or an architecture such as sm_90")),
                .routine = word(routine),
                .parameter = word(parameter),
                .precision = no_precision,
                .up_to = size(up_to, any_size),
                .value = word(value),
                .from = cell(from).empty() ? 0 : size(from, 0),
                .file = name_,
                .line = line_,
                .source = kept(std::string(cell(source)))};
        if (all.size() > width_ && places_[source] != width_ - 1)
            fail("this row has more cells than the header has names");
        if (delimiter_ == ',' && cells::whole_number(cell(source)) && splits_a_number(all))
            fail("a comma in a number seems to have moved the cells after it; leave it out");
        if (row.from > row.up_to) fail("from is larger than up_to");
        for (const char letter : required(precision, cells::precisions(cell(precision)),
                                          "some of s, d, c and z, or none")) {
            row.precision = letter;
            add(row);
        }
    }

    void add(const Row& row) {
        std::vector<Row>& rows = file_.rows_;
        const Key key{row.device, row.routine, row.parameter, row.precision, row.up_to};
        const auto [found, is_new] = indices_.emplace(key, rows.size());
        if (is_new) return rows.push_back(row);
        const Row& first = rows[found->second];
        if (first.value != row.value || first.from != row.from)
            fail("this row contradicts line " + std::to_string(first.line));
    }

    std::string_view kept(std::string text) { return *file_.texts_.insert(std::move(text)).first; }

    using Key = std::tuple<std::string_view, std::string_view, std::string_view, char, int>;

    File& file_;
    std::string_view name_;
    int line_ = 1;
    char delimiter_ = 0;  ///< until there is a header
    std::size_t width_ = 0;
    std::array<std::size_t, column_names.size()> places_{};
    std::map<Key, std::size_t> indices_;
};

File File::parse(std::string bytes, std::string_view name) {
    File file;
    Parser parser(file, name);
    const std::optional<std::string> text = csv::text_of(std::move(bytes));
    if (!text || text->find('\0') != std::string::npos)
        parser.fail("this is not text; save it as CSV");
    parser.read(*text);
    return file;
}

std::string bytes_of_file(const std::string& path) {
    constexpr std::size_t most = std::size_t{16} << 20;
    const auto unreadable = [&] { return FileError(path + ": " + std::strerror(errno)); };
    const auto too_large = [&] {
        return FileError(path + ": a tuning file may have up to 16 MiB");
    };

    const auto close = [](FILE* file) { std::fclose(file); };
    const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
    struct stat status{};
    if (!file || fstat(fileno(file.get()), &status) != 0) throw unreadable();
    if (static_cast<std::size_t>(status.st_size) > most) throw too_large();

    // A pipe does not know its size.
    std::string bytes;
    std::array<char, 4096> piece{};
    while (std::feof(file.get()) == 0) {
        const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get());
        if (std::ferror(file.get()) != 0) throw unreadable();
        if (bytes.append(piece.data(), count).size() > most) throw too_large();
    }
    return bytes;
}

std::string place(std::string_view file, int line) {
    return std::string(file) + ":" + std::to_string(line);
}

std::string shown(std::string_view text) {
    constexpr std::size_t most = 60;
    if (text == "\t") return "tabs";
    std::string clean(text.substr(0, most));
    std::ranges::replace_if(clean, [](unsigned char letter) { return letter < ' '; }, '?');
    return "'" + clean + (text.size() > most ? "...'" : "'");
}

std::string precision_name(char precision) {
    return precision == no_precision ? "none" : std::string{precision};
}

}  // namespace tephra::tuning
