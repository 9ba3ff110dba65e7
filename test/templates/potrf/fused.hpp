// What the tests of the routines that write factors to a place of their own share.

namespace tephra::z::testing {
namespace {

const std::array<Layouts, 5> fused_layouts{{{},
                                            {{Argument::A}},
                                            {{Argument::A}, false},
                                            {{Argument::output}, false},
                                            {{Argument::A, Argument::output}, false}}};

Square triangle_among_zeros(magma_uplo_t uplo, const Square& A) {
    return Square::tabulate(A.rows, A.cols, [&](int i, int j) {
        const bool inside = uplo == MagmaLower ? i >= j : i <= j;
        return inside ? A(i, j) : Scalar{};
    });
}

bool is_all_nan(const Square& A) {
    return std::ranges::all_of(A.entries, [](Scalar x) { return std::isnan(real(x)); });
}

using FactorInto = decltype(&tephra_zpotrf_batched_into);

Routine as_into(const Routine& plain, const char* name, FactorInto factor) {
    return with_layouts(plain, name, Argument::A, [factor](const Arguments& a) {
        const Placed A = a.placed_A();
        const Placed L = a.output.value_or(A);
        return factor(a.uplo, a.n, A.first, A.layout, L.first, L.layout, a.info, a.count, a.queue);
    });
}

/// Its verification is that of the plain call, for all but the other triangle.
Routine as_fused(magma_uplo_t uplo, const Routine& plain, const char* name, FactorInto factor) {
    Routine routine = as_into(plain, name, factor);
    routine.writes_both_triangles = true;
    routine.needs_info = false;
    routine.verify = [uplo, verify = plain.verify](const Shape& shape, Member problem,
                                                   const Member& output) {
        problem.A = triangle_among_zeros(uplo, problem.A);
        verify(shape, problem, output);
    };
    return routine;
}

}  // namespace
}  // namespace tephra::z::testing
