#include "test/support/variants.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "test/support/fixture.hpp"

namespace tephra::test {
namespace {

/// Hears whether a forced choice is taken. It allocates nothing, since tests make allocations fail.
class ChoiceListener final : public tuning::Listener {
public:
    ChoiceListener(const tuning::Parameter& parameter, std::string_view choice)
        : parameter_(&parameter), choice_(choice), outer_(tuning::listen(this)) {}
    ~ChoiceListener() { tuning::listen(outer_); }
    ChoiceListener(const ChoiceListener&) = delete;
    ChoiceListener& operator=(const ChoiceListener&) = delete;

    void looked_up(const tuning::Parameter& parameter, int size,
                   const tuning::Rule& rule) override {
        if (&parameter == parameter_) looked_up_ = true;
        if (outer_ != nullptr) outer_->looked_up(parameter, size, rule);
    }

    void took(const tuning::Parameter& parameter, std::string_view variant) override {
        if (&parameter == parameter_) (variant == choice_ ? took_choice_ : took_another_) = true;
        if (outer_ != nullptr) outer_->took(parameter, variant);
    }

    /// A parameter whose choices never give way is only looked up.
    [[nodiscard]] bool was_taken() const { return took_choice_ || (looked_up_ && !took_another_); }

private:
    const tuning::Parameter* parameter_;
    std::string_view choice_;
    std::atomic<bool> looked_up_ = false;
    std::atomic<bool> took_choice_ = false;
    std::atomic<bool> took_another_ = false;
    tuning::Listener* outer_;
};

void force_each(const std::vector<tuning::Parameter*>& parameters,
                const std::function<void()>& body, const MayGiveWay& may_give_way) {
    // Under another table, a call may never come to the parameter.
    const bool all_can_run =
        backend_is("emulated") && std::getenv("TEPHRA_TUNING_TABLE") == nullptr;
    for (tuning::Parameter* parameter : parameters) {
        for (const std::string_view choice : parameter->declaration().choices) {
            const tuning::Force force(*parameter, choice);
            ChoiceListener listener(*parameter, choice);
            BOOST_TEST_CONTEXT(parameter->declaration().name << " = " << choice) {
                body();
                if (all_can_run && std::ranges::count(may_give_way, choice) == 0)
                    BOOST_TEST(listener.was_taken(), "no call took the forced choice");
            }
        }
    }
}

}  // namespace

void for_each_variant(const std::vector<tuning::Parameter*>& parameters,
                      const std::function<void()>& body, const MayGiveWay& may_give_way) {
    body();
    force_each(parameters, body, may_give_way);
}

void for_each_choice(const std::vector<tuning::Parameter*>& parameters,
                     const std::function<void()>& body, const MayGiveWay& may_give_way) {
    if (parameters.empty() || !is_slow()) body();
    force_each(parameters, body, may_give_way);
}

}  // namespace tephra::test
