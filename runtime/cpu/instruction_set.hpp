// Which vector instructions host code may use. The processor is asked at run time, so that a
// library built on one machine runs on another.
#pragma once

// The emulated build runs kernels, and is spared compiling vector code. That for the wider sets
// needs GCC's target pragma.
#ifndef TEPHRA_EMULATOR_HEADER
#define TEPHRA_HAVE_VECTORS
#if defined(__x86_64__) && !defined(__clang__)
#define TEPHRA_HAVE_WIDE_VECTORS
#endif
#endif

namespace tephra::cpu {

/// A processor that has one has the later ones too. avx2 includes FMA, and baseline is what the
/// compiler assumes anyway: SSE2 on x86-64, Neon on AArch64.
enum class InstructionSet { avx512, avx2, baseline };

/// The widest that this processor and its operating system support.
inline InstructionSet widest_instruction_set() {
#ifdef __x86_64__
    __builtin_cpu_init();  // a static constructor may be calling
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return InstructionSet::baseline;
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512vl");
    return avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
#else
    return InstructionSet::baseline;
#endif
}

}  // namespace tephra::cpu
