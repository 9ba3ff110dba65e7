#include "test/support/fixture.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <utility>

#include "runtime/tuning/log.hpp"
#include "test/support/allocation_failure.hpp"

namespace tephra::test {

ErrorLog::ErrorLog() {
    const auto handler = [](const char* routine, int code, const char* message, void* context) {
        const AllocationFailure::Pause bookkeeping;
        last_code = code;
        auto& log = *static_cast<ErrorLog*>(context);
        const std::scoped_lock lock(log.mutex_);
        log.reports_.push_back({routine, code, message});
    };
    tephra_set_error_handler(handler, this);
}

ErrorLog::~ErrorLog() {
    tephra_set_error_handler(nullptr, nullptr);
    for (const Report& report : reports_) BOOST_ERROR("unexpected report: " << report.message);
}

std::vector<ErrorLog::Report> ErrorLog::take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(reports_, {});
}

void ErrorLog::expect(int code, std::string_view words) {
    const std::vector<Report> reports = take();
    BOOST_TEST_REQUIRE(reports.size() == 1U, reports.size()
                                                 << " reports, not one of code " << code);
    BOOST_TEST(reports[0].code == code, reports[0].message << " has not the code " << code);
    BOOST_TEST(contains(reports[0].message, words), reports[0].message << " lacks " << words);
    BOOST_TEST(!contains(reports[0].message, "\n"));
}

std::list<DeviceArray<char>> fill_device(ErrorLog& errors) {
    std::list<DeviceArray<char>> ballast;
    for (std::size_t bytes = std::size_t{1} << 36; bytes >= 1 << 16;) {
        try {
            ballast.emplace_back(bytes);
        } catch (const std::bad_alloc&) {
            errors.expect(MAGMA_ERR_DEVICE_ALLOC);
            bytes /= 2;
        }
    }
    return ballast;
}

int Fixture::fail_each_allocation(const std::function<std::optional<int>()>& call,
                                  const std::function<void()>& undo) {
    const std::size_t free_before = free_device_bytes();
    for (int successes = 0;; ++successes) {
        std::optional<int> returned;
        bool struck = false;
        {
            const AllocationFailure failure(successes);
            returned = call();
            struck = AllocationFailure::has_struck();
        }
        if (!struck) undo();
        BOOST_TEST(free_device_bytes() == free_before);
        if (!struck) return successes;

        const auto reports = errors.take();
        if (may_fall_back && reports.empty() && returned == MAGMA_SUCCESS) continue;
        BOOST_TEST_REQUIRE(reports.size() == 1U);
        const int code = reports[0].code;
        BOOST_TEST((code == MAGMA_ERR_HOST_ALLOC || code == MAGMA_ERR_DEVICE_ALLOC),
                   reports[0].message);
        BOOST_TEST(returned.value_or(code) == code);
    }
}

boost::unit_test::precondition only_on(std::vector<std::string_view> backends) {
    return boost::unit_test::precondition(
        [backends = std::move(backends)](boost::unit_test::test_unit_id) {
            return std::ranges::any_of(backends, backend_is);
        });
}

std::string read_and_close(FILE* file) {
    std::string text;
    std::fseek(file, 0, SEEK_SET);
    for (int letter = std::fgetc(file); letter != EOF; letter = std::fgetc(file))
        text += static_cast<char>(letter);
    std::fclose(file);
    return text;
}

std::string captured(FILE* stream, const std::function<void()>& body) {
    FILE* file = std::tmpfile();
    if (file == nullptr) throw std::runtime_error("no temporary file");
    std::fflush(stream);
    const int original = dup(fileno(stream));
    dup2(fileno(file), fileno(stream));
    body();
    std::fflush(stream);
    dup2(original, fileno(stream));
    close(original);
    return read_and_close(file);
}

std::string logged(const std::function<void()>& body) {
    tuning::Listener* const before = tuning::listen(&tuning::logger());
    std::string text = captured(stderr, body);
    tuning::listen(before);
    return text;
}

bool holds_in_a_child(const std::function<bool()>& check) {
    const pid_t child = fork();
    if (child == 0) {
        // With Boost.Test's handlers, the child would go on to the next case.
        for (const int signal : {SIGALRM, SIGABRT, SIGSEGV}) std::signal(signal, SIG_DFL);
        alarm(60);
        [&]() noexcept { _exit(check() ? 0 : 1); }();
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

void rounding_upward(const std::function<void()>& body) {
    std::fesetround(FE_UPWARD);
    body();
    std::fesetround(FE_TONEAREST);
}

std::size_t free_device_bytes() {
    magma_queue_sync(nullptr);
    return magma_mem_size(nullptr);
}

}  // namespace tephra::test
