// Reaches the ways beneath a routine, and the parts of the contract that suit any QR.

#include "generated/geqrf_unmqr.hpp"
#include "runtime/core/devices.hpp"

/// What a routine takes of the contract besides its calls. Its own cases have the shapes.
// clang-format off
#define TEPHRA_CONTRACT_OF_QR(routine)                                                             \
    TEPHRA_CONTRACT_CALLS(by_the_tables_if_slow(routine))                                          \
    TEPHRA_CONTRACT_CASE(routine, same_bits_everywhere)                                            \
    TEPHRA_CONTRACT_CASE(routine, eight_threads_at_once)                                           \
    TEPHRA_CONTRACT_CASE(routine, offsets_past_two_billion, TEPHRA_IN_VAST_MEMORY)                 \
    BOOST_AUTO_TEST_CASE(a_long_batch, * unsanitized()) { check_long_batch(routine, queue); }
// clang-format on

namespace tephra::z::testing {
namespace {

/// More members than a grid has blocks along y.
inline void check_long_batch(const Routine& routine, magma_queue_t queue) {
    const auto check = [&] {
        contract::check_huge_batch(routine, routine.shape(4, 2, 1), up_to(65'537, 131), queue);
    };
    if (!backend_is("cuda")) return check();
    for (tuning::Parameter* parameter : routine.parameters) {
        for (const std::string_view choice : parameter->declaration().choices) {
            const tuning::Force way(*parameter, choice);
            check();
        }
    }
    if (routine.parameters.empty()) check();
}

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

/// While it lives the emulator has the least shared memory of any GPU, which small problems
/// outgrow.
class LeastSharedMemory {
public:
    LeastSharedMemory() {
        if (backend_is("emulated")) bytes() = 64 << 10;
    }
    ~LeastSharedMemory() {
        if (backend_is("emulated")) bytes() = usual_;
    }
    LeastSharedMemory(const LeastSharedMemory&) = delete;
    LeastSharedMemory& operator=(const LeastSharedMemory&) = delete;

    /// How many rows or columns of this length are too many for a block.
    static int too_many(int length) {
        return std::max(bytes(), 64 << 10) / static_cast<int>(sizeof(Scalar)) / length + 1;
    }

private:
    static int& bytes() { return const_cast<DeviceInfo&>(device_info(0)).shared_per_block; }

    int usual_ = bytes();
};

/// A column with no gaps is also a matrix by rows with an ld of 1, and a row likewise by columns.
inline void turn_if_lone(int rows, int cols, magma_order_t& order, int& ld) {
    if ((order == MagmaColMajor ? cols : rows) != 1) return;
    order = order == MagmaColMajor ? MagmaRowMajor : MagmaColMajor;
    ld = 1;
}

/// The call, with its arguments changed, must be refused for the one at this position.
inline void check_refused(Routine routine, const Shape& shape, int position, Fixture& fixture,
                          const std::function<void(Arguments&)>& change) {
    routine.call = [&, call = routine.call](Arguments arguments) {
        change(arguments);
        BOOST_TEST(call(arguments) == -position, shape);
        fixture.errors.expect(-position);
        return MAGMA_SUCCESS;
    };
    Random random(position);
    const Member problem = random_problems(routine, shape, 1, random)[0];
    const Member output = run(routine, shape, {problem}, fixture.queue)[0];
    BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
    BOOST_TEST(same_bits(output.B.entries, problem.B.entries));
    BOOST_TEST(same_bits(output.C.entries, problem.C.entries));
    if (routine.takes(Argument::info)) BOOST_TEST(output.info == -position);
}

}  // namespace
}  // namespace tephra::z::testing
