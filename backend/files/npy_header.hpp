// The header of NumPy's .npy format, as numpy.lib.format describes it.
#pragma once

#include "memory/shape.hpp"

#include <istream>
#include <vector>

namespace gpuvec {

struct NpyHeader {
    Type type{};
    bool is_big_endian = false;
    bool is_fortran_order = false;
    std::vector<std::uint64_t> extents;
};

/// Leaves `file` at the first element. `caller` begins the messages.
NpyHeader read_npy_header(std::string_view caller, std::istream& file);

/// All that comes before the elements, if they are little-endian and row after row.
std::string npy_header(Type type, const Shape& shape);

} // namespace gpuvec
