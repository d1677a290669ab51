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

[[noreturn]] inline void throw_last_error(gpuvec_status status) {
    throw error(static_cast<errc>(status), gpuvec_last_error());
}

inline void check(gpuvec_status status) {
    if (status != GPUVEC_OK) throw_last_error(status);
}

} // namespace detail
} // namespace gpu
