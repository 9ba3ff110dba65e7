// An update of a small C by very many columns, which is all reading. The blocks take slices of X in
// turn, through a ring in shared memory, and each warp sums some columns of each slice.
//
// The tensor cores see a real matrix Y. A complex row of X is two rows of Y, and where X has only a
// few rows, several groups of its columns stand one below another. Single precision is widened.

#include "runtime/device/transfer.hpp"
#include "templates/device/gemm/gram.hpp"

namespace tephra::z::herk::kernels {
namespace {

using device::ib;

constexpr int skinny_warps = 4;
constexpr int skinny_threads = skinny_warps * device::warp_size;
constexpr int ring_slices = 3;
constexpr int reals_each = is_complex<Scalar> ? 2 : 1;

/// How a slice lies in shared memory: the same way round as in X, and padded against bank
/// conflicts.
struct Slicing {
    int groups;  ///< that stand one below another in Y
    int width;
    int row_step;
    int column_step;
    int entries;

    /// As wide as `bytes` allow, or wide enough to give each warp an inner block of Y.
    Slicing(const Update& update, std::size_t bytes)
        : groups(greater(device::band_rows / (update.n * reals_each), 1)) {
        constexpr int sector = 32 / sizeof(Scalar);
        const int n = update.n;
        const bool by_rows = update.X.transposed;
        const int height = by_rows || groups > 1 ? n : round_up(n - sector, 2 * sector) + sector;
        const int least = skinny_warps * ib * groups;
        width = greater(static_cast<int>(bytes / sizeof(Scalar)) / (height * least), 1) * least;
        row_step = by_rows ? width + ib / 2 : 1;
        column_step = by_rows ? 1 : height;
        entries = by_rows ? n * row_step : width * height;
    }

    [[nodiscard]] TEPHRA_DEVICE int place(int i, int j) const {
        return i * row_step + j * column_step;
    }
};

/// A thread's part in the loading of slices. Neighbouring threads get neighbours in X's memory.
class SliceLoader {
public:
    TEPHRA_DEVICE SliceLoader(const Update& update, const Slicing& slicing)
        : update_(update), slicing_(slicing) {
        const Strided<Scalar> X = update.X.strided();
        const bool by_rows = update.X.transposed;
        const int down = by_rows ? skinny_warps : update.n;
        const int across = skinny_threads / down;
        const int i = by_rows ? device::thread() / across : device::thread() % down;
        const int j = by_rows ? device::thread() % across : device::thread() / down;
        smem_ = slicing.place(i, j);
        gmem_ = X.distance(i, j);
        inner_ = {(slicing.width - j + across - 1) / across, slicing.place(0, across),
                  X.distance(0, across)};
        outer_ = {j < across ? (update.n - i + down - 1) / down : 0, slicing.place(down, 0),
                  X.distance(down, 0)};
        if (outer_.count > inner_.count) device::swap(inner_, outer_);
    }

    /// Starts to copy X's columns from `first` on. Those beyond the last become zero.
    TEPHRA_DEVICE void start_load(Scalar* slice, int first) const {
        const Strided<Scalar> X = update_.X.strided().from(0, first);
        if (const int left = update_.k - first; left < slicing_.width) {
            return device::for_each_entry(update_.n, slicing_.width, [&](int i, int j) {
                device::cp_async_or_zero(slice[slicing_.place(i, j)], X.from(i, j).data, j < left);
            });
        }
        Scalar* smem = slice + smem_;
        const Scalar* gmem = X.data + gmem_;
        TEPHRA_NO_UNROLL
        for (int run = 0; run < outer_.count; ++run, smem += outer_.smem, gmem += outer_.gmem)
            inner_.start_copies(smem, gmem);
    }

private:
    /// Entries that are evenly spaced in the slice and in X.
    struct Series {
        int count;
        int smem;
        Index gmem;

        TEPHRA_DEVICE void start_copies(Scalar* target, const Scalar* source) const {
            const auto next = [&] {
                device::cp_async(*target, *source);
                target += smem;
                source += gmem;
            };
            constexpr int at_once = 4;
            int left = count;
            TEPHRA_NO_UNROLL
            for (; left >= at_once; left -= at_once) {
                TEPHRA_UNROLL
                for (int entry = 0; entry < at_once; ++entry) next();
            }
            TEPHRA_NO_UNROLL
            for (; left > 0; --left) next();
        }
    };

    const Update& update_;
    const Slicing& slicing_;
    int smem_;
    Index gmem_;
    Series inner_;  ///< the longer
    Series outer_;
};

/// A warp's sum. Y fills the last of its rows; the others repeat one of Y's, and are never used.
template <int Bands>
class SkinnySum {
    using Gram = device::Gram<Bands>;

public:
    using Total = double[Gram::rows][Gram::rows];

    TEPHRA_DEVICE SkinnySum(int n, const Slicing& slicing)
        : slicing_(slicing), height_(n * reals_each), first_row_(Gram::rows - height_ * groups()) {
        TEPHRA_UNROLL
        for (int o = 0; o < Gram::inner_blocks; ++o) {
            const int row = greater(Gram::row(o) - first_row_, 0);
            const int group = Bands == 1 ? row / height_ : 0;
            const int real_row = row - group * height_;
            const int entry = slicing.place(real_row / reals_each, group * ib + Gram::column(0));
            offsets_[o] = (entry * reals_each + real_row % reals_each) * sizeof(Real);
        }
    }

    TEPHRA_DEVICE void add(const Scalar* slice) {
        if (first_row_ < ib) return add_from<0>(slice);
        add_from<1>(slice);
    }

    /// The block adds up its warps' sums, in their order. Starts and ends with a barrier.
    TEPHRA_DEVICE void gather(Total& total) const {
        TEPHRA_NO_UNROLL
        for (int turn = 0; turn < skinny_warps; ++turn) {
            device::sync_block();
            if (turn != warp_) continue;
            gram_.for_each([&](double entry, int i, int j) {
                total[j][i] = turn == 0 ? entry : total[j][i] + entry;
            });
        }
        device::sync_block();
    }

    /// Entry (i, j) of X X^H, for i >= j.
    [[nodiscard]] TEPHRA_DEVICE Scalar product(const Total& total, int i, int j) const {
        double re = 0;
        double im = 0;
        for (int corner = first_row_; corner < Gram::rows; corner += height_) {
            const int row = corner + i * reals_each;
            const int column = corner + j * reals_each;
            re += total[column][row];
            if constexpr (is_complex<Scalar>) {
                re += total[column + 1][row + 1];
                im += total[column][row + 1] - total[column + 1][row];
            }
        }
        return make_scalar<Scalar>(static_cast<Real>(re), static_cast<Real>(im));
    }

private:
    [[nodiscard]] TEPHRA_DEVICE int groups() const { return Bands == 1 ? slicing_.groups : 1; }

    /// For a Y that has no rows before inner block First.
    template <int First>
    TEPHRA_DEVICE void add_from(const Scalar* slice) {
        const int each = ib * groups();
        TEPHRA_NO_UNROLL
        for (int first = warp_ * each; first < slicing_.width; first += skinny_warps * each) {
            typename Gram::Columns y{};
            TEPHRA_UNROLL
            for (int half = 0; half < 2; ++half) {
                const auto* const bytes =
                    reinterpret_cast<const char*>(slice + slicing_.place(0, first + half * ib / 2));
                TEPHRA_UNROLL
                for (int o = First; o < Gram::inner_blocks; ++o)
                    y[o][half] = *reinterpret_cast<const Real*>(bytes + offsets_[o]);
            }
            gram_.template add<First>(y);
        }
    }

    const Slicing& slicing_;
    int height_;  ///< of one group in Y
    int first_row_;
    int warp_ = device::warp();
    int offsets_[Gram::inner_blocks];  ///< of this lane's rows in a slice, in bytes
    Gram gram_;
};

template <int Bands>
TEPHRA_KERNEL(skinny_threads,
              device::blocks_that_fit(skinny_threads, device::Gram<Bands>::registers + 44))
skinny_kernel(Update update, Slicing slicing, SplitKWorkspace shares) {
    Scalar* const ring = &device::shared<Scalar>();
    const auto slice = [&](unsigned turn) {
        const unsigned start = turn % ring_slices * slicing.entries;
        return ring + start;
    };
    const SliceLoader loader(update, slicing);
    SkinnySum<Bands> sum(update.n, slicing);

    const Index stride = device::block_count() * slicing.width;
    const Index first = device::block() * slicing.width;
    const auto turns = static_cast<int>(ceil_div(update.k - first, stride));
    TEPHRA_NO_UNROLL
    for (int arriving = 0; arriving < turns + ring_slices - 1; ++arriving) {
        const int arrived = arriving - (ring_slices - 1);
        if (arrived >= 0) {
            device::cp_async_wait<ring_slices - 2>();
            device::sync_block();
        }
        if (arriving < turns)
            loader.start_load(slice(arriving), static_cast<int>(first + arriving * stride));
        device::cp_async_commit();
        if (arrived >= 0) sum.add(slice(arrived));
    }

    auto& total = device::shared<typename SkinnySum<Bands>::Total>();
    sum.gather(total);
    device::for_each_entry(update.n, update.n, [&](int i, int j) {
        if (i < j) return;
        const Scalar product = sum.product(total, i, j);
        if (shares.count > 1) {
            shares.at(device::block(), i, j, update.n) = product;
        } else {
            update.finish(product, i, j);
        }
    });
}

template <int Bands>
void launch_skinny(const Update& update, int blocks_each, const Queue& queue) {
    // Copies on their way take room in the L1 cache, so the rings leave it half the memory.
    const Slicing slicing(update, device::shared_budget(queue, 2 * blocks_each) / ring_slices);
    const std::size_t ring_bytes = sizeof(Scalar) * ring_slices * slicing.entries;
    device::Launch launch{
        .blocks = Index{blocks_each} * device::multiprocessors(queue),
        .threads = skinny_threads,
        .shared_bytes = greater<std::size_t>(ring_bytes, sizeof(typename SkinnySum<Bands>::Total))};

    // A block that has fewer slices than this saves less time than adding up the shares takes.
    constexpr int least_slices = 4;
    const Index most =
        lesser<Index>(launch.blocks, device::resident_blocks<skinny_kernel<Bands>>(queue, launch));
    launch.blocks = lesser<Index>(greater(update.k / (least_slices * slicing.width), 1), most);
    with_split_k(update, launch.blocks, queue, [&](const SplitKWorkspace& shares) {
        device::launch<skinny_kernel<Bands>>(queue, launch, update, slicing, shares);
    });
}

}  // namespace

void update_skinny(const Update& update, int blocks_each, const Queue& queue) {
    //% if complex
    using BandCounts = Sizes<1, 2, 3, 4>;
    //% else
    using BandCounts = Sizes<1, 2>;
    //% endif
    static_assert(BandCounts::values.back() * device::band_rows == largest_skinny * reals_each);
    const auto bands = static_cast<int>(ceil_div(Index{update.n} * reals_each, device::band_rows));
    dispatch(bands, BandCounts{},
             [&]<class Bands>(Bands) { launch_skinny<Bands::value>(update, blocks_each, queue); });
}

}  // namespace tephra::z::herk::kernels
