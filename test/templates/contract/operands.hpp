// The list of operands. One that is added here is staged, guarded, spoiled and compared.

namespace tephra::z::testing {
namespace {

/// Where an operand is in a Member, and in the Arguments.
template <class T>
struct OperandFields {
    Argument argument;
    Dense<T> Member::* entries;
    T** Arguments::* pointers;
    T* Arguments::* first;
    Index Arguments::* stride;
    Argument stride_argument;       ///< if it is an output
    int Arguments::* ld = nullptr;  ///< null for a list
    magma_order_t Arguments::* order = nullptr;
    Argument layout_argument = Argument::other;

    void omit(Arguments& arguments) const {
        arguments.*pointers = nullptr;
        arguments.*first = nullptr;
    }
};

constexpr std::array<OperandFields<Scalar>, 3> matrix_operands{{
    {Argument::A, &Member::A, &Arguments::A, &Arguments::first_A, &Arguments::stride_A,
     Argument::stride_A, &Arguments::lda, &Arguments::order_A, Argument::layout_A},
    {Argument::B, &Member::B, &Arguments::B, &Arguments::first_B, &Arguments::stride_B,
     Argument::stride_B, &Arguments::ldb, &Arguments::order_B, Argument::layout_B},
    {Argument::C, &Member::C, &Arguments::C, &Arguments::first_C, &Arguments::stride_C,
     Argument::stride_C, &Arguments::ldc, &Arguments::order_C, Argument::layout_C},
}};

template <class Visit>
void for_each_operand(Visit visit) {
    for (const auto& operand : matrix_operands) visit(operand);
    visit(OperandFields<Real>{Argument::values, &Member::values, &Arguments::values,
                              &Arguments::first_values, &Arguments::stride_values,
                              Argument::stride_values});
    visit(OperandFields<int>{Argument::pivots, &Member::pivots, &Arguments::pivots,
                             &Arguments::first_pivots, &Arguments::stride_pivots,
                             Argument::stride_pivots});
}

/// An output that has one entry for each member, in one array.
template <class T>
struct ResultFields {
    Argument argument;
    Dense<T> Member::* entries;
    T* Arguments::* array;
    T if_empty;  ///< for a matrix of order 0
    T unwritten = Member::unwritten;
};

template <class Visit>
void for_each_result(Visit visit) {
    visit(ResultFields<Scalar>{Argument::sign, &Member::sign, &Arguments::signs, MAGMA_Z_ONE,
                               make_scalar<Scalar>(Member::unwritten)});
    visit(ResultFields<Real>{Argument::logarithm, &Member::logarithm, &Arguments::logarithms, 0});
    visit(ResultFields<int>{Argument::rank, &Member::rank, &Arguments::ranks, 0});
}

}  // namespace

bool identical(const Member& a, const Member& b) {
    bool same = a.info == b.info;
    const auto compare = [&](const auto& operand) {
        same = same && same_bits((a.*operand.entries).entries, (b.*operand.entries).entries);
    };
    for_each_operand(compare);
    for_each_result(compare);
    return same;
}

}  // namespace tephra::z::testing
