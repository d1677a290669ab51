// Arguments that point to memory. Each has the length that the others give it, or is null.
#pragma once

#include "fuzz/call.hpp"

namespace fuzz {

/// The number of elements behind each pointer of the call.
std::uint64_t length(Call& call);

/// Of the call's latest type. It may be misaligned, or overlap memory that was passed earlier.
void* host(Call& call);
template <class T> T* host_of(Call& call) {
    call.type = sizeof(T) == 8 ? GPUVEC_U64 : sizeof(T) == 4 ? GPUVEC_U32 : GPUVEC_U8;
    return static_cast<T*>(host(call));
}
gpuvec_host_input host_input(Call& call);

/// Rows for the call's latest array or expression, and then the bytes between their beginnings.
void* host_rows(Call& call);
inline std::int64_t pitch(Call& call) { return call.pitch; }

/// The size of a struct, and then `length` of those.
std::uint64_t record_bytes(Call& call);
void* records(Call& call);

/// Mostly pinned.
void* pinned(Call& call);
std::uint64_t pinned_bytes(Call& call);
void** new_pinned(Call& call);
void* freed_pinned(Call& call);

/// `bytes` of the host's or a device's memory, which an array may borrow. Null for too many.
std::byte* foreign_bytes(Call& call, double bytes);
void* foreign(Call& call);

} // namespace fuzz
