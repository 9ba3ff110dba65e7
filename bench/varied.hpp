// Batches of many sizes, for the benchmarks that take them.
#pragma once

#include <algorithm>
#include <numeric>

#include "bench/benchmark.hpp"
#include "test/support/dense.hpp"

namespace tephra::bench {

/// Members of many sizes, one after another in a single array.
template <class T>
struct Packed {
    std::vector<Index> starts;
    test::DeviceArray<T> entries;
    test::DeviceArray<T*> pointers;

    template <class Length>
    Packed(int count, Length length, magma_queue_t queue)
        : starts(starts_of(count, length)), entries(starts.back()), pointers(count) {
        std::vector<T*> addresses(count);
        for (int b = 0; b < count; ++b) addresses[b] = entries.data() + starts[b];
        pointers.upload(addresses, queue);
    }

private:
    template <class Length>
    static std::vector<Index> starts_of(int count, Length length) {
        std::vector<Index> starts(count + 1);
        for (int b = 0; b < count; ++b) starts[b + 1] = starts[b] + length(b);
        return starts;
    }
};

struct Dimensions {
    std::vector<int> m, n, ld;

    explicit Dimensions(Size size) {
        test::Random random(1);
        std::uniform_real_distribution<double> unit(0, 1);
        for (int b = 0; b < size.batch; ++b) {
            const double u = std::pow(unit(random), size.mix == Mix::skewed ? 6 : 1);
            const auto scaled = [&](int top) {
                return size.mix == Mix::equal ? top : 1 + static_cast<int>(top * u);
            };
            m.push_back(scaled(size.rows));
            n.push_back(scaled(size.cols));
            ld.push_back(size.ld > size.rows ? m.back() | 1 : m.back());
        }
    }

    /// Members from the largest to the smallest, or one if they are alike.
    [[nodiscard]] std::vector<int> sample() const {
        std::vector<int> members(m.size());
        std::iota(members.begin(), members.end(), 0);
        std::ranges::sort(members, {}, [&](int b) { return m[b]; });
        const bool alike = m[members.front()] == m[members.back()];
        std::vector<int> chosen(alike ? 1 : 9);
        for (std::size_t k = 0; k < chosen.size(); ++k)
            chosen[k] = members[(members.size() - 1) * (8 - k) / 8];
        return chosen;
    }
};

inline std::vector<Size> usual_mixes() {
    const auto mixed = [](Mix mix, int top, int batch) {
        return Size{.rows = top, .batch = batch, .mix = mix};
    };
    return {mixed(Mix::uniform, 32, 100'000), mixed(Mix::uniform, 128, 10'000),
            mixed(Mix::uniform, 512, 1'000), mixed(Mix::skewed, 512, 5'000)};
}

}  // namespace tephra::bench
