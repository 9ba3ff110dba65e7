// What every routine's suite reads, compiled once.

#include <boost/test/unit_test.hpp>

#include "test/pch/numerics.hpp"
