#include "bench/command_line.hpp"

#include <cstdio>
#include <stdexcept>

#include "bench/values.hpp"

namespace tephra::bench {

bool read_command_line(int argc, char** argv, const OwnOptions& own, Options& problems) {
    enum Key { precision = 256, batch, nrhs, depth, upper, transposed };  // no letter is so large
    std::vector<option> table{
        {"precision", required_argument, nullptr, precision},
        {"batch", required_argument, nullptr, batch},
        {"nrhs", required_argument, nullptr, nrhs},
        {"depth", required_argument, nullptr, depth},
        {"upper", no_argument, nullptr, upper},
        {"transposed", no_argument, nullptr, transposed},
        {"help", no_argument, nullptr, 'h'},
        {},
    };
    table.insert(table.begin(), own.table.begin(), own.table.end());

    const std::string letters = std::string("h") + own.letters;
    for (int key = 0;
         (key = getopt_long(argc, argv, letters.c_str(), table.data(), nullptr)) != -1;) {
        switch (key) {
            case precision:
                problems.precisions = items_among("--precision", optarg, precisions());
                break;
            case batch: problems.batch = positive("--batch", optarg); break;
            case nrhs: problems.nrhs = extent(optarg, "--nrhs"); break;
            case depth: problems.depth = positive("--depth", optarg); break;
            case upper: problems.upper = true; break;
            case transposed: problems.transposed = true; break;
            case 'h': std::fputs(own.usage, stdout); return false;
            case '?': throw std::invalid_argument("see --help");
            default: own.take(key, optarg);
        }
    }
    if (optind < argc)
        throw std::invalid_argument(std::string("'") + argv[optind] + "' is no option; see --help");
    return true;
}

}  // namespace tephra::bench
