// The blocks that apply a panel to a batch of one size. Neighbouring blocks take the same matrix,
// so that they find its L in the cache.

//% include "getrf/apply.cuh"

namespace tephra::z::getrf::kernels {
namespace {

constexpr int apply_threads = 128;
constexpr int apply_blocks = device::blocks_that_fit(apply_threads, 168);

/// Complex tiles of L that are not for mma take 32 registers each, so there is room for only one.
constexpr int ahead = is_complex<Scalar> && !device::by_mma<Scalar> ? 1 : 2;

/// For a panel of `depth` columns, and `cols` on its right.
device::Launch apply_launch(int depth, int cols, int count) {
    return {.blocks = ceil_div(cols, tiles_width),
            .threads = apply_threads,
            .blocks_y = device::blocks_y_for(count),
            .shared_bytes =
                device::SharedArena::bytes_for<ApplyStorage>(depth, tiles_width, apply_threads)};
}

}  // namespace
}  // namespace tephra::z::getrf::kernels
