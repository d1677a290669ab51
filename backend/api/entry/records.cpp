// C entry points: host structs.
#include "algorithms/records.hpp"
#include "api/call.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

RecordLayout checked_records(const Call& call, std::span<const Type> types, const uint64_t* offsets,
                             uint64_t record_bytes, const void* host, uint64_t size) {
    if (record_bytes > GPUVEC_MAX_RECORD_BYTES)
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, "a record of ", record_bytes,
                       " bytes is past the limit of ", GPUVEC_MAX_RECORD_BYTES);
    const RecordLayout layout{{&required(offsets, "offsets"), types.size()},
                              static_cast<std::int64_t>(record_bytes)};
    require_within_record(call, layout, types);
    const Shape bytes = Shape::checked_matrix(text("gpu::", call.name), size, record_bytes);
    require_host_array(host, Type::u8, bytes.size, "host");
    return layout;
}

} // namespace

gpuvec_status gpuvec_write_records(gpuvec_array* const* fields, const uint64_t* offsets,
                                   int32_t count, uint64_t record_bytes, const void* host,
                                   uint64_t size, uint32_t flags) {
    return guarded([&] {
        require_flags(flags, GPUVEC_ASSIGN_RESIZE);
        Operands operands("assign");
        std::vector<Type> types;
        for (const View& field : operands.targets(fields, count, "fields")) {
            operands.meet(&field.device());
            types.push_back(field.type);
        }
        const Call call = operands.call();
        const RecordLayout layout = checked_records(call, types, offsets, record_bytes, host, size);
        const std::vector<Expr> values =
            upload_records(call, layout, types, host, static_cast<std::int64_t>(size));
        std::vector<const Node*> sources;
        sources.reserve(values.size());
        for (const Expr& value : values) sources.push_back(value.get());
        assign_to_arrays(fields, sources, {}, flags);
    });
}

gpuvec_status gpuvec_read_records(const gpuvec_operand* fields, const uint64_t* offsets,
                                  int32_t count, uint64_t record_bytes, void* host, uint64_t size) {
    return guarded([&] {
        Operands operands("copy_to");
        const std::vector<Expr> values = operands.list(fields, count, "fields", &Operands::vector);
        std::vector<Type> types;
        types.reserve(values.size());
        for (const Expr& value : values) types.push_back(value->type);
        const Call call = operands.call();
        const RecordLayout layout = checked_records(call, types, offsets, record_bytes, host, size);
        call.require_same_size(values[0]->shape.size, static_cast<std::int64_t>(size));
        download_records(call, layout, values, host);
    });
}
