// The file that gets the tuner's rows. It is whole at every moment.
#pragma once

#include <filesystem>
#include <string>

#include "tune/tuner/trials.hpp"

namespace tephra::tuner {

class Store {
public:
    /// Makes the file if there is none. Throws if it is malformed, or could not be replaced.
    explicit Store(const std::string& path);

    /// Sets these rows, and keeps what the file says about everything else. One that the tuner did
    /// not write may hold notes or columns that it would lose, so that is copied first.
    void add(const Changes& changes, std::string_view device, std::string_view source) const;

private:
    std::filesystem::path path_;
};

}  // namespace tephra::tuner
