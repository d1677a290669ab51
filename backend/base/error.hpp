// The one exception of the backend. The C entry points turn it into a status and a message.
#pragma once

#include <gpu/c/gpuvec.h>

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpuvec {

class Error : public std::runtime_error {
public:
    Error(gpuvec_status status, const std::string& message)
        : std::runtime_error(message), status_(status) {}
    gpuvec_status status() const noexcept { return status_; }

private:
    gpuvec_status status_;
};

inline std::string_view as_text(std::string_view text) { return text; }
std::string as_text(std::integral auto number) { return std::to_string(number); }
std::string as_text(std::floating_point auto number) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), &digits.back(), number).ptr};
}

/// Joins strings and numbers, whatever the program's locale.
template <class... Parts> std::string text(const Parts&... parts) {
    std::string joined;
    (joined.append(as_text(parts)), ...);
    return joined;
}

template <class... Parts>
[[noreturn, gnu::noinline]] void fail(gpuvec_status status, const Parts&... parts) {
    throw Error(status, text(parts...));
}

/// For clean-ups, which have no one to tell. False if `work` failed.
template <class Work> bool quietly(const Work& work) noexcept try {
    work();
    return true;
} catch (const std::exception&) {
    return false;
}

/// "512 bytes", "96.0 GiB".
std::string bytes_text(std::uint64_t bytes);

/// A size or index as the caller most likely wrote it: a negative one reaches us as unsigned.
std::string count_text(std::uint64_t count);

} // namespace gpuvec
