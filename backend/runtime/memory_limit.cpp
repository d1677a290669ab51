// Reading GPUVEC_MEMORY_LIMIT.
#include "base/error.hpp"
#include "runtime/device.hpp"

#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace gpuvec {
namespace {

/// 0 if it is no unit.
double bytes_in(std::string_view unit) {
    if (unit.empty()) return 1;
    const std::size_t power = std::string_view("KMGT").find(
        static_cast<char>(std::toupper(static_cast<unsigned char>(unit[0]))));
    const std::string_view rest = unit.substr(1);
    if (power == std::string_view::npos || !(rest.empty() || rest == "B" || rest == "iB")) return 0;
    return std::ldexp(1024.0, 10 * static_cast<int>(power));
}

/// "1000000", "512M", "1.5GiB", or "40%" of `total`. Throws for anything else.
std::uint64_t parse_memory_limit(std::string_view setting, std::uint64_t total) {
    double amount = 0;
    const auto [rest, error] = std::from_chars(setting.data(), setting.data() + setting.size(),
                                               amount, std::chars_format::fixed);
    const std::string_view unit(rest, setting.data() + setting.size());
    const double bytes = amount * (unit == "%" ? static_cast<double>(total) / 100 : bytes_in(unit));
    if (error != std::errc{} || !std::isfinite(bytes) || bytes < 1)
        fail(GPUVEC_INVALID_ARGUMENT, "GPUVEC_MEMORY_LIMIT=", setting,
             ": that is not an amount of memory; write it as 512M, 1.5G or 40%");
    return static_cast<std::uint64_t>(std::min(bytes, 0x1p63));
}

} // namespace

std::uint64_t Device::read_memory_limit() {
    const char* setting = std::getenv("GPUVEC_MEMORY_LIMIT"); // NOLINT(concurrency-mt-unsafe)
    std::uint64_t unread = unread_limit;
    memory_limit_.compare_exchange_strong(
        unread, setting && *setting ? parse_memory_limit(setting, facts_.total_bytes) : no_limit);
    return memory_limit_;
}

} // namespace gpuvec
