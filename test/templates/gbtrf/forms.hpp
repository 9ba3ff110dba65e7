// The strided forms and those with a workspace, against the plain ones.

#include <map>

namespace tephra::z::testing {
namespace {

/// Three systems, evenly spaced with gaps, and every argument that any form takes.
class Spaced {
public:
    explicit Spaced(magma_queue_t queue) : queue_(queue) {
        Random random(1);
        for (int b = 0; b < 3; ++b) {
            BandMatrix A = random_band(BandCall::gbsv, order, order, widths, random);
            problems_.push_back({std::move(A), Dense<Scalar>::random(order, 1, random)});
        }
    }

    /// By name. A pointer is 1, or 0 for null.
    using Values = std::map<std::string_view, int>;

    /// What each argument should be, and what it may not.
    static inline const std::map<std::string_view, std::pair<int, int>> good_and_bad{
        {"use_pivoting", {1, 2}},
        {"trans", {MagmaNoTrans, MagmaUpper}},
        {"m", {12, -1}},
        {"n", {12, -1}},
        {"kl", {2, -1}},
        {"ku", {3, -1}},
        {"nrhs", {1, -1}},
        {"A", {1, 0}},
        {"lda", {8, 7}},
        {"strideA", {99, 95}},
        {"pivots", {1, 0}},
        {"stride_piv", {14, 11}},
        {"B", {1, 0}},
        {"ldb", {12, 11}},
        {"strideB", {13, 11}},
        {"info", {1, 0}},
        {"work", {1, 0}},
        {"lwork", {1, 0}},
        {"count", {3, -1}}};

    static Values good() {
        Values values;
        for (const auto& [name, pair] : good_and_bad) values[name] = pair.first;
        return values;
    }

    /// Makes a call on fresh input, and returns its code.
    int call(std::string_view form, const Values& v, int& lwork) {
        upload(job_of(form));
        const auto given = [&](const char* name, auto* pointer) {
            return v.at(name) != 0 ? pointer : nullptr;
        };
        const auto with = [&](auto* routine, auto... groups) {
            return std::apply(routine,
                              std::tuple_cat(groups..., std::tuple(v.at("count"), queue_)));
        };
        const std::tuple m(v.at("m"));
        const std::tuple sizes(v.at("n"), v.at("kl"), v.at("ku"));
        const std::tuple nrhs(v.at("nrhs"));
        const std::tuple A(given("A", matrices_.data()), v.at("lda"),
                           given("pivots", vectors_.data()));
        const std::tuple B(given("B", matrices_.data() + 3), v.at("ldb"));
        const std::tuple spaced_A(given("A", A_.data()), v.at("lda"), v.at("strideA"),
                                  given("pivots", pivots_.data()), v.at("stride_piv"));
        const std::tuple spaced_B(given("B", B_.data()), v.at("ldb"), v.at("strideB"));
        const std::tuple info(given("info", info_.data()));
        // The workspace is misaligned, and ends where its array does.
        const std::vector<char> blank(std::max(lwork, 0) + 1);
        const DeviceArray<char> room(blank, queue_);
        const std::tuple work(given("work", room.data() + 1), given("lwork", &lwork));

        const std::map<std::string_view, std::function<int()>> calls{
            {"gbtrf_batched",
             [&] {
                 return with(tephra_zgbtrf_batched, std::tuple(v.at("use_pivoting")), m, sizes, A,
                             info);
             }},
            {"gbtrf_batched_work",
             [&] { return with(magma_zgbtrf_batched_work, m, sizes, A, info, work); }},
            {"gbtrf_batched_strided",
             [&] { return with(magma_zgbtrf_batched_strided, m, sizes, spaced_A, info); }},
            {"gbtrf_batched_strided_work",
             [&] {
                 return with(magma_zgbtrf_batched_strided_work, m, sizes, spaced_A, info, work);
             }},
            {"gbtrs_batched_strided",
             [&] {
                 return with(magma_zgbtrs_batched_strided,
                             std::tuple(static_cast<magma_trans_t>(v.at("trans"))), sizes, nrhs,
                             spaced_A, spaced_B, info);
             }},
            {"gbsv_batched_work",
             [&] { return with(magma_zgbsv_batched_work, sizes, nrhs, A, B, info, work); }},
            {"gbsv_batched_strided",
             [&] {
                 return with(magma_zgbsv_batched_strided, sizes, nrhs, spaced_A, spaced_B, info);
             }},
            {"gbsv_batched_strided_work", [&] {
                 return with(magma_zgbsv_batched_strided_work, sizes, nrhs, spaced_A, spaced_B,
                             info, work);
             }}};
        const int code = calls.at(form)();
        used_workspace_ = room.download(queue_) != blank;
        return code;
    }

    [[nodiscard]] bool used_workspace() const { return used_workspace_; }

    [[nodiscard]] std::vector<Member> inputs(std::string_view form) const {
        return inputs_for(job_of(form));
    }

    [[nodiscard]] std::vector<Member> plain_outputs(std::string_view form) const {
        return run_bands(job_of(form), problems_, queue_);
    }

    [[nodiscard]] std::vector<Member> unpivoted_outputs() const {
        return run_bands(BandCall::unpivoted, problems_, queue_);
    }

    /// Whether the device holds these, and nothing else has changed.
    [[nodiscard]] bool holds(const std::vector<Member>& members) const {
        return same_bits(A_.download(queue_), spread(members, &Member::A, "strideA")) &&
               same_bits(B_.download(queue_), spread(members, &Member::B, "strideB")) &&
               pivots_.download(queue_) == spread(members, &Member::pivots, "stride_piv") &&
               info_.download(queue_) ==
                   std::vector{members[0].info, members[1].info, members[2].info};
    }

private:
    static constexpr int order = 12;
    static constexpr Bandwidths widths{2, 3};

    static BandCall job_of(std::string_view form) {
        if (form.starts_with("gbtrf")) return BandCall::gbtrf;
        return form.starts_with("gbtrs") ? BandCall::gbtrs : BandCall::gbsv;
    }

    static std::size_t stride(const char* name) { return good_and_bad.at(name).first; }

    template <class T>
    static std::vector<T> spread(const std::vector<Member>& members, Dense<T> Member::* part,
                                 const char* step) {
        std::vector<T> image(3 * stride(step));
        for (int b = 0; b < 3; ++b)
            std::ranges::copy((members[b].*part).entries, &image[b * stride(step)]);
        return image;
    }

    [[nodiscard]] std::vector<Member> inputs_for(BandCall job) const {
        std::vector<Member> members;
        members.reserve(problems_.size());
        for (const auto& [A, B] : problems_) members.push_back(band_input(job, A, B));
        return members;
    }

    void upload(BandCall job) const {
        const std::vector<Member> members = inputs_for(job);
        A_.upload(spread(members, &Member::A, "strideA"), queue_);
        B_.upload(spread(members, &Member::B, "strideB"), queue_);
        pivots_.upload(spread(members, &Member::pivots, "stride_piv"), queue_);
        info_.upload(std::vector(3, Member::unwritten), queue_);
        for (int b = 0; b < 3; ++b) {
            matrices_.data()[b] = A_.data() + b * stride("strideA");
            matrices_.data()[3 + b] = B_.data() + b * stride("strideB");
            vectors_.data()[b] = pivots_.data() + b * stride("stride_piv");
        }
    }

    magma_queue_t queue_;
    bool used_workspace_ = false;
    std::vector<BandProblem> problems_;
    DeviceArray<Scalar> A_{3 * stride("strideA")};
    DeviceArray<Scalar> B_{3 * stride("strideB")};
    DeviceArray<int> pivots_{3 * stride("stride_piv")};
    DeviceArray<int> info_{3};
    DeviceArray<Scalar*> matrices_{6, Where::pinned};
    DeviceArray<int*> vectors_{3, Where::pinned};
};

/// Each form's arguments. One that no value makes bad is a dash.
const std::map<std::string_view, std::vector<std::string_view>> band_forms{
    {"gbtrf_batched",
     {"use_pivoting", "m", "n", "kl", "ku", "A", "lda", "pivots", "info", "count"}},
    {"gbtrf_batched_work",
     {"m", "n", "kl", "ku", "A", "lda", "pivots", "info", "-", "lwork", "count"}},
    {"gbtrf_batched_strided",
     {"m", "n", "kl", "ku", "A", "lda", "strideA", "pivots", "stride_piv", "info", "count"}},
    {"gbtrf_batched_strided_work",
     {"m", "n", "kl", "ku", "A", "lda", "strideA", "pivots", "stride_piv", "info", "-", "lwork",
      "count"}},
    {"gbtrs_batched_strided",
     {"trans", "n", "kl", "ku", "nrhs", "A", "lda", "strideA", "pivots", "stride_piv", "B", "ldb",
      "strideB", "-", "count"}},
    {"gbsv_batched_work",
     {"n", "kl", "ku", "nrhs", "A", "lda", "pivots", "B", "ldb", "info", "work", "lwork", "count"}},
    {"gbsv_batched_strided",
     {"n", "kl", "ku", "nrhs", "A", "lda", "strideA", "pivots", "stride_piv", "B", "ldb", "strideB",
      "info", "count"}},
    {"gbsv_batched_strided_work",
     {"n", "kl", "ku", "nrhs", "A", "lda", "strideA", "pivots", "stride_piv", "B", "ldb", "strideB",
      "info", "work", "lwork", "count"}}};

/// What the form's query says, or 0 if it has none.
int bytes_for(Spaced& spaced, std::string_view form) {
    if (!form.ends_with("work")) return 0;
    Spaced::Values values = Spaced::good();
    for (const char* pointer : {"A", "pivots", "B", "work"}) values[pointer] = 0;
    int lwork = -1;
    BOOST_TEST(spaced.call(form, values, lwork) == MAGMA_SUCCESS);
    BOOST_TEST(spaced.holds(spaced.inputs(form)));
    BOOST_TEST((form.starts_with("gbsv") ? lwork > 0 : lwork == 0));
    return lwork;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gbtrf_forms_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(each_gives_the_plain_forms_bits) {
    Spaced spaced(queue);
    for (const auto& [form, arguments] : band_forms) {
        int lwork = bytes_for(spaced, form);
        BOOST_TEST(spaced.call(form, Spaced::good(), lwork) == MAGMA_SUCCESS, form);
        BOOST_TEST(spaced.holds(spaced.plain_outputs(form)), form);
        BOOST_TEST(spaced.used_workspace() == (lwork > 0 && !backend_is("cpu")), form);
    }
}

BOOST_AUTO_TEST_CASE(each_bad_argument) {
    Spaced spaced(queue);
    for (const auto& [form, arguments] : band_forms) {
        int lwork = bytes_for(spaced, form);
        int code = 0;
        for (const std::string_view name : arguments) {
            --code;
            if (name == "-") continue;
            Spaced::Values values = Spaced::good();
            values[name] = Spaced::good_and_bad.at(name).second;
            BOOST_TEST(spaced.call(form, values, lwork) == code, form << ", " << name);
            errors.expect(code, std::string(form) + ": invalid argument " + std::to_string(-code));
            std::vector<Member> expected = spaced.inputs(form);
            for (Member& member : expected)
                member.info = name == "info" || name == "count" ? Member::unwritten : code;
            BOOST_TEST(spaced.holds(expected), form << ", " << name);
        }
    }
}

BOOST_AUTO_TEST_CASE(a_short_workspace_and_sizes_that_overflow) {
    Spaced spaced(queue);
    int lwork = bytes_for(spaced, "gbsv_batched_work") - 1;
    BOOST_TEST(spaced.call("gbsv_batched_work", Spaced::good(), lwork) == -12);
    errors.expect(-12, "*lwork");

    Spaced::Values values = Spaced::good();
    values["lda"] = INT_MAX;
    BOOST_TEST(spaced.call("gbtrf_batched_strided", values, lwork) == -7);
    errors.expect(-7, "at least 25769803764");
    values["kl"] = INT_MAX;
    BOOST_TEST(spaced.call("gbtrf_batched_strided", values, lwork) == -6);
    errors.expect(-6);
}

BOOST_AUTO_TEST_CASE(a_workspace_serves_for_any_smaller_problem) {
    const auto query = [&](int n, int kl, int nrhs, int count) {
        int lwork = -1;
        BOOST_TEST(magma_zgbsv_batched_work(n, kl, 1, nrhs, nullptr, 2 * kl + 2, nullptr, nullptr,
                                            n, nullptr, nullptr, &lwork, count, queue) == 0);
        return lwork;
    };
    const std::array rising{query(64, 1, 1, 10), query(64, 1, 2, 10), query(64, 50, 2, 10),
                            query(1024, 50, 2, 10'000), query(INT_MAX, 50, 2, INT_MAX)};
    BOOST_TEST(std::ranges::is_sorted(rising));
}

BOOST_AUTO_TEST_CASE(no_pivoting_needs_no_pivots) {
    Spaced spaced(queue);
    Spaced::Values values = Spaced::good();
    values["use_pivoting"] = values["pivots"] = 0;
    const auto check = [&] {
        std::vector<Member> expected = spaced.unpivoted_outputs();
        for (Member& member : expected) std::ranges::fill(member.pivots.entries, Member::unwritten);
        int lwork = 0;
        BOOST_TEST(spaced.call("gbtrf_batched", values, lwork) == MAGMA_SUCCESS);
        BOOST_TEST(spaced.holds(expected));
    };
    for_each_variant({&gbtrf::variant}, check, {"panels"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
