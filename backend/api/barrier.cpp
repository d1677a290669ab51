#include "api/barrier.hpp"

#include "api/registry.hpp"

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

[[gnu::noinline]] gpuvec_status record_failure() noexcept {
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

void finish_unordered_work() noexcept {
    if (has_just_begun_ordering()) return;
    quietly([] {
        for (Device* device : known_devices()) {
            const Device::Claim claim(*device);
            if (device->started()) device->engine().main().wait();
        }
    });
}

void refuse_null(std::string_view name) {
    fail(GPUVEC_INVALID_ARGUMENT, "the argument `", name, "` is null");
}

} // namespace gpuvec::api

const char* gpuvec_status_name(gpuvec_status status) {
    static constexpr std::array names{"ok",
                                      "invalid_argument",
                                      "size_mismatch",
                                      "out_of_range",
                                      "out_of_memory",
                                      "no_device",
                                      "device_lost",
                                      "library_missing",
                                      "limit_exceeded",
                                      "numerical",
                                      "device_failure",
                                      "internal",
                                      "allocation_failed",
                                      "upload_failed",
                                      "launch_failed",
                                      "wait_failed",
                                      "download_failed",
                                      "file_error"};
    const auto index = static_cast<std::size_t>(status);
    return index < names.size() ? names[index] : "unknown";
}

const char* gpuvec_last_error() { return gpuvec::api::last_error.data(); }
