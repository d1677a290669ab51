// Moving elements between the host and devices.
#pragma once

#include "expr/leaf.hpp"

namespace gpuvec {

/// Calls `move` with the index of each chunk's first element, and their count. Staging goes chunk
/// by chunk, so that it needs little memory whatever the size.
template <class Move>
void in_chunks(std::int64_t count, Type type, Move move, std::int64_t chunk_bytes = 64 << 20) {
    const std::int64_t chunk = chunk_bytes / size_of(type);
    for (std::int64_t done = 0; done < count; done += chunk)
        move(done, std::min(chunk, count - done));
}

/// Fills `out` from host elements of its type. Waits.
void upload(const View& out, const HostRows& host);

/// `count` elements of `value` from `first` on, computed on `device`. Waits.
void download(const HostRows& host, const Node& value, std::int64_t first, std::int64_t count,
              Device& device);

/// The same for all the elements, without waiting. The caller holds a claim, and on a GPU ordering
/// has begun.
void start_upload(const View& out, const std::byte* pinned);
void start_download(std::byte* pinned, const Node& value, Device& device);

/// The result of `value`, computed on its own device, in the memory of another. Waits, unless both
/// are GPUs.
View transfer(const Node& value, Device& device);

} // namespace gpuvec
