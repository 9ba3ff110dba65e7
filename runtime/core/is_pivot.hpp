#pragma once

#include "runtime/core/attributes.hpp"

namespace tephra {

/// Whether step k of LU, from 0, can have chosen this row, from 1, with so many rows below its own.
/// Pivots that count from 0 fail at the last step, if not before.
TEPHRA_HOST_DEVICE bool is_pivot(int pivot, int k, int rows_below) {
    return static_cast<unsigned>(pivot) - 1U - static_cast<unsigned>(k) <=
           static_cast<unsigned>(rows_below);
}

}  // namespace tephra
