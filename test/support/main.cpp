// Boost.Test itself, compiled once.

#define BOOST_TEST_MODULE tephra
#include <boost/test/included/unit_test.hpp>
