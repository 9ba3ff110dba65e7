// Runs a check with each choice of a tuning parameter forced.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "runtime/tuning.hpp"

namespace tephra::test {

/// Choices that cannot take any of a check's problems, and so give way to others.
using MayGiveWay = std::vector<std::string_view>;

/// Runs `body` with the tables' choices, and then with each choice of each parameter forced. In the
/// emulator, where every kernel can run, a forced choice that no call took fails the test.
void for_each_variant(const std::vector<tuning::Parameter*>& parameters,
                      const std::function<void()>& body, const MayGiveWay& may_give_way = {});

/// The same, but a slow back end leaves out the tables' choices, which are among the rest.
void for_each_choice(const std::vector<tuning::Parameter*>& parameters,
                     const std::function<void()>& body, const MayGiveWay& may_give_way = {});

}  // namespace tephra::test
