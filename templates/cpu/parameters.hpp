// What the tuning tables choose. docs/tuning.md has the same list.

#include <array>

#include "runtime/tuning.hpp"

namespace tephra::z::host_batches {

/// By max(m, n). `steps` leaves the batch to its family's driver, and so to BLAS.
enum class Variant { steps, lanes, strips };
inline constexpr std::array<std::string_view, 3> variants{"steps", "lanes", "strips"};
//% for routine in ["getrf", "getrs", "potrf", "potrs"]
inline constinit tuning::Parameter $routine$_variant({"host_batches", precision, "$routine$",
                                                      variants});
//% endfor

/// By max(m, n, nrhs): the largest batch that takes `steps` in any case, for BLAS's threads.
inline constexpr std::array<std::string_view, 6> counts{"0", "1", "2", "4", "8", "16"};
inline constinit tuning::Parameter max_batch({"host_batches", precision, "batch", counts});

/// By max(m, n): the widest cpu::InstructionSet to use, if the processor has it.
inline constexpr std::array<std::string_view, 3> instruction_sets{"avx512", "avx2", "baseline"};
inline constinit tuning::Parameter instructions({"host_batches", precision, "instructions",
                                                 instruction_sets});

}  // namespace tephra::z::host_batches
