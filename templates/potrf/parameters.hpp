// What the tuning tables choose. docs/tuning.md has the same list.

#include <array>

#include "runtime/tuning/getter.hpp"

namespace tephra::z::potrf {

inline constexpr std::array<std::string_view, 7> widths{"256",  "128",  "512", "1024",
                                                        "2048", "4096", "8192"};

/// For MagmaNative, by the rows that remain: the width of a panel, and the most columns of it that
/// one kernel takes. Where both cover all that remains, that is one launch.
inline constinit tuning::Parameter stride({"potrf", precision, "stride", widths});
inline constinit tuning::Parameter leaf({"potrf", precision, "leaf", widths});

/// By n: what magma_get_zpotrf_nb says. It is the width of a panel for MagmaHybrid, and the block
/// of magma_zpotrf_mgpu's layout.
inline constexpr std::array<std::string_view, 9> blocks{"256",  "32",   "64",   "128", "512",
                                                        "1024", "2048", "4096", "8192"};
inline constinit tuning::Parameter public_nb({"potrf", precision, "nb", blocks});

/// Device 0's, since a caller who deals a matrix out has each device current in turn. With no
/// back end it is no_device's.
inline int public_block(int n) {
    return public_nb.number(std::min(tuning::device_if_any(), 0), n);
}

/// By a kernel's rows: the order of the squares that its blocks take.
inline constexpr std::array<std::string_view, 2> square_orders{"64", "32"};
inline constinit tuning::Parameter square({"potrf", precision, "square", square_orders});

/// By an update's columns: the order of the triangles on its diagonal, which gemm leaves to us.
inline constexpr std::array<std::string_view, 5> triangle_orders{"128", "64", "256", "512", "4096"};
inline constinit tuning::Parameter triangle({"potrf", precision, "triangle", triangle_orders});

/// By n: on the host, the order at which halving stops and loops take over from BLAS.
inline constexpr std::array<std::string_view, 4> loop_orders{"16", "8", "32", "64"};
inline constinit tuning::Parameter loops({"potrf", precision, "loops", loop_orders});

/// By n: for the routines that leave the mode open.
inline constexpr std::array<std::string_view, 2> modes{"native", "hybrid"};
inline constinit tuning::Parameter mode({"potrf", precision, "mode", modes});

inline magma_mode_t faster_mode(int n, const Queue& queue) {
    return mode.choice(queue.device, n) == 0 ? MagmaNative : MagmaHybrid;
}

}  // namespace tephra::z::potrf
