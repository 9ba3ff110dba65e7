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
//% include "cpu/members.hpp"
//% include vector_code

// clang-format off
}  // namespace $instructions$
// clang-format on
}  // namespace
}  // namespace tephra::z::host_batches
