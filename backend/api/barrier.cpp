#include "api/barrier.hpp"

#include <array>
#include <cstdio>
#include <new>

namespace gpuvec::api {
namespace {

// Not a std::string: it must work with no memory left, and while a thread's destructors run.
thread_local std::array<char, 1024> last_error{};

gpuvec_status record(gpuvec_status status, const char* message) noexcept {
    std::snprintf(last_error.data(), last_error.size(), "%s", message);
    return status;
}

} // namespace

gpuvec_status record_failure() noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return record(error.status(), error.what());
    } catch (const std::bad_alloc&) {
        return record(GPUVEC_OUT_OF_MEMORY, "allocating working memory on the host: out of memory");
    } catch (const std::exception& error) {
        return record(GPUVEC_INTERNAL, error.what());
    } catch (...) {
        return record(GPUVEC_INTERNAL, "a callback threw an exception of an unknown type");
    }
}

} // namespace gpuvec::api

const char* gpuvec_last_error() { return gpuvec::api::last_error.data(); }
