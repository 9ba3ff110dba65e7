// When the tuner must stop: at the end of its time, or when it is interrupted.
#pragma once

#include <exception>

namespace tephra::tuner {

/// Thrown between two measurements.
struct Stop : std::exception {
    explicit Stop(int caught) : signal(caught) {}
    int signal;  ///< 0 if the time is up
};

class Budget {
public:
    /// Also catches the first SIGINT, SIGTERM and SIGHUP. A second of the kind ends the process.
    explicit Budget(double seconds);

    /// Throws Stop if it is time to.
    void check() const;

    [[nodiscard]] double seconds_spent() const;

private:
    double start_;
    double seconds_;
};

}  // namespace tephra::tuner
