// Every way of cutting a matrix up gives its factor.

namespace tephra::z::testing {
namespace {

/// Notes the widest product, and the widest run of columns that one kernel finished.
struct Witness : potrf::Multiplier {
    mutable int widest_product = 0;
    mutable int widest_leaf = 0;

    void take(const potrf::Task& /*task*/, Range columns, const Queue& /*queue*/) const override {
        widest_leaf = std::max(widest_leaf, columns.size());
    }

    void subtract(const potrf::Task& task, const potrf::Product& product,
                  const Queue& queue) const override {
        widest_product = std::max(widest_product, product.inner.size());
        Multiplier::subtract(task, product, queue);
    }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(potrf_geometries_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(both_squares_at_every_small_order) {
    Random random(1);
    for (const std::string_view order : potrf::square_orders) {
        const tuning::Force force(potrf::square, order);
        for (int n = 1; n <= 131; n += n < 35 || n % 32 < 2 || n % 32 == 31 ? 1 : 29)
            check_random(potrf_native({triangles[n % 2]}), {n, n}, 1, random, queue);
    }
}

BOOST_AUTO_TEST_CASE(random_block_sizes) {
    Random random(2);
    for (int round = 0; round < up_to(96, 24); ++round) {
        const int n = uniform(random, 1, up_to(400, 150));
        const int nb = uniform(random, 1 + n / 6, n + 1);
        const Choices choices{triangles[round % 2], modes[round / 2 % 2], nb,
                              uniform(random, 1 + nb / 4, nb + 1)};
        const tuning::Force square(potrf::square, potrf::square_orders[round / 4 % 2]);
        const tuning::Force triangle(potrf::triangle, "64");
        BOOST_TEST_CONTEXT("round " << round << ", nb " << nb << ", recnb " << choices.recnb) {
            const auto way = round % 3 == 2 ? potrf_rectile_native : potrf_expert_gpu_work;
            check_random(way(choices), {n, n}, 1, random, queue);
        }
    }
    for (const magma_mode_t mode : modes)
        check_random(potrf_expert_gpu({MagmaUpper, mode, 1}), {9, 9}, 1, random, queue);
}

BOOST_AUTO_TEST_CASE(batches_of_products) {
    Random random(3);
    const tuning::Force triangle(potrf::triangle, "64");
    for (const magma_uplo_t uplo : triangles)
        check_random(potrf_expert_gpu({uplo, MagmaHybrid, 60}), {460, 460}, 1, random, queue);
}

BOOST_AUTO_TEST_CASE(every_choice, *only_on({"cuda", "cpu"}) * unsanitized()) {
    Random random(4);
    const tuning::Force in_panels(potrf::stride, "256");
    int turn = 0;
    for_each_variant(
        {&potrf::stride, &potrf::leaf, &potrf::square, &potrf::triangle, &potrf::mode},
        [&] { check_random(potrf_gpu({triangles[++turn % 2]}), {601, 601}, 1, random, queue); });
}

BOOST_AUTO_TEST_CASE(both_sides_of_the_tables_boundaries, *only_on({"cuda"}) * unsanitized()) {
    Random random(5);
    for (const int n : {2048, 2049, 4097})
        check_random(posv_gpu({triangles[n % 2]}), {n, n, 1 + n % 2}, 1, random, queue);

    // The panels of much larger matrices.
    const tuning::Force stride(potrf::stride, "1024");
    const tuning::Force leaf(potrf::leaf, "256");
    for (const magma_uplo_t uplo : triangles)
        check_random(potrf_native({uplo}), {3300, 3300}, 1, random, queue);
}

/// For orders whose residuals would take too long. L(i, k) = rows[i] columns[k], whose small powers
/// of two round nowhere, and yet tell a square from its neighbours.
BOOST_AUTO_TEST_CASE(a_large_factor_that_is_exact, *unsanitized()) {
    Random random(7);
    const int largest_launch = backend_is("cuda") ? 8192 : up_to(600, 100);
    for (const int n : {largest_launch, largest_launch + 1}) {
        std::vector<Real> rows(n);
        std::vector<Real> columns(n);
        std::vector<Real> sums(n);
        for (int k = 0; k < n; ++k) {
            rows[k] = std::ldexp(Real{1}, uniform(random, -2, 2));
            columns[k] = std::ldexp(Real{1}, uniform(random, 0, 2));
            sums[k] = (k > 0 ? sums[k - 1] : 0) + columns[k] * columns[k];
        }
        const magma_uplo_t uplo = triangles[n % 2];
        const auto entry = [&](int i, int j, bool factored) {
            const int k = std::min(i, j);
            return make_scalar<Scalar>(factored ? rows[std::max(i, j)] * columns[k]
                                                : rows[i] * rows[j] * sums[k]);
        };
        const DeviceArray<Scalar> A(
            Square::tabulate(n, n, [&](int i, int j) { return entry(i, j, false); }).entries,
            queue);
        int info = -1;
        BOOST_TEST(magma_zpotrf_native(uplo, n, A.data(), n, &info) == 0);
        BOOST_TEST(same_values(
            Square(n, n, A.download(queue)),
            Square::tabulate(n, n, [&](int i, int j) { return entry(i, j, is_in(uplo, i, j)); })));
    }
}

BOOST_AUTO_TEST_CASE(block_sizes_are_honoured) {
    Random random(6);
    const int n = 90;
    const Square A = triangle(MagmaLower, definite(Square::random(n, n, random)));
    for (const magma_mode_t mode : modes) {
        const DeviceArray<Scalar> dA(A.entries, queue);
        const Witness witness;
        const potrf::Task task{as_lower(MagmaLower, dA.data(), n), n, mode, 37, 11};
        BOOST_TEST(potrf::factor(task, *queue.get(), witness) == 0);
        BOOST_TEST(witness.widest_product == 37);
        BOOST_TEST(witness.widest_leaf == 11);

        // In the same memory, since cuBLAS's rounding may depend on alignment.
        const std::vector<Scalar> expected = dA.download(queue);
        dA.upload(A.entries, queue);
        Work work(n, mode, 37);
        int info = -1;
        work.call({MagmaLower, mode, 37, 11}, n, dA.data(), n, &info);
        BOOST_TEST(same_bits(dA.download(work.queues[0]), expected));
    }
}

/// Block columns of a staircase go up and come down one at a time.
BOOST_AUTO_TEST_CASE(a_matrix_past_two_billion_entries,
                     *only_on({"cuda", "cpu"}) * exclusive() * unsanitized() *
                         VastMemory::fits(sizeof(Scalar) * 3 << 30)) {
    constexpr int width = 256;
    const int n = backend_is("cuda") && precision == 's' ? 53'248 : 3 * width;
    const int ld = std::max(n, INT_MAX / (n - width));
    const VastMemory memory(sizeof(Scalar) * ld * n);
    const Matrix<Scalar> A{static_cast<Scalar*>(memory.data()), ld};
    for (const magma_uplo_t uplo : triangles) {
        for (int first = 0; first < n; first += width) {
            const Square block = Square::tabulate(n, width, [&](int i, int j) {
                return make_scalar<Scalar>(static_cast<Real>(std::min(i, first + j) + 1));
            });
            magma_zsetmatrix(n, width, block.entries.data(), n, &A(0, first), ld, queue);
        }
        int info = -1;
        BOOST_TEST(magma_zpotrf_native(uplo, n, A.data, ld, &info) == 0);
        Index wrong = 0;
        Square block(n, width);
        for (int first = 0; first < n; first += width) {
            magma_zgetmatrix(n, width, &A(0, first), ld, block.entries.data(), n, queue);
            entrywise_on_host({n, width}, [&](Index i, Index j) {
                const bool inside = is_in(uplo, static_cast<int>(i), static_cast<int>(first + j));
                const Index expected = inside ? 1 : std::min(i, first + j) + 1;
                wrong += block(i, j) == static_cast<Real>(expected) ? 0 : 1;
            });
        }
        BOOST_TEST(wrong == 0);

        // The last column of the staircase is 1 to n, and solves to the last of the identity.
        const DeviceArray<Scalar> x(
            Square::tabulate(
                n, 1, [](int i, int) { return make_scalar<Scalar>(static_cast<Real>(i + 1)); })
                .entries,
            queue);
        BOOST_TEST(magma_zpotrs_gpu(uplo, n, 1, A.data, ld, x.data(), n, &info) == 0);
        Square unit(n, 1);
        unit(n - 1, 0) = MAGMA_Z_ONE;
        BOOST_TEST(same_values(Square(n, 1, x.download(queue)), unit));
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
