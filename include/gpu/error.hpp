#pragma once

#include <gpu/c/gpuvec.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace gpu {

/// The kinds of failure.
enum class errc : std::int32_t {
    invalid_argument = GPUVEC_INVALID_ARGUMENT,
    size_mismatch = GPUVEC_SIZE_MISMATCH,
    out_of_range = GPUVEC_OUT_OF_RANGE,
    out_of_memory = GPUVEC_OUT_OF_MEMORY,
    no_device = GPUVEC_NO_DEVICE,
    device_lost = GPUVEC_DEVICE_LOST,
    library_missing = GPUVEC_LIBRARY_MISSING,
    limit_exceeded = GPUVEC_LIMIT_EXCEEDED,
    numerical = GPUVEC_NUMERICAL,
    device_failure = GPUVEC_DEVICE_FAILURE,
    internal = GPUVEC_INTERNAL,
    allocation_failed = GPUVEC_ALLOCATION_FAILED,
    upload_failed = GPUVEC_UPLOAD_FAILED,
    launch_failed = GPUVEC_LAUNCH_FAILED,
    wait_failed = GPUVEC_WAIT_FAILED,
    download_failed = GPUVEC_DOWNLOAD_FAILED,
    file_error = GPUVEC_FILE_ERROR,
};

/// "size_mismatch"
inline const char* error_name(errc code) noexcept {
    return gpuvec_status_name(static_cast<gpuvec_status>(code));
}

/// What every failed call throws. Its operands are as they were, and the library stays usable.
class error : public std::runtime_error {
public:
    /// An error of kind `code`, whose what() is `message`.
    error(errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

    /// The kind of failure.
    errc code() const noexcept { return code_; }

private:
    errc code_;
};

namespace detail {

// Hidden, because each module has its own headers, and so that a plugin can be unloaded.
#ifndef _WIN32
[[gnu::visibility("hidden")]]
#endif
inline const bool library_is_older = gpuvec_is_older_than_headers() != 0;

[[noreturn]] inline void throw_last_error(gpuvec_status status) {
    if (library_is_older)
        throw error(errc::library_missing,
                    std::string("the gpuvec library that is loaded is release ") +
                        gpuvec_version() + ", but the program was compiled with the headers of " +
                        std::to_string(GPUVEC_VERSION_MAJOR) + '.' +
                        std::to_string(GPUVEC_VERSION_MINOR) + "; install that or a later one");
    throw error(static_cast<errc>(status), gpuvec_last_error());
}

inline void check(gpuvec_status status) {
    if (status != GPUVEC_OK || library_is_older) throw_last_error(status);
}

} // namespace detail
} // namespace gpu
