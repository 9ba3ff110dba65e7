// The instruction sets of the cpu back end's vector code.

#include "generated/cpu.hpp"
#include "runtime/cpu/instruction_set.hpp"

namespace tephra::z::testing {
namespace {

/// Hears which instruction set runs.
class SetTaken final : public tuning::Listener {
public:
    SetTaken() : before_(tuning::listen(this)) {}
    ~SetTaken() { tuning::listen(before_); }
    SetTaken(const SetTaken&) = delete;
    SetTaken& operator=(const SetTaken&) = delete;

    void looked_up(const tuning::Parameter& /*parameter*/, int /*size*/,
                   const tuning::Rule& /*rule*/) override {}
    void took(const tuning::Parameter& parameter, std::string_view variant) override {
        if (&parameter == &host_batches::instructions) name = variant;
    }

    std::string_view name = "none";

private:
    Listener* before_;
};

/// Calls check() with each that this machine has. It must run vector code.
void for_each_instruction_set(const std::function<void()>& check) {
    const auto widest = static_cast<std::size_t>(cpu::widest_instruction_set());
    for (const std::string_view set : std::span(host_batches::instruction_sets).subspan(widest)) {
        const tuning::Force narrowed(host_batches::instructions, set);
        BOOST_TEST_CONTEXT("lanes, " << set) {
            SetTaken taken;
            check();
            BOOST_TEST(taken.name == set);
        }
    }
}

}  // namespace
}  // namespace tephra::z::testing
