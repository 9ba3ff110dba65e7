// What the tuning tables cost. A row's batch is its number of lookups, of the sizes up to its order
// in turn. So with a million, its milliseconds are the nanoseconds of one.

namespace tephra::z::timed {
namespace {

class LookupProblem : public Problem {
public:
    template <class LookUp>
    LookupProblem(Size size, const tuning::Parameter& parameter, LookUp look_up) {
        const auto sum_of = [size](auto number_for) {
            Index sum = 0;
            for (int i = 0, n = 1; i < size.batch; ++i, n = n < size.rows ? n + 1 : 1)
                sum += number_for(n);
            return sum;
        };
        expected_ = sum_of([&](int n) {
            const auto covers = [n](const tuning::Rule& rule) { return n <= rule.up_to; };
            return std::ranges::find_if(parameter.rules(0), covers)->number;
        });
        tephra = [=, this] { sum_ = sum_of(look_up); };
    }

    void restore() override { sum_ = 0; }
    bool correct() override { return sum_ == expected_; }

private:
    Index expected_;
    Index sum_ = 0;
};

template <class LookUp>
Benchmark lookup_rows(const char* name, const tuning::Parameter& parameter, LookUp look_up) {
    const auto make = [&parameter, look_up](Size size, const Context&) {
        return std::make_unique<LookupProblem>(size, parameter, look_up);
    };
    return {name, precision, {{1024, 1024, 1'000'000}}, make, gemm_flops_per_second, {}};
}

const Registration lookups(lookup_rows("tuning_lookup", getrf::blocks,
                                       [](int n) { return getrf::blocks.number(0, n); }));
const Registration getters(lookup_rows("tuning_getter", getrf::panel_width, [](int n) {
    int nb = 0;
    int recnb = 0;
    magma_get_zgetrf_batched_nbparam(n, &nb, &recnb);
    return recnb;
}));

}  // namespace
}  // namespace tephra::z::timed
