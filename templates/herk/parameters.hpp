// What the tuning tables choose. docs/tuning.md has the same list.

#include <array>

#include "runtime/tuning.hpp"

namespace tephra::z::herk {

/// By n. A way that cannot take the call gives way to squares.
enum class Variant { squares, skinny, gemm, vendor };
inline constexpr std::array<std::string_view, 4> variants{"squares", "skinny", "gemm", "vendor"};
inline constinit tuning::Parameter variant({"herk", precision, "variant", variants});

/// By n: the k from which squares gives way to vendor, or 0 if it never does.
inline constexpr std::array<std::string_view, 4> depths{"0", "1024", "4096", "16384"};
inline constinit tuning::Parameter depth({"herk", precision, "depth", depths});

/// By n: the least part of k that a block of squares takes. A shorter one saves less time than
/// adding up the parts takes.
inline constexpr std::array<std::string_view, 4> share_depths{"256", "128", "512", "1024"};
inline constinit tuning::Parameter share({"herk", precision, "share", share_depths});

/// By n: the skinny blocks that share a multiprocessor.
inline constexpr std::array<std::string_view, 4> block_counts{"2", "3", "4", "6"};
inline constinit tuning::Parameter blocks({"herk", precision, "blocks", block_counts});

/// By n: the order of the squares that blocks take, in batches too.
inline constexpr std::array<std::string_view, 2> square_orders{"64", "32"};
inline constinit tuning::Parameter square({"herk", precision, "square", square_orders});

/// By n: the order of the triangles on the diagonal, which gemm leaves to squares.
inline constexpr std::array<std::string_view, 4> triangle_orders{"128", "64", "256", "512"};
inline constinit tuning::Parameter triangle({"herk", precision, "triangle", triangle_orders});

/// By n: the lanes that take each member of a batch, or 0 to leave it to the other ways.
inline constexpr std::array<std::string_view, 5> lane_counts{"0", "4", "8", "16", "32"};
inline constinit tuning::Parameter lanes({"herk_batched", precision, "lanes", lane_counts});

/// The largest order at which a batch gets a thread for each entry, or on a CPU for each member.
inline constexpr std::array<std::string_view, 4> small_orders{"12", "0", "8", "16"};
inline constinit tuning::Parameter small({"herk_batched", precision, "small", small_orders});

}  // namespace tephra::z::herk
