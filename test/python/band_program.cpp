// A program for a build that has band LU and own_routines/, and no other family.

#include <cstdio>
#include <tephra.hpp>

int main() {
    const tephra::Queue queue;
    // Rows (2 1) and (1 3), under one row for the fill-in.
    tephra::Buffer AB(std::vector<double>{0, 0, 2, 1, 0, 1, 3, 0}, queue);
    tephra::Buffer B(std::vector<double>{4, 7}, queue);
    tephra::Buffer<int> pivots(2);
    tephra::gbsv(1, 1, tephra::Batch(AB, 4, 2, 1), pivots, tephra::Batch(B, 2, 1, 1), queue);
    const std::vector<double> x = B.download(queue);
    std::printf("%g %g %g\n", x[0], x[1], acme_dscaled_width(2));
}
