// Right-looking LU of a wide band. One block takes each matrix. It factors a panel in shared memory
// as a dense one, with zeros outside the band, and then passes the columns on its right through a
// slab there. The window itself stays in the L2 cache, so shared memory need not hold all of it.

#include "templates/device/lu/slab_lu.hpp"

namespace tephra::z::gbtrf::kernels {
namespace {

using device::ib;

constexpr int rows_per_lane = 2;
constexpr int most_panel_threads = device::threads_that_fit(128);

struct PanelSizes {
    int height;
    int panel;  ///< its columns
    int slab;
};

struct PanelStorage {
    TEPHRA_HOST_DEVICE PanelStorage(SharedArena& arena, PanelSizes sizes)
        : swaps(arena, sizes.panel),
          chosen(arena.array<int>(sizes.panel)),
          panel(arena.slab<Scalar>(sizes.height, sizes.panel)),
          slab(arena.slab<Scalar>(sizes.height, sizes.slab)) {}

    device::SlabPivots<Scalar> swaps;
    int* chosen;  ///< the pivots' rows, from 1 at the panel's top
    SharedTile<Scalar> panel;
    SharedTile<Scalar> slab;
};

/// The steps of one panel. Rows and columns count from its first entry.
class PanelSteps {
public:
    /// Starts to load the panel, and the first slab.
    TEPHRA_DEVICE PanelSteps(const GbtrfArgs& task, Matrix<Scalar> A, int k, PanelSizes sizes,
                             const PanelStorage& shared)
        : task_(task),
          shared_(shared),
          A_(A.from(k, k)),
          height_(lesser(sizes.height, task.band.m - k)),
          cols_(lesser(sizes.panel, task.band.n - k)),
          slab_cols_(sizes.slab) {
        start_load_ragged(shared.panel, 0, cols_);
        device::cp_async_commit();
        start_load_slab(cols_, lesser(slab_cols_, task.band.columns_after(k + cols_ - 1)));
        device::cp_async_commit();
    }

    [[nodiscard]] TEPHRA_DEVICE int count() const { return lesser(height_, cols_); }

    /// In the first warp: the first step, from 1, whose pivot is zero; or 0.
    [[nodiscard]] TEPHRA_DEVICE int factor() const {
        device::cp_async_wait<1>();
        device::sync_block();
        device::PivotLog<Scalar> log(shared_.chosen, 0, 0);
        if (task_.pivoting) {
            device::factor_slab<device::Panels<rows_per_lane, true>>(
                shared_.panel, height_, 0, cols_, false, shared_.swaps, log);
        } else {
            device::factor_slab<device::UnpivotedPanels>(shared_.panel, height_, 0, cols_, false,
                                                         shared_.swaps, log);
        }
        return log.info();
    }

    /// A band keeps each column of L as it was at its own step. So a thread follows its row back
    /// through the swaps, which the dense LU made in all the columns.
    TEPHRA_DEVICE void store_panel() const {
        for (int row = device::thread(); row < height_; row += device::thread_count()) {
            int i = row;
            TEPHRA_UNROLL_BY(4)
            for (int j = cols_ - 1; j >= 0; --j) {
                if (in_band(i, j)) A_(i, j) = shared_.panel(row, j);
                if (j < height_) i = after_swap(i, j, shared_.chosen[j] - 1);
            }
        }
    }

    /// Applies the panel to the columns on its right, up to `end`.
    TEPHRA_DEVICE void update(int end) const {
        for (int first = cols_; first < end; first += slab_cols_) {
            const int cols = lesser(slab_cols_, end - first);
            if (first > cols_) start_load_slab(first, cols);
            device::await_loads();
            solve_top_rows(cols);
            device::sync_block();
            update_other_rows(cols);
            device::sync_block();
            store_slab(first, cols);
            device::sync_block();
        }
        device::cp_async_wait_all();  // of a first slab that was not needed
    }

private:
    [[nodiscard]] TEPHRA_DEVICE bool in_band(int i, int j) const {
        return i - j <= task_.band.below && j - i <= task_.reach();
    }

    /// How many of a slab's columns are in the band from top to bottom. They come first.
    [[nodiscard]] TEPHRA_DEVICE int whole_columns(int first, int cols) const {
        return lesser(greater(task_.reach() + 1 - first, 0), cols);
    }

    TEPHRA_DEVICE void start_load_ragged(SharedTile<Scalar> target, int first, int cols) const {
        device::for_each_entry(height_, cols, [&](int i, int j) {
            device::cp_async_or_zero(target(i, j), A_.from(i, first + j).data,
                                     in_band(i, first + j));
        });
    }

    TEPHRA_DEVICE void start_load_slab(int first, int cols) const {
        const int whole = whole_columns(first, cols);
        device::start_load(shared_.slab, A_.from(0, first), height_, whole);
        start_load_ragged(shared_.slab.from(0, whole), first + whole, cols - whole);
    }

    TEPHRA_DEVICE void store_slab(int first, int cols) const {
        const int whole = whole_columns(first, cols);
        device::store(A_.from(0, first), shared_.slab, height_, whole);
        device::for_each_entry(height_, cols - whole, [&](int i, int c) {
            const int j = whole + c;
            if (in_band(i, first + j)) A_(i, first + j) = shared_.slab(i, j);
        });
    }

    TEPHRA_DEVICE void solve_top_rows(int cols) const {
        for (int j = device::thread(); j < cols; j += device::thread_count()) {
            const SharedTile<Scalar> column = shared_.slab.from(0, j);
            if (task_.pivoting) shared_.swaps.swap(column, 0, count());
            device::solve_column(shared_.panel, true, column, count());
        }
    }

    /// A warp takes a strip of rows. Where there are more warps than strips, they share the
    /// columns.
    TEPHRA_DEVICE void update_other_rows(int cols) const {
        const int strips = (height_ - count() + device::tile_rows - 1) / device::tile_rows;
        const int parts = greater(device::warp_count() / greater(strips, 1), 1);
        const int each = round_up((cols + parts - 1) / parts, ib);
        for (int item = device::warp(); item < strips * parts; item += device::warp_count()) {
            const int i = cols_ + item / parts * device::tile_rows;
            const int j = item % parts * each;
            if (j >= cols) continue;
            device::Strip<Scalar, false> strip;
            strip.load(shared_.panel.from(i, 0), height_ - i, cols_);
            strip.subtract_from(shared_.slab.from(i, j), shared_.slab.from(0, j), height_ - i,
                                cols_, lesser(each, cols - j));
        }
    }

    const GbtrfArgs& task_;
    const PanelStorage& shared_;
    Matrix<Scalar> A_;
    int height_;
    int cols_;
    int slab_cols_;
};

TEPHRA_KERNEL(most_panel_threads, 1)
panels_kernel(GbtrfArgs task, PanelSizes sizes) {
    const Band& band = task.band;
    const Matrix<Scalar> A = band.matrix(in_global_memory(task.A[device::block()]));
    int* const pivots = task.pivots[device::block()];
    auto arena = SharedArena::of_block();
    const PanelStorage shared(arena, sizes);
    const int thread = device::thread();
    if (thread < sizes.panel) shared.chosen[thread] = thread + 1;  // without pivoting, for good

    int first_zero = 0;
    int reached = 0;  ///< the columns that any pivot's row has had entries in
    clear_fill(band, A, 0, band.reach);
    for (int k = 0; k < band.steps();) {
        clear_fill(band, A, Index{k} + band.reach, sizes.panel);
        device::sync_block();
        const PanelSteps steps(task, A, k, sizes, shared);
        const int zero = steps.factor();
        if (zero != 0 && first_zero == 0) first_zero = k + zero;

        const int pivot = device::lane() < steps.count() ? shared.chosen[device::lane()] : 0;
        if (thread < steps.count() && pivots != nullptr) pivots[k + thread] = k + pivot;
        const int lowest = k + device::warp_max(pivot);
        reached = greater(reached, lowest + lesser(band.above, band.n - lowest));
        steps.store_panel();
        steps.update(reached - k);
        k += steps.count();
    }
    if (thread == 0) task.info[device::block()] = first_zero;
}

/// With no columns in the slab if not even an inner block fits.
TEPHRA_HOST_DEVICE PanelSizes sizes_within(const Band& band, int panel, std::size_t budget) {
    const int height = lesser(band.below + panel, band.m);
    const int slab = device::even_width(greater(band.reach, 1), [&](int cols) {
        return SharedArena::bytes_for<PanelStorage>(PanelSizes{height, panel, cols}) <= budget;
    });
    return {height, panel, slab};
}

}  // namespace

bool factor_by_panels(const GbtrfArgs& task, int widest, device::Occupancy wanted,
                      const Queue& queue) {
    const Band& band = task.band;
    const int panel = lesser(widest, device::strip_depth<Scalar>);
    if (band.below > rows_per_lane * most_panel_threads - panel) return false;

    // Rather fewer blocks than a slab that is narrower than the panel, and then a narrower panel.
    PanelSizes sizes{};
    for (int each = wanted.blocks; each > 0; --each) {
        sizes = sizes_within(band, panel, device::shared_budget(queue, each));
        if (sizes.slab >= lesser(panel, greater(band.reach, 1))) break;
    }
    if (sizes.slab == 0) sizes = sizes_within(band, ib, device::shared_budget(queue, 1));
    if (sizes.slab == 0) return false;

    const auto holders = static_cast<int>(ceil_div(sizes.height, rows_per_lane));
    const device::Launch launch{
        .blocks = task.count,
        .threads = greater(wanted.warps * warp_size, round_up(holders, warp_size)),
        .shared_bytes = SharedArena::bytes_for<PanelStorage>(sizes)};
    device::launch<panels_kernel>(queue, launch, task, sizes);
    return true;
}

}  // namespace tephra::z::gbtrf::kernels
