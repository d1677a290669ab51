#include "core/shape.hpp"

#include "core/error.hpp"

namespace gpuvec {

std::int64_t checked_size(std::string_view caller, std::uint64_t size) {
    if (size > max_elements)
        fail(GPUVEC_LIMIT_EXCEEDED, caller, ": a size of ", count_text(size),
             " is past the limit of 2^56 elements");
    return static_cast<std::int64_t>(size);
}

Shape Shape::checked_matrix(std::string_view caller, std::uint64_t rows, std::uint64_t cols) {
    const std::int64_t height = checked_size(caller, rows);
    const std::int64_t width = checked_size(caller, cols);
    if (height > 0 && width > max_elements / height)
        fail(GPUVEC_LIMIT_EXCEEDED, caller, ": a shape of ", rows, " x ", cols,
             " is past the limit of 2^56 elements");
    return matrix(height, width);
}

std::string as_text(const Shape& shape) {
    return shape.rank == 2 ? text(shape.rows, " x ", shape.cols) : text(shape.size);
}

void refuse_shapes(std::string_view caller, const Shape& a, const Shape& b,
                   std::string_view remedy) {
    fail(GPUVEC_SIZE_MISMATCH, "gpu::", caller, a.rank < 2 && b.rank < 2 ? ": sizes" : ": shapes",
         " differ: ", a, " and ", b, remedy.empty() ? "" : "; ", remedy);
}

} // namespace gpuvec
