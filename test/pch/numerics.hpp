// The standard headers that the suites and the benchmark read, compiled once.

#include <complex>
#include <list>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "runtime/pch/standard.hpp"
