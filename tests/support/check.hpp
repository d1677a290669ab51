// Checks that the tests share.
#pragma once

#include <doctest/doctest.h>
#include <gpu/gpu.hpp>

#include <limits>
#include <sstream>
#include <string>

template <class T> struct doctest::StringMaker<std::vector<T>> {
    static doctest::String convert(const std::vector<T>& values) {
        std::ostringstream text;
        text.precision(17);
        for (std::size_t i = 0; i < values.size() && i < 40; ++i)
            text << (i > 0 ? ", " : "") << +values[i];
        return ("{" + text.str() + "}").c_str();
    }
};

/// The elements of `value`, which must be of `Type`.
#define CHECK_ELEMENTS(value, Type, ...) CHECK((value).to_host() == std::vector<Type>{__VA_ARGS__})

/// `statement` throws a gpu::error with that code, whose text contains `part`.
#define CHECK_ERROR(statement, error_code, part)                                         \
    do {                                                                                 \
        const gpu::error caught = test::error_of([&] { static_cast<void>(statement); }); \
        INFO(std::string(caught.what()));                                                \
        CHECK(caught.code() == gpu::errc::error_code);                                   \
        CHECK(std::string(caught.what()).find(part) != std::string::npos);               \
    } while (false)

namespace test {

using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

inline constexpr float nan = std::numeric_limits<float>::quiet_NaN();
inline constexpr float inf = std::numeric_limits<float>::infinity();

inline bool is_simulated() { return gpu::default_device().name() == "simulated GPU"; }

/// Enough elements for a GPU to use its kernels of many items, and no multiple of a tile.
inline std::size_t large_size() { return is_simulated() ? 4500 : 300'007; }

inline gpu::error error_of(const auto& statement) {
    try {
        statement();
    } catch (const gpu::error& error) {
        return error;
    }
    return {gpu::errc::internal, "nothing was thrown"};
}

inline std::string printed(const auto& value) {
    std::ostringstream text;
    text << value;
    return text.str();
}

/// {f(0), f(1), ...}
template <class T> std::vector<T> table(std::size_t size, auto f) {
    std::vector<T> values(size);
    for (std::size_t i = 0; i < size; ++i) values[i] = static_cast<T>(f(i));
    return values;
}

/// What the default device has done since this was made.
class Meter {
public:
    u64 kernels() const { return device_.usage().kernels - start_.kernels; }
    u64 allocations() const { return device_.usage().allocations - start_.allocations; }
    i64 bytes() const {
        return static_cast<i64>(device_.usage().bytes_in_use - start_.bytes_in_use);
    }

private:
    gpu::device device_ = gpu::default_device();
    gpu::device_usage start_ = device_.usage();
};

class LimitScope {
public:
    explicit LimitScope(u64 bytes) { device_.set_memory_limit(bytes); }
    LimitScope(const LimitScope&) = delete;
    LimitScope& operator=(const LimitScope&) = delete;
    ~LimitScope() { device_.set_memory_limit(gpu::no_memory_limit); }

private:
    gpu::device device_ = gpu::default_device();
};

} // namespace test
