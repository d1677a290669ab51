#include "algorithms/records.hpp"

#include "algorithms/fields.hpp"
#include "exec/transfer.hpp"

namespace gpuvec {
namespace {

/// A real value, and where its bytes are in the record.
struct Placed {
    Expr value;
    std::int64_t offset;
};

/// The bytes from `offset` on, as an unsigned integer.
Expr bytes_at(std::span<const Placed> pieces, std::int64_t offset, Type word) {
    Term sum;
    for (const auto& [value, own] : pieces) {
        if (own >= offset + size_of(word) || own + size_of(value->type) <= offset) continue;
        const Type wide =
            std::max(size_of(word), size_of(value->type)) == 8 ? Type::u64 : Type::u32;
        Term bits = cast(bit_cast(value, bits_of(value->type)), wide);
        if (own != offset)
            bits = bits.with(own > offset ? Op::shift_left : Op::shift_right,
                             8 * std::abs(own - offset));
        bits = cast(bits, word);
        sum = sum ? sum.with(Op::bit_or, bits) : bits;
    }
    return sum ? Expr(sum) : constant(word, std::int64_t{0});
}

/// A row of words for each record. Pieces of one size can be written in one pass.
View words_of(const Call& call, const RecordLayout& layout, std::int64_t size) {
    const Type word = layout.bytes % 4 == 0   ? Type::u32
                      : layout.bytes % 2 == 0 ? Type::u16
                                              : Type::u8;
    return View::allocate(call.device, word, Shape::matrix(size, layout.bytes / size_of(word)));
}

View column_of(const View& words, std::int64_t column) {
    return words.part(column, words.shape.rows, words.shape.cols);
}

} // namespace

void require_within_record(const Call& call, const RecordLayout& layout,
                           std::span<const Type> types) {
    const auto bytes = static_cast<std::uint64_t>(layout.bytes);
    std::vector<bool> is_taken(bytes);
    for (std::size_t field = 0; field < types.size(); ++field) {
        const std::uint64_t first = layout.offsets[field], size = size_of(types[field]);
        if (first > bytes || size > bytes - first)
            call.refuse("field ", field, " passes the end of the record, which has ", bytes,
                        " bytes");
        for (std::uint64_t byte = first; byte < first + size; is_taken[byte++] = true)
            if (is_taken[byte]) call.refuse("field ", field, " overlaps an earlier one");
    }
}

std::vector<Expr> upload_records(const Call& call, const RecordLayout& layout,
                                 std::span<const Type> types, const void* host, std::int64_t size) {
    const View words = words_of(call, layout, size);
    upload(words, host);
    std::vector<Placed> pieces;
    pieces.reserve(static_cast<std::size_t>(words.shape.cols));
    for (std::int64_t column = 0; column < words.shape.cols; ++column)
        pieces.push_back({make_leaf(column_of(words, column)), column * size_of(words.type)});
    const auto part_at = [&pieces](std::int64_t offset, Type type) {
        Expr bits = bytes_at(pieces, offset, bits_of(type));
        return type == Type::boolean ? cast(bits, type) : bit_cast(bits, type);
    };
    std::vector<Expr> fields;
    for (const Type type : types) {
        const auto offset = static_cast<std::int64_t>(layout.offsets[fields.size()]);
        const Type part = part_of(type);
        fields.push_back(is_complex(type) ? make_pair(part_at(offset, part),
                                                      part_at(offset + size_of(part), part))
                                          : part_at(offset, type));
    }
    return fields;
}

void download_records(const Call& call, const RecordLayout& layout, std::span<const Expr> fields,
                      void* host) {
    std::vector<Placed> pieces;
    for (auto offset = layout.offsets.begin(); const Expr& field : fields) {
        call.require_same_size(fields[0]->shape.size, field->shape.size);
        auto next = static_cast<std::int64_t>(*offset++);
        for (const Expr& part : all_parts({&field, 1}))
            pieces.push_back({part, std::exchange(next, next + size_of(part->type))});
    }
    const View words = words_of(call, layout, fields[0]->shape.size);
    for (std::int64_t column = 0; column < words.shape.cols;) {
        Columns outs;
        Fields values;
        for (; column < words.shape.cols && outs.size() < GPUVEC_MAX_COLUMNS; ++column) {
            outs.push_back(column_of(words, column));
            values.push_back(bytes_at(pieces, column * size_of(words.type), words.type));
        }
        store_fields(std::move(outs), values);
    }
    download(host, *make_leaf(words), 0, words.shape.size, call.device);
}

} // namespace gpuvec
