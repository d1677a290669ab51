// NumPy's .npy files, which pass through the host a chunk at a time.
#pragma once

#include "expr/leaf.hpp"

#include <optional>

namespace gpuvec {

/// `path` is UTF-8. Throws unless the file has the type and the rank that are given.
View load_npy(std::string_view path, std::optional<Type> type, std::optional<int> rank,
              Device& device);

/// Computes `value` on `device`. A failure leaves the old file as it was.
void save_npy(std::string_view path, const Node& value, Device& device);

} // namespace gpuvec
