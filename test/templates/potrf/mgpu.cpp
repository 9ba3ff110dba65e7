// Cholesky on several devices and beyond their memory, and the copies that deal a matrix out.

#include "generated/potrf_mgpu.hpp"
#include "test/support/dealt.hpp"
#include "test/support/definite.hpp"
#include "test/support/device_stats.hpp"
#include "test/support/gpu.hpp"

namespace tephra::z::testing {
namespace {

using namespace test;
using Square = Dense<Scalar>;

constexpr std::array triangles{MagmaLower, MagmaUpper};

Square random_triangle(magma_uplo_t uplo, int n, Random& random) {
    return triangle(uplo, definite(Square::random(n, n, random)));
}

void verify_minor(magma_uplo_t uplo, const Square& A, const Square& factor, int order) {
    BOOST_TEST(same_other_triangle(uplo, A, factor));
    BOOST_TEST(cholesky_ratio(uplo, A, factor, order) < ratio_limit);
}

/// A staircase whose minor of this order is the first that is not positive. All later ones fail
/// too, on whichever devices have them.
Square failing_at(int order, int n, magma_uplo_t uplo) {
    Square A = staircase<Scalar>(n);
    A(order - 1, order - 1) -= MAGMA_Z_ONE;
    return triangle(uplo, A);
}

/// A staircase whose rows and columns have random signs. Its factor has the same signs and no step
/// rounds, so it shows, at any order, a block that is taken for another.
class SignedStaircase {
public:
    explicit SignedStaircase(int n) : signs_(n) {
        Random random(n);
        for (Real& sign : signs_) sign = random() % 2 == 0 ? 1 : -1;
    }

    [[nodiscard]] Square matrix() const {
        const auto n = static_cast<int>(signs_.size());
        return graded(staircase<Scalar>(n), [&](int k) { return signs_[k]; });
    }

    [[nodiscard]] bool has_factor(magma_uplo_t uplo, const Square& factor) const {
        for (int j = 0; j < factor.cols; ++j) {
            for (int i = 0; i < factor.rows; ++i) {
                if (is_in(uplo, i, j) && !(factor(i, j) == signs_[i] * signs_[j])) return false;
            }
        }
        return true;
    }

private:
    std::vector<Real> signs_;
};

Square identity(int n) {
    return Square::tabulate(n, n, [](int i, int j) { return i == j ? MAGMA_Z_ONE : MAGMA_Z_ZERO; });
}

}  // namespace
}  // namespace tephra::z::testing

//% include "potrf/mgpu/copies.hpp"
//% include "potrf/mgpu/squares.hpp"
//% include "potrf/mgpu/panels.hpp"
//% include "potrf/mgpu/streamed.hpp"
