// Right answers, for a routine that poses its own operands.

namespace tephra::z::testing::contract {

void every_orientation(const Routine& routine, Fixture& fixture) {
    for_each_choice_of(routine, [&] {
        for (const Shape& shape : orientations(routine)) {
            check_shape(routine, shape.sized(7, 5, 6), 2, fixture.queue);
            check_shape(routine, shape.sized(up_to(70, 34), up_to(41, 33), up_to(37, 9)), 1,
                        fixture.queue);
        }
    });
}

/// At each size that fills a part of a warp or a tile, and at the next: a cube, and each of m, n
/// and k as the largest. A GPU has the time for many orientations of each.
void each_size_at_each_boundary(const Routine& routine, Fixture& fixture) {
    Random random(5);
    const auto check_around = [&](int size) {
        const auto less = [&] { return uniform(random, 1, std::min(size, up_to(64, 20))); };
        const auto check = [&](int m, int n, int k) {
            check_shape(routine, any_orientation(routine, random).sized(m, n, k), 1 + 40 / size,
                        fixture.queue);
        };
        if (size < 64 || !is_slow()) check(size, size, size);
        check(size, less(), less());
        check(less(), size, less());
        check(less(), less(), size);
    };
    const int rounds = backend_is("cuda") ? up_to(8, 1) : 1;
    for_each_choice_of(routine, [&] {
        for (int round = 0; round < rounds; ++round) {
            for (const int size : {1, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65}) check_around(size);
        }
    });
}

/// Healthy members alternate with ones that are not finite, so that they share warps and blocks.
void same_bits_beside_any_neighbours(const Routine& routine, Fixture& fixture) {
    Random random(6);
    for_each_choice_of(routine, [&] {
        for (const int order : {3, 11, 20, 33}) {
            const Shape shape =
                any_orientation(routine, random).sized(order, order, up_to(order, 5));
            std::vector<Member> problems(3 + 40 / order, routine.pose(shape, random));
            const std::vector<Member> alike = run(routine, shape, problems, fixture.queue);
            for (std::size_t b = 1; b < problems.size(); b += 2) {
                const Real bad = b % 4 == 1 ? NAN : INFINITY;
                for (const auto& operand : matrix_operands)
                    std::ranges::fill((problems[b].*operand.entries).entries,
                                      make_scalar<Scalar>(bad, bad));
            }
            const std::vector<Member> mixed = run(routine, shape, problems, fixture.queue);
            for (std::size_t b = 0; b < problems.size(); ++b)
                BOOST_TEST(identical((b % 2 == 0 ? mixed : alike)[b], alike[0]),
                           shape << ", member " << b);
        }
    });
}

}  // namespace tephra::z::testing::contract
