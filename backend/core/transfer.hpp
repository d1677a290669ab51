// Moving elements between the host and devices. Each function waits.
#pragma once

#include "core/node.hpp"

namespace gpuvec {

/// Fills `out` from host elements of its type.
void upload(const View& out, const HostRows& host);

/// `count` elements of `value` from `first` on, computed on `device`.
void download(const HostRows& host, const Node& value, std::int64_t first, std::int64_t count,
              Device& device);

/// The result of `value`, computed on its own device, in the memory of another.
View transfer(const Node& value, Device& device);

} // namespace gpuvec
