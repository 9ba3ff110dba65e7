// A user's template, with a plain header and a tuning table of its own.

//% prefix acme

//% output interface
#include <array>

#include "runtime/scalar.hpp"
#include "runtime/tuning.hpp"

namespace tephra::z::width {
inline constexpr std::array<std::string_view, 2> widths{"8", "32"};
inline constinit tuning::Parameter width({"scaled_width", precision, "width", widths});
}  // namespace tephra::z::width

//% output host
#include "generated/width.hpp"
#include "scale.hpp"

namespace tephra::z::width {

/// The width that the tables choose, times x.
extern "C" Real acme_zscaled_width(Real x) {
    return scale(x, width.number(0, 1));
}

}  // namespace tephra::z::width
