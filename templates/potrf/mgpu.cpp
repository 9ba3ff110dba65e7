// Cholesky on several devices, and of a host matrix that they cannot hold.
//
// The steps are those of potrf.cu, on a lower triangle. potrf/mgpu/rounds.hpp is the order in which
// a team of devices takes them. What each device does in a round depends on whether the triangle is
// dealt out by_rows or by_columns. A host matrix goes through the devices in slabs of rows.

//% output interface
#include "generated/potrf.hpp"

namespace tephra::z::potrf {

/// By n: the block of a host matrix that is streamed, if the devices have room for it.
inline constexpr std::array<std::string_view, 7> streamed_blocks{"1024", "32",  "64",  "128",
                                                                 "256",  "512", "2048"};
inline constinit tuning::Parameter streamed_block({"potrf_m", precision, "nb", streamed_blocks});

/// By n: the KiB of pinned memory through which a pageable matrix passes, or 0 to leave its copies
/// to CUDA. Pinning takes longer than it saves for a small one.
inline constexpr std::array<std::string_view, 6> ring_sizes{"0",     "64",    "8192",
                                                            "16384", "32768", "65536"};
inline constinit tuning::Parameter staging({"potrf_m", precision, "staging", ring_sizes});

inline std::size_t ring_bytes(int device, int n) {
    return std::size_t{1024} * staging.number(device, n);
}

/// In entries. The blocks are multiples of it, so that columns start where gemm likes.
constexpr int alignment = 32;

/// The leading dimension of a copy with n rows.
constexpr int pitch_for(int n) {
    return round_up(n, alignment);
}

/// With room for fewer blocks of rows, a device spends most of its time on copies.
constexpr int blocks_in_a_good_slab = 8;

enum class WithoutRoom { fail, use_host };

/// Factors a host matrix on some of `devices`, and returns LAPACK's info.
int factor_in_slabs(View A, int n, Range devices, WithoutRoom without_room);

}  // namespace tephra::z::potrf

//% output host
#include "generated/potrf_mgpu.hpp"

//% include "potrf/mgpu/team.hpp"
//% include "potrf/mgpu/rounds.hpp"
//% include "potrf/mgpu/by_rows.hpp"
//% include "potrf/mgpu/by_columns.hpp"
//% include "potrf/mgpu/slabs.hpp"
//% include "potrf/mgpu/entries.hpp"
