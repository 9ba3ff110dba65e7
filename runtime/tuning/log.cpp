#include "runtime/tuning/log.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "runtime/core/call.hpp"
#include "runtime/tuning/file.hpp"

namespace tephra::tuning {
namespace {

/// What this thread's call has looked up, so that a loop does not repeat itself. It has no
/// destructor to run, since static destructors may call the library.
class Memory {
public:
    /// Whether the call has not yet followed this rule.
    bool add(const Parameter& parameter, const Rule& rule) {
        if (std::exchange(call_, RunningCall::number()) != RunningCall::number()) count_ = 0;
        const auto known = std::span(entries_).first(count_);
        const auto found = std::ranges::find_if(known, [&](const Entry& entry) {
            return entry.parameter == &parameter && entry.rule.up_to == rule.up_to;
        });
        if (found != known.end()) {
            std::rotate(found, found + 1, known.end());
            return false;
        }
        if (count_ == entries_.size()) count_ = 0;
        entries_[count_++] = {&parameter, rule};
        return true;
    }

    /// The rule of the call's last lookup of the parameter, if it is yet to hear what became of it.
    const Rule* settle(const Parameter& parameter) {
        for (std::size_t i = call_ == RunningCall::number() ? count_ : 0; i-- > 0;) {
            Entry& entry = entries_[i];
            if (entry.parameter == &parameter)
                return std::exchange(entry.settled, true) ? nullptr : &entry.rule;
        }
        return nullptr;
    }

private:
    struct Entry {
        const Parameter* parameter = nullptr;
        Rule rule = {};
        bool settled = false;
    };

    std::array<Entry, 64> entries_ = {};
    std::size_t count_ = 0;
    unsigned long call_ = 0;
};

constinit thread_local Memory memory;

class Logger final : public Listener {
public:
    void looked_up(const Parameter& parameter, int size, const Rule& rule) override {
        if (!memory.add(parameter, rule)) return;
        const std::string sizes = size == any_size ? "the largest sizes"  //
                                                   : "size " + std::to_string(size);
        const std::string origin =
            rule.file != nullptr ? "from " + place(rule.file, rule.line) : "with no row";
        say(parameter, "is " + parameter.value_of(rule) + " for " + sizes + ", " + origin);
    }

    void took(const Parameter& parameter, std::string_view variant) override {
        const Rule* const rule = memory.settle(parameter);
        if (rule != nullptr && parameter.value_of(*rule) != variant)
            say(parameter, parameter.value_of(*rule) + " gives way to " + std::string(variant));
    }

private:
    static void say(const Parameter& parameter, const std::string& what) {
        const Declaration& declared = parameter.declaration();
        const std::string name = std::string(declared.routine) + " " + std::string(declared.name);
        std::fprintf(stderr, "tephra: %s: %s %s\n", RunningCall::routine(), name.c_str(),
                     what.c_str());
    }
};

constinit Logger the_logger;

}  // namespace

Listener& logger() {
    return the_logger;
}

}  // namespace tephra::tuning
