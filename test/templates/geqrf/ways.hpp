// Reaches the ways beneath a routine of QR's family.

#include "generated/geqrf_unmqr.hpp"

//% include "contract/own_shapes.hpp"
//% include "contract/shared_memory.hpp"

namespace tephra::z::testing {
namespace {

/// Runs `body` with geqrf's panel, and then with the blocked ways of geqrf and unmqr. Those take
/// several steps, of several panels each, from 17 columns on.
inline void for_panel_and_blocked(const std::function<void()>& body) {
    BOOST_TEST_CONTEXT("panel") {
        const tuning::Force way(geqrf::variant, "panel");
        body();
    }
    BOOST_TEST_CONTEXT("blocked") {
        const tuning::Force way(geqrf::variant, "blocked");
        const tuning::Force products(unmqr::variant, "blocked");
        const tuning::Force never_panel(geqrf::narrow, "0");
        const tuning::Force stride(geqrf::stride, "16");
        const tuning::Force leaf(geqrf::leaf, "8");
        body();
    }
}

}  // namespace
}  // namespace tephra::z::testing
