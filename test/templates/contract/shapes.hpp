// The shapes and orientations that a routine's signature gives it.

namespace tephra::z::testing {
namespace {

/// The shape in some orientation, if the routine poses its own operands. One that takes k is as
/// deep as it is wide.
Shape oriented(const Routine& routine, const Shape& shape, Random& random) {
    if (!routine.pose) return shape;
    return any_orientation(routine, random)
        .sized(shape.m, shape.n, routine.takes(Argument::k) ? shape.n : shape.k);
}

/// For kernels that hold the matrix in registers, in shared memory, and in parts.
std::vector<Shape> small_and_large(const Routine& routine) {
    return {routine.shape(7, 7), routine.shape(41, 41, 2, MagmaConjTrans),
            routine.shape(140, 140, 1)};
}

/// Calls check(shape) for a rule that every call keeps, whatever its kernel.
void for_each_sample(const Routine& routine, std::vector<Shape> shapes,
                     const std::function<void(const Shape&)>& check) {
    // A slow back end may have cut two down to one size.
    if (routine.pose && is_slow())
        shapes.erase(std::ranges::unique(shapes, {}, &Shape::n).begin(), shapes.end());
    Random random(1);
    const auto check_all = [&] {
        for (const Shape& shape : shapes) check(oriented(routine, shape, random));
    };
    if (!routine.calls_vendor) return check_all();
    for_each_choice_of(routine, check_all);
}

}  // namespace

Shape Shape::sized(int rows, int cols, int depth) const {
    Shape shape = *this;
    shape.m = rows;
    shape.n = cols;
    shape.k = depth;
    return shape;
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) {
    return out << shape.m << " x " << shape.n << " x " << shape.k << ", "
               << lapacke_const(shape.side) << lapacke_const(shape.uplo)
               << lapacke_const(shape.trans) << lapacke_const(shape.trans_B)
               << lapacke_const(shape.diag) << ", jobs " << lapacke_const(shape.job)
               << lapacke_const(shape.job_C) << ", signs " << shape.sign_x << " " << shape.sign_y
               << ", alpha " << real(shape.alpha) << ", beta " << real(shape.beta);
}

bool Routine::takes(Argument argument) const {
    return std::ranges::find(signature, argument) != signature.end();
}

bool Routine::only_writes(Argument matrix) const {
    return std::ranges::find(results, matrix) != results.end();
}

Shape Routine::shape(int m, int n, int k, magma_trans_t trans) const {
    const int affordable = up_to(INT_MAX, largest_if_slow);
    m = std::min(m, affordable);
    n = std::min({n, largest_order, affordable});
    return {takes(Argument::m) ? m : n, n, takes(Argument::nrhs) || takes(Argument::k) ? k : 0,
            takes(Argument::trans) ? trans : MagmaNoTrans};
}

std::vector<Shape> orientations(const Routine& routine) {
    std::vector<Shape> shapes(1);
    const auto vary = [&]<class T>(T Shape::* field, std::initializer_list<T> others) {
        const std::size_t count = shapes.size();
        for (const T value : others) {
            for (std::size_t s = 0; s < count; ++s) shapes.emplace_back(shapes[s]).*field = value;
        }
    };
    for (const Argument argument : routine.signature) {
        switch (argument) {
            case Argument::side: vary(&Shape::side, {MagmaRight}); break;
            case Argument::uplo: vary(&Shape::uplo, {MagmaUpper}); break;
            case Argument::part: vary(&Shape::uplo, {MagmaUpper, MagmaFull}); break;
            case Argument::trans: vary(&Shape::trans, {MagmaTrans, MagmaConjTrans}); break;
            case Argument::plain_trans: vary(&Shape::trans, {MagmaTrans}); break;
            case Argument::trans_B: vary(&Shape::trans_B, {MagmaTrans, MagmaConjTrans}); break;
            case Argument::diag: vary(&Shape::diag, {MagmaUnit}); break;
            case Argument::incx: vary(&Shape::sign_x, {-1}); break;
            case Argument::incy: vary(&Shape::sign_y, {-1}); break;
            default: break;
        }
    }
    return shapes;
}

Shape any_orientation(const Routine& routine, Random& random) {
    const std::vector<Shape> shapes = orientations(routine);
    return shapes[random() % shapes.size()];
}

}  // namespace tephra::z::testing
