// All that is compiled for one instruction set.

namespace tephra::z::host_batches {
namespace {
// clang-format off
namespace $instructions$ {

constexpr int vector_bytes = $vector_bytes$;
constexpr int vector_registers = $registers$;
// clang-format on

//% include "cpu/packs.hpp"
//% include "cpu/transfer.hpp"
//% include "cpu/lanes.hpp"
//% include "cpu/lanes_solve.hpp"
//% include "cpu/lanes_lu.hpp"
//% include "cpu/lanes_cholesky.hpp"
//% include "cpu/lanes_fused.hpp"
//% include "cpu/column_solve.hpp"
//% include "cpu/strips.hpp"
//% include "cpu/strips_solve.hpp"
//% include "cpu/strips_lu.hpp"
//% include "cpu/strips_cholesky.hpp"

template <class Task>
Plan<Task> plan(const Task& task, Variant variant) {
    constexpr Index pack_bytes = sizeof(Pack);
    if (variant == Variant::lanes) return {lanes::work, width, lanes::room(task) * pack_bytes};
    if constexpr (requires { strips::room(task); })
        return {strips::work, 1, strips::room(task) * pack_bytes};
    return {};
}

// clang-format off
}  // namespace $instructions$
// clang-format on
}  // namespace
}  // namespace tephra::z::host_batches
