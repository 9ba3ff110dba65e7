// Batches of updates, of one size and of many.

#include <map>

namespace tephra::z::testing {
namespace {

/// A batch that has each member's k beside it.
struct MixedUpdates {
    MixedUpdates(const Options& chosen, const std::vector<Shape>& shapes, magma_queue_t queue)
        : options(chosen), batch(routine, shapes, random, queue), k(shapes.size()) {
        std::vector<int> depths(shapes.size());
        std::ranges::transform(shapes, depths.begin(), &Shape::k);
        k.upload(depths, queue);
    }

    /// The members that are not `updated` must be as they were.
    void check(const std::function<bool(int b)>& updated) const {
        magmablas_zherk_vbatched(options.uplo, options.trans, batch.n.data(), k.data(),
                                 options.alpha, batch.B.data(), batch.ldb.data(), options.beta,
                                 batch.A.data(), batch.ld.data(), batch.count, batch.queue);
        std::vector<int> infos(batch.count);
        for (int b = 0; b < batch.count; ++b) infos[b] = updated(b) ? 0 : Member::unwritten;
        batch.verify(infos);
    }

    Options options;
    Random random{1};
    Routine routine = varied(options);
    MixedBatch batch;
    DeviceArray<int> k;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(herk_batched_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(magma_batch())
TEPHRA_CONTRACT_SHAPES(magma_batch(usual_options[1]))
TEPHRA_CONTRACT_SIZES(magma_batch())
TEPHRA_CONTRACT_STRIDED_FORM(magma_batch(usual_options[1]), strided_batch(usual_options[1]))

BOOST_AUTO_TEST_CASE(every_orientation) {
    Random random(1);
    for (const Options& options : usual_options) {
        for (const int n : {7, 20, 67})
            check_random(magmablas_batch(options), {n, n, 19}, 2, random, queue);
    }
}

BOOST_AUTO_TEST_CASE(special_values) {
    for (const char* lanes : {"0", "16"}) {
        const tuning::Force force(herk::lanes, lanes);
        for (const int n : {6, 35}) check_special_values(magma_batch, n, queue);
    }
}

BOOST_AUTO_TEST_CASE(every_size_of_group) {
    Random random(2);
    for (int turn = 0; const char* lanes : {"0", "4", "8", "16", "32"}) {
        const tuning::Force force(herk::lanes, lanes);
        for (const Options& options : usual_options) {
            const int n = 1 + 7 * turn++ % 41;
            check_random(magmablas_batch(options), {n, n, 1 + turn % 11}, up_to(37, 3), random,
                         queue);
        }
    }
}

BOOST_AUTO_TEST_CASE(alignment_changes_no_bit) {
    const tuning::Force no_groups(herk::lanes, "0");
    for_each_choice({&herk::square}, [&] {
        for (const int n : {72, 75}) check_each_alignment(magma_batch(), {n, n, 53}, queue);
    });
}

BOOST_AUTO_TEST_CASE(more_blocks_than_fit_along_y, *only_on({"cuda"}) * unsanitized()) {
    contract::check_huge_batch(magma_batch(), {17, 17, 2}, 65'537, queue);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(herk_vbatched_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(varied())
TEPHRA_CONTRACT_CASE(varied(usual_options[1]), both_sides_of_each_boundary)

BOOST_AUTO_TEST_CASE(mixed_sizes) {
    const std::vector<Shape> shapes{{40, 40, 3},   {0, 0, 4},    {1, 1, 1},     {130, 130, 2},
                                    {9, 9, 0},     {32, 32, 37}, {257, 257, 1}, {65, 65, 17},
                                    {330, 330, 2}, {5, 5, 90}};
    for (const Options& options : {usual_options[2], usual_options[3]})
        MixedUpdates(options, shapes, queue).check([&](int b) { return shapes[b].n > 0; });
}

BOOST_AUTO_TEST_CASE(special_values) {
    check_special_values(varied, 13, queue);
}

BOOST_AUTO_TEST_CASE(a_bad_entry_spares_the_other_members) {
    const MixedUpdates updates({}, std::vector<Shape>(8, {4, 4, 3}), queue);
    const auto spoil = [&]<class T>(const DeviceArray<T>& array, int b, T value) {
        std::vector<T> entries = array.download(queue);
        entries[b] = value;
        array.upload(entries, queue);
    };
    spoil(updates.batch.n, 1, -1);
    spoil(updates.k, 2, -1);
    spoil(updates.batch.B, 3, static_cast<Scalar*>(nullptr));
    spoil(updates.batch.ldb, 4, 3);
    spoil(updates.batch.A, 5, static_cast<Scalar*>(nullptr));
    spoil(updates.batch.ld, 6, 3);
    updates.check([](int b) { return b == 0 || b == 7; });
    const auto reports = errors.take();
    BOOST_TEST_REQUIRE(reports.size() == 1U);
    const std::map<int, int> member_of{{-3, 1}, {-4, 2}, {-6, 3}, {-7, 4}, {-9, 5}, {-10, 6}};
    BOOST_TEST(
        contains(reports[0].message, "member " + std::to_string(member_of.at(reports[0].code))));
}

BOOST_AUTO_TEST_CASE(a_huge_batch, *unsanitized()) {
    contract::check_huge_batch(varied(), {2, 2, 1}, up_to(65'537, 67), queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
