// TEPHRA_LOG: a line on stderr for each row that a call follows, and for each way that gives way.
#pragma once

#include "runtime/tuning.hpp"

namespace tephra::tuning {

Listener& logger();

}  // namespace tephra::tuning
