#pragma once

namespace tephra::device {

constexpr int warp_size = 32;

}  // namespace tephra::device
