// The sizes that the rows of QR share. It follows common/batch_problem.hpp.

namespace tephra::z::timed {
namespace {

/// Those of regression problems.
constexpr std::array<Size, 5> tall_sizes{{{16, 4}, {64, 16}, {256, 32}, {1024, 64}, {512, 128}}};

template <class Rows>
Benchmark qr_rows(const char* routine, const std::vector<tuning::Parameter*>& parameters) {
    Benchmark rows = rows_of<Rows>(routine, 0, parameters);
    rows.sizes = {{4}, {8}, {16}, {32}, {64}, {128}, {256}};
    std::ranges::copy(tall_sizes, std::back_inserter(rows.sizes));
    return rows;
}

}  // namespace
}  // namespace tephra::z::timed
