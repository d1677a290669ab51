// The handles that C callers hold. They are numbers, not addresses, so that any value can be
// checked without following it: a kind, an index in a table, and how often that entry was used.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

namespace gpuvec::api {

enum class HandleKind : std::uint8_t { device = 0x51, array, expr, graph, stream, event };

inline constexpr int handle_kind_shift = 56;

constexpr std::uint64_t make_handle(HandleKind kind, std::uint64_t rest) {
    return std::uint64_t{static_cast<std::uint8_t>(kind)} << handle_kind_shift | rest;
}

template <class Opaque> Opaque* as_pointer(std::uint64_t handle) {
    return reinterpret_cast<Opaque*>(handle); // NOLINT(performance-no-int-to-ptr)
}

struct HandleEntry {
    void* object;                      ///< while it is idle, the next idle entry
    std::atomic<std::uint64_t> handle; ///< without its kind while it is idle
    std::atomic<std::uint64_t> references;
    std::uint64_t epoch;
};

/// A new handle, with one reference.
std::uint64_t open_handle(HandleKind kind, void* object);

/// Null unless it is an open handle of this kind.
HandleEntry* find_entry(HandleKind kind, const void* handle) noexcept;

/// Throws unless it is an open handle of this kind. `argument` names it in the message.
HandleEntry& entry_of(HandleKind kind, const void* handle, std::string_view argument);

/// Drops a reference, and with the last closes the handle. Returns its object.
void* release_handle(HandleEntry& entry) noexcept;

/// The same, but null unless that was the last.
void* release_shared(HandleEntry& entry) noexcept;

[[noreturn]] void refuse_handle(HandleKind kind, const void* handle, std::string_view argument);

} // namespace gpuvec::api
