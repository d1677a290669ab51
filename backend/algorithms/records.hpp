// Between host structs and a vector for each of their fields. The bytes cross as they are, and the
// device takes them apart or puts them together.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

struct RecordLayout {
    std::span<const std::uint64_t> offsets; ///< of each field, in bytes
    std::int64_t bytes;
};

/// Throws unless fields of those types lie apart within the record.
void require_within_record(const Call& call, const RecordLayout& layout,
                           std::span<const Type> types);

/// Both wait.
std::vector<Expr> upload_records(const Call& call, const RecordLayout& layout,
                                 std::span<const Type> types, const void* host, std::int64_t size);
/// Bytes that are no field's become 0.
void download_records(const Call& call, const RecordLayout& layout, std::span<const Expr> fields,
                      void* host);

} // namespace gpuvec
