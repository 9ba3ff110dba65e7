#include "runtime/tuning/file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>
#include <tuple>

#include "runtime/tuning/cells.hpp"
#include "runtime/tuning/csv.hpp"

namespace tephra::tuning {
namespace {

/// Those before `from` must be there.
enum Column { device, routine, parameter, precision, up_to, value, from, source };
constexpr std::array<std::string_view, 8> column_names{
    "device", "routine", "parameter", "precision", "up_to", "value", "from", "source"};
constexpr std::string_view delimiters = ",;\t|";
constexpr const char* header_wanted =
    "a row that names the columns device, routine, parameter, precision, up_to and value";

constexpr std::array<char, 5> all_precisions{'s', 'd', 'c', 'z', no_precision};

unsigned bit_of(char precision) {
    return 1U << (std::ranges::find(all_precisions, precision) - all_precisions.begin());
}

/// The first words of a line, whatever stands between them.
class Words {
public:
    explicit Words(std::string_view line) {
        const auto* at = std::ranges::find_if_not(line, is_gap);
        while (at != line.end() && count_ < words_.size()) {
            const auto* const end = std::find_if(at, line.end(), is_gap);
            words_[count_++] = {at, end};
            at = std::find_if_not(end, line.end(), is_gap);
        }
    }

    [[nodiscard]] std::size_t size() const { return count_; }
    std::string operator[](std::size_t index) const { return cells::name(words_[index]); }

private:
    static bool is_gap(char letter) {
        return std::string_view(",;\t| :=#\"\n\xEF\xBB\xBF").find(letter) != std::string_view::npos;
    }

    std::array<std::string_view, 16> words_;
    std::size_t count_ = 0;
};

/// A column of a header that is none of ours, but whose name is close to one of theirs.
struct Lookalike {
    std::size_t place;
    std::string name;
};

constexpr std::size_t nowhere = SIZE_MAX;

struct Header {
    char delimiter = 0;  ///< until there is one
    std::size_t width = 0;
    std::array<std::size_t, column_names.size()> places{};
    std::array<int, column_names.size()> counts{};
    std::array<std::vector<Lookalike>, column_names.size()> lookalikes;
};

/// The line as a header, whether or not it is one.
Header header_of(std::string_view line, char delimiter) {
    Header header;
    header.delimiter = delimiter;
    header.places.fill(nowhere);
    csv::Record record(line, delimiter);
    for (std::size_t place = 0; const auto cell = record.next_cell(); ++place) {
        if (!cell->empty()) header.width = place + 1;
        if (cell->size() < column_names[from].size()) continue;
        const std::size_t column =
            std::ranges::find(column_names, cells::name(*cell)) - column_names.begin();
        if (column == column_names.size()) continue;
        header.places[column] = place;
        ++header.counts[column];
    }
    return header;
}

void find_lookalikes(Header& header, std::string_view line) {
    constexpr std::size_t most = 8;
    for (std::size_t column = 0; column < source; ++column) {
        if (header.counts[column] > 0) continue;
        std::vector<Lookalike>& found = header.lookalikes[column];
        csv::Record record(line, header.delimiter);
        for (std::size_t place = 0; const auto cell = record.next_cell(); ++place) {
            if (found.size() < most && cells::resembles(cells::name(*cell), column_names[column]))
                found.push_back({place, shown(*cell)});
        }
        if (column < from) return;  // the header is refused for this one
    }
}

/// What matters of a record below a header.
struct Cells {
    std::array<std::string, column_names.size()> of;
    std::size_t width = 0;  ///< up to the last that is not empty
    std::size_t filled = 0;
    bool splits_a_number = false;  ///< two neighbours could be the halves of one, such as 8,192
    bool source_is_quoted = false;
    const Lookalike* misspelt_from = nullptr;  ///< one that holds a size
};

/// Also one such as 2,000, which `from` itself would refuse.
bool is_a_size(std::string_view cell) {
    if (cell.ends_with(",000") || cell.ends_with(".000")) cell.remove_suffix(4);
    return cells::whole_number(cell).value_or(0) > 0;
}

Cells cells_of(csv::Record& record, const Header& header) {
    Cells row;
    std::string left;
    for (std::size_t place = 0; auto cell = record.next_cell(); ++place) {
        if (!cell->empty()) {
            row.width = place + 1;
            ++row.filled;
        }
        if (cell->size() == 3 && !left.empty() && cells::whole_number(left + " " + *cell))
            row.splits_a_number = true;
        left.assign(*cell, 0, cells::longest);
        for (const Lookalike& column : header.lookalikes[from]) {
            if (column.place == place && is_a_size(*cell)) row.misspelt_from = &column;
        }
        if (place == header.places[source]) row.source_is_quoted = record.was_quoted();
        const std::size_t column = std::ranges::find(header.places, place) - header.places.begin();
        if (column < row.of.size()) row.of[column] = std::move(*cell);
    }
    return row;
}

}  // namespace

/// It writes the words of each row over the text that it has read, which is always longer.
class File::Parser {
public:
    explicit Parser(File& file) : file_(file) {}

    void read() {
        bool has_words = false;
        for (std::string_view text = file_.words_; !text.empty(); line_ += lines_taken_) {
            const std::string_view line = text.substr(0, text.find('\n'));
            std::size_t length = std::min(line.size() + 1, text.size());
            lines_taken_ = 1;
            const Words words(line);
            if (words.size() > 0 && !take_format(words) && !is_comment(line) &&
                !take_header(line, words)) {
                has_words = true;
                length = header_.delimiter != 0 ? take_record(text) : length;
                if (header_.delimiter == 0) pass_title(words);
            }
            text.remove_prefix(length);
        }
        line_ = 1;
        if (has_words && header_.delimiter == 0)
            fail(std::string("the file lacks ") + header_wanted);
        file_.words_.resize(written_);
        file_.words_.shrink_to_fit();
    }

    [[noreturn]] void fail(const std::string& cause) const {
        throw FileError(place(file_.name_, line_) + ": " + cause);
    }

private:
    static bool is_comment(std::string_view line) {
        const std::size_t first = line.find_first_not_of(" \t\"\xEF\xBB\xBF");
        return first != std::string_view::npos && line[first] == '#';
    }

    [[nodiscard]] bool take_format(const Words& words) const {
        if (words.size() < 2 || words[0] != "format") return false;
        const auto version = cells::whole_number(words[1]);
        if (version && (*version < 1 || *version > file_format)) {
            fail("the format is " + words[1] + ", and the newest that this release reads is " +
                 std::to_string(file_format));
        }
        return version.has_value();
    }

    /// Files that were joined end to end have several.
    bool take_header(std::string_view line, const Words& words) {
        constexpr int least_names = 3;
        if (words.size() < least_names) return false;
        for (const char delimiter : delimiters) {
            if (line.find(delimiter) == std::string_view::npos) continue;
            Header header = header_of(line, delimiter);
            if (std::ranges::count_if(header.counts, std::identity()) < least_names) continue;
            find_lookalikes(header, line);
            check_columns(header);
            header_ = std::move(header);
            return true;
        }
        return false;
    }

    void check_columns(const Header& header) const {
        for (std::size_t column = 0; column < column_names.size(); ++column) {
            const std::string name(column_names[column]);
            const std::vector<Lookalike>& others = header.lookalikes[column];
            if (header.counts[column] > 1) fail("two columns are named " + name);
            if (header.counts[column] == 0 && column < from)
                fail("no column is named " + name +
                     (others.empty() ? "" : ", though one is " + others[0].name));
        }
    }

    /// Whatever may be meant as a setting is never passed over in silence.
    static bool looks_like_a_row(const Words& words) {
        if (words.size() < 3) return false;
        bool has_device = false;
        bool has_precision = false;
        bool has_size = false;
        for (std::size_t index = 0; index < words.size(); ++index) {
            const std::string word = words[index];
            has_device = has_device || cells::device(word);
            has_precision = has_precision || cells::precisions(word);
            has_size = has_size || word == "any" || cells::whole_number(word);
        }
        return has_device && has_precision && has_size;
    }

    static bool swallows_a_row(std::string_view record) {
        for (auto end = record.find('\n'); end < record.size(); end = record.find('\n')) {
            record.remove_prefix(end + 1);
            if (looks_like_a_row(Words(record.substr(0, record.find('\n'))))) return true;
        }
        return false;
    }

    void pass_title(const Words& words) const {
        if (looks_like_a_row(words)) fail(std::string("this row must come after ") + header_wanted);
    }

    /// Returns its length.
    std::size_t take_record(std::string_view text) {
        csv::Record record(text, header_.delimiter);
        const Cells row = cells_of(record, header_);
        const std::string_view whole = record.text();
        lines_taken_ = static_cast<int>(std::ranges::count(whole, '\n'));
        if (!record.is_closed() || swallows_a_row(whole)) fail("a quote is not closed");
        if (row.filled > 1) {
            take_row(row);
        } else if (looks_like_a_row(Words(whole))) {
            fail("its cells are not set apart as the header's are, by " +
                 shown({&header_.delimiter, 1}));
        }
        return whole.size();
    }

    void take_row(const Cells& row) {
        const auto required = [&]<class T>(Column column, std::optional<T> read, const char* what) {
            const std::string name(column_names[column]);
            if (row.of[column].empty()) fail("this row has no " + name);
            if (!read) fail(name + " must be " + what + ", not " + shown(row.of[column]));
            return std::move(*read);
        };
        const auto word = [&](Column column) {
            const auto number = cells::whole_number(row.of[column]);
            const auto text = number ? std::to_string(*number) : cells::name(row.of[column]);
            return required(column, std::optional(text), "");
        };
        const auto size = [&](Column column, int any) {
            if (cells::name(row.of[column]) == "any") return any;
            return required(column, cells::whole_number(row.of[column]),
                            "'any' or a size in plain digits");
        };

        Line line{};
        line.start = static_cast<std::uint32_t>(written_);
        line.number = line_;
        write(required(device, cells::device(row.of[device]),
                       "generic, cpu or an architecture such as sm_90"));
        write(word(routine));
        write(word(parameter));
        line.key_length = static_cast<std::uint16_t>(written_ - line.start);
        line.up_to = size(up_to, any_size);
        write(word(value));
        line.from = row.of[from].empty() ? 0 : size(from, 0);
        check_layout(row);
        if (line.from > line.up_to) fail("from is larger than up_to");
        for (const char letter : required(precision, cells::precisions(row.of[precision]),
                                          "some of s, d, c and z, or none"))
            line.precisions |= bit_of(letter);
        write(row.of[source]);
        file_.lines_.push_back(line);
    }

    void check_layout(const Cells& row) const {
        if (row.width > header_.width && header_.places[source] != header_.width - 1)
            fail("this row has more cells than the header has names");
        if (header_.delimiter == ',' && row.splits_a_number && !row.source_is_quoted &&
            cells::whole_number(row.of[source]))
            fail("a comma in a number seems to have moved the cells after it; leave it out");
        if (row.misspelt_from != nullptr) {
            fail("the column " + row.misspelt_from->name +
                 " holds a size, and none is named from; name it from, or something unlike that");
        }
    }

    void write(std::string_view word) {
        written_ += word.copy(&file_.words_[written_], word.size());
        file_.words_[written_++] = '\0';
    }

    File& file_;
    int line_ = 1;
    int lines_taken_ = 0;
    std::size_t written_ = 0;
    Header header_;
};

File File::parse(std::string bytes, std::string_view name) {
    File file;
    file.name_ = name;
    Parser parser(file);
    std::optional<std::string> text = csv::text_of(std::move(bytes));
    if (!text || text->find('\0') != std::string::npos)
        parser.fail("this is not text; save it as CSV");
    file.words_ = std::move(*text);
    parser.read();
    file.sort_lines();
    file.drop_repeats();
    return file;
}

std::string_view File::key_of(const Line& line) const {
    return {&words_[line.start], line.key_length};
}

Row File::row_of(const Line& line, char precision) const {
    const char* next = &words_[line.start];
    const auto word = [&] {
        const std::string_view found = next;
        next += found.size() + 1;
        return found;
    };
    return {word(), word(),    word(), precision,   line.up_to,
            word(), line.from, name(), line.number, word()};
}

void File::sort_lines() {
    sorted_.resize(lines_.size());
    std::iota(sorted_.begin(), sorted_.end(), 0);
    std::ranges::sort(sorted_, {}, [&](std::uint32_t index) {
        const Line& line = lines_[index];
        return std::tuple(key_of(line), -line.up_to, index);
    });
}

void File::drop_repeats() {
    std::array<const Line*, all_precisions.size()> latest{};
    std::pair contradiction{INT_MAX, 0};  // the earliest, and the line that it contradicts
    for (const std::uint32_t index : sorted_) {
        Line& line = lines_[index];
        for (std::size_t i = 0; i < latest.size(); ++i) {
            const char precision = all_precisions[i];
            if ((line.precisions & bit_of(precision)) == 0) continue;
            const Line* const first = latest[i];
            if (first == nullptr || first->up_to != line.up_to || key_of(*first) != key_of(line)) {
                latest[i] = &line;
            } else if (first->from == line.from &&
                       row_of(*first, precision).value == row_of(line, precision).value) {
                line.precisions ^= bit_of(precision);
            } else {
                contradiction = std::min(contradiction, {line.number, first->number});
            }
        }
    }
    if (const auto [line, first] = contradiction; first != 0)
        throw FileError(place(name_, line) + ": this row contradicts line " +
                        std::to_string(first));
}

void File::for_each_row(const Visit& visit) const {
    for (const Line& line : lines_) {
        for (const char precision : all_precisions) {
            if ((line.precisions & bit_of(precision)) != 0) visit(row_of(line, precision));
        }
    }
}

std::vector<Row> File::rows() const {
    std::vector<Row> all;
    for_each_row([&](const Row& row) { all.push_back(row); });
    return all;
}

void File::for_each_setting(const Declaration& parameter, std::string_view device,
                            const Visit& visit) const {
    std::string key;
    for (const std::string_view word : {device, parameter.routine, parameter.name})
        key.append(word) += '\0';
    const auto key_at = [&](std::uint32_t index) { return key_of(lines_[index]); };
    for (const std::uint32_t index :
         std::ranges::equal_range(sorted_, std::string_view(key), {}, key_at)) {
        const Line& line = lines_[index];
        if ((line.precisions & bit_of(parameter.precision)) == 0) continue;
        const Row row = row_of(line, parameter.precision);
        if (rule_for(parameter, row.value)) visit(row);
    }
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
    bytes.reserve(status.st_size);
    std::array<char, 4096> piece{};
    while (std::feof(file.get()) == 0) {
        const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get());
        if (std::ferror(file.get()) != 0) throw unreadable();
        if (bytes.size() + count > most) throw too_large();
        bytes.append(piece.data(), count);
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
