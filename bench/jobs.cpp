#include "bench/jobs.hpp"

#include <algorithm>

namespace tephra::bench {
namespace {

int full_batch(Size size, const Benchmark& benchmark) {
    const int cols = std::max({benchmark.banded ? size.ld : size.cols, size.nrhs, size.depth});
    const auto within = [&](int entries) { return entries / size.rows / cols; };
    if (!test::backend_is("cuda")) return std::max(within(1 << 21), 2);
    return std::clamp(within(benchmark.full_entries), benchmark.smallest_batch,
                      benchmark.largest_batch);
}

/// Sets what only some routines have: right-hand sides, a depth and a transpose.
void set_operands(Size& size, const Benchmark& benchmark, const Options& options) {
    if (benchmark.usual_nrhs != nullptr) size.nrhs = benchmark.usual_nrhs(size.rows);
    if (options.nrhs > 0) size.nrhs = options.nrhs;
    const bool updates = benchmark.usual_depth != nullptr;
    if (updates && options.depth > 0) size.depth = options.depth;
    if (updates && size.depth == 0) size.depth = benchmark.usual_depth(size.rows);
    if (options.transposed && (updates || benchmark.transposes)) size.transposed = true;
}

/// Batches up to a full one, which has 2^27 entries on a GPU. A solve has one right-hand side in
/// each, and more in those of 1, 16 and full.
std::vector<Size> grid_for(const Benchmark& benchmark, const Options& options) {
    const Index most_entries = test::backend_is("cuda") ? 1 << 27 : 1 << 21;
    std::vector<Size> orders = options.sizes;
    if (orders.empty()) orders = {{16}, {64}, {256}, {1024}, {4096}};
    std::vector<Size> cells;
    for (const Size order : orders) {
        const int n = order.rows;
        const auto full = static_cast<int>(std::max<Index>(most_entries / n / n, 1));
        std::set<int> batches{full};
        for (int batch = 1; batch <= 256 && batch < full; batch *= 4) batches.insert(batch);
        for (const int batch : batches) {
            const bool more_sides =
                benchmark.solves && (batch == 1 || batch == 16 || batch == full);
            for (const int nrhs : std::set{1, 4, 16, 64, 256, 1024, n}) {
                if (nrhs == 1 || (more_sides && nrhs <= n)) cells.push_back({n, n, batch, nrhs});
            }
        }
    }
    return cells;
}

/// Those of the sizes asked for that the routine takes, with each band asked for.
std::vector<Size> sizes_for(const Benchmark& benchmark, const Options& options) {
    std::vector<Size> sizes = options.sizes.empty() ? default_sizes(benchmark) : options.sizes;
    if (options.grid) sizes = grid_for(benchmark, options);
    const bool square = benchmark.square || (benchmark.solves && !benchmark.takes_rectangles) ||
                        benchmark.hermitian || benchmark.banded;
    std::erase_if(sizes, [&](Size size) {
        return size.rows > benchmark.largest_order || (square && size.rows != size.cols);
    });
    if (!benchmark.banded || options.bands.empty()) return sizes;
    if (options.sizes.empty()) sizes = {{1024}};
    std::vector<Size> with_bands;
    for (const Size size : sizes) {
        for (const test::Bandwidths band : options.bands) with_bands.emplace_back(size).band = band;
    }
    return with_bands;
}

}  // namespace

std::vector<const Benchmark*> chosen_benchmarks(const Options& options) {
    const auto passes = [](const std::set<std::string>& filter, const std::string& value) {
        return filter.empty() || filter.contains(value);
    };
    std::vector<const Benchmark*> chosen;
    for (const Benchmark& benchmark : registry()) {
        if (benchmark.needs_gpu && !test::backend_is("cuda")) continue;
        if (passes(options.routines, benchmark.routine) &&
            passes(options.precisions, {benchmark.precision}))
            chosen.push_back(&benchmark);
    }
    std::ranges::sort(chosen, {}, [](const Benchmark* benchmark) {
        return std::pair(benchmark->routine, std::string_view("sdcz").find(benchmark->precision));
    });
    return chosen;
}

std::vector<Size> default_sizes(const Benchmark& benchmark) {
    std::vector<Size> sizes = benchmark.sizes;
    if (!test::backend_is("cuda")) std::erase_if(sizes, [](Size size) { return size.rows > 4096; });
    return sizes;
}

Size adjusted(Size size, const Benchmark& benchmark, const Options& options) {
    const Members members = benchmark.members;
    if (members != Members::one &&
        Index{size.rows} * size.cols > Index{largest_in_a_batch} * largest_in_a_batch)
        throw std::invalid_argument("in a batch, --size goes up to the entries of order " +
                                    std::to_string(largest_in_a_batch));
    set_operands(size, benchmark, options);
    if (benchmark.banded) size.ld = size.band.height();
    if (Index{size.ld | 1} * size.cols > INT_MAX && benchmark.banded)
        throw std::invalid_argument("a band matrix may have up to 2^31 entries");
    if (options.batch > 0) size.batch = options.batch;
    if (members == Members::one) size.batch = 1;
    if (size.batch == 0) size.batch = full_batch(size, benchmark);
    if (members == Members::varied) size.mix = options.mix.value_or(size.mix);
    if (options.odd_ld) size.ld |= 1;
    if (options.upper) size.uplo = MagmaUpper;
    size.strided = options.strided && benchmark.has_strided_form;
    size.row_major = options.row_major && benchmark.takes_layouts;
    return size;
}

std::string describe(const Job& job) {
    const Size size = job.size;
    std::string text(size.mix != Mix::equal ? mix_names[static_cast<int>(size.mix)] : "");
    const bool banded = job.benchmark->banded;
    text += std::to_string(size.rows);
    if (banded) text += '/' + std::to_string(size.band.kl) + '/' + std::to_string(size.band.ku);
    text += 'x';
    if (size.cols != size.rows) text += std::to_string(size.cols) + "x";
    text += std::to_string(size.batch);
    if (job.benchmark->solves && size.nrhs != 1) text += " nrhs=" + std::to_string(size.nrhs);
    if (size.depth > 0) text += " k=" + std::to_string(size.depth) + (size.transposed ? "C" : "N");
    if (size.ld != (banded ? size.band.height() : size.rows))
        text += " ld=" + std::to_string(size.ld);
    if (job.benchmark->hermitian && size.uplo == MagmaUpper) text += " upper";
    if (job.benchmark->transposes && size.transposed) text += " transposed";
    if (size.strided) text += " strided";
    if (size.row_major) text += " row-major";
    return text;
}

std::vector<Job> plan(const Options& options) {
    std::vector<Job> jobs;
    for (const Benchmark* benchmark : chosen_benchmarks(options)) {
        for (const Size size : sizes_for(*benchmark, options))
            jobs.push_back({benchmark, adjusted(size, *benchmark, options)});
    }
    if (jobs.empty())
        throw std::invalid_argument(
            "nothing to time: only dense LU, QR, the SVD, gemm and gemv take rectangles, "
            "small_reduce stops at order 32, "
            "mixed solvers have only some precisions, in_kernel rows need a GPU, and a CPU by "
            "default takes no order "
            "above 4096");
    return jobs;
}

}  // namespace tephra::bench
