#include "api/arguments.hpp"

#include "api/registry.hpp"
#include "core/constant.hpp"

namespace gpuvec::api {

Type checked_type(std::int32_t type) {
    if (type < 1 || static_cast<std::size_t>(type) >= type_limit)
        fail(GPUVEC_INVALID_ARGUMENT, type, " is not an element type");
    return static_cast<Type>(type);
}

Shape checked_shape(std::string_view caller, std::int32_t rank, const std::uint64_t* shape) {
    if (rank < 0) fail(GPUVEC_INVALID_ARGUMENT, caller, ": the rank is ", rank);
    if (rank > 1)
        fail(GPUVEC_LIMIT_EXCEEDED, caller, ": a rank of ", rank, " is past the limit of 1");
    return rank == 0 ? Shape{} : Shape::vector(checked_size(caller, required(shape, "shape")));
}

Expr to_expr(const gpuvec_operand* operand) {
    switch (required(operand, "operand").kind) {
    case GPUVEC_OPERAND_ARRAY:
        return make_leaf(required(operand->as.array, "operand.as.array").view());
    case GPUVEC_OPERAND_EXPR:
        return Expr::share(required(from_handle(operand->as.expr), "operand.as.expr"));
    case GPUVEC_OPERAND_EMPTY: {
        const Type type = checked_type(operand->type);
        return make_alias(make_constant(type, 0), type, Shape::vector(0));
    }
    case GPUVEC_OPERAND_VALUE: {
        const Type type = checked_type(operand->type);
        if (is_floating(type)) return constant(type, operand->as.f);
        return constant(type, operand->as.u);
    }
    default: fail(GPUVEC_INVALID_ARGUMENT, operand->kind, " is not a kind of operand");
    }
}

Device& device_for(const Node& value) { return value.device ? *value.device : default_device(); }

} // namespace gpuvec::api
