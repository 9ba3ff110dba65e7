// Forces the ways in which many blocks share a solve, or the ways in which they do not.

#include "generated/blas_trsm.hpp"

namespace tephra::z::testing {

/// Tests' batches are so small that they would otherwise hide the kernels for full ones.
struct NoManyBlocks {
    tuning::Force sweeps{trsm::sweeps, "0"};
    tuning::Force squares{trsm::squares, "0"};
    tuning::Force wide{trsm::wide, "0"};
};

/// Calls check(way) with "sweeps" forced for every solve above order 32, and then "squares" of each
/// order.
template <class Check>
void for_each_way_of_many_blocks(Check check) {
    const auto check_as = [&](const char* way) {
        BOOST_TEST_CONTEXT(way) {
            const std::string log = logged([&] { check(std::string_view(way)); });
            BOOST_TEST(contains(log, std::string("gives way to ") + way) == !backend_is("cpu"));
        }
    };
    {
        const tuning::Force sweeps(trsm::sweeps, "256");
        check_as("sweeps");
    }
    const tuning::Force no_sweeps(trsm::sweeps, "0");
    const tuning::Force squares(trsm::squares, "4096");
    for (const char* order : {"32", "64"}) {
        const tuning::Force square(trsm::square, order);
        check_as("squares");
    }
}

}  // namespace tephra::z::testing
