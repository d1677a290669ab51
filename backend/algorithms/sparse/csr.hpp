// Sparse matrices as compressed rows: checking, building and rearranging them.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// For the memos of offsets: they are canonical, and their rows are of like lengths or not.
inline constexpr int offsets_question = INT32_MAX, even_question = INT32_MAX - 1,
                     skewed_question = INT32_MAX - 2;

/// It is *canonical* if the offsets rise from 0 to the number of entries, the columns are inside
/// the matrix and rise within each row, and both are contiguous leaves of int32.
struct Csr {
    std::int64_t rows, cols;
    Expr offsets, columns, values;

    std::int64_t entries() const { return values->shape.size; }
    Shape shape() const { return Shape::matrix(rows, cols); }
};

/// The offsets, the columns and the values of a new canonical matrix.
using CsrArrays = std::array<View, 3>;

/// Throws unless int32 holds it.
std::int64_t sparse_extent(const Call& call, std::uint64_t count, std::string_view what);

/// Throws unless the types and sizes of the three vectors go together.
void require_consistent(const Call& call, const Csr& a);

/// `a`, which is consistent, with the types and layout of a canonical matrix. Throws if it is
/// otherwise not one. Waits, unless its structure is unwritten since it was last made or checked.
Csr checked(const Call& call, Csr a);

/// For arrays that are canonical by construction, so that nothing need wait to check them.
CsrArrays vouched_for(const Call& call, CsrArrays arrays, std::int64_t cols);

CsrArrays empty_csr(const Call& call, Type type, std::int64_t rows);

/// A copy of a consistent matrix, with each row sorted and its duplicates added. Waits.
CsrArrays make_csr(const Call& call, Type type, const Csr& given);

struct Triplets {
    Expr i, j, values;
};
/// Both wait. The second takes the indices to be inside the matrix.
CsrArrays from_triplets(const Call& call, Type type, const Shape& shape, Triplets given);
CsrArrays compressed(const Call& call, Type type, const Shape& shape, Triplets given);

// These take a canonical matrix.

/// As int32.
Expr rows_of_entries(const Call& call, const Csr& a);
View to_dense(const Call& call, const Csr& a);
CsrArrays transposed(const Call& call, const Csr& a);

} // namespace gpuvec
