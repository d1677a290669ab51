#include "algorithms/operands.hpp"

#include "exec/transfer.hpp"
#include "expr/sources.hpp"

namespace gpuvec {

void Call::require_same_size(std::int64_t a, std::int64_t b) const {
    if (a != b) refuse_shapes(name, Shape::vector(a), Shape::vector(b));
}

void Call::require_same_shape(const Node& a, const Node& b) const {
    if (a.shape != b.shape) refuse_shapes(name, a.shape, b.shape);
}

void Call::require_ordered(Type type) const {
    if (is_complex(type))
        refuse("complex numbers have no order; use gpu::real, gpu::imag or gpu::abs");
}

void Call::require_integers(const Node& value, std::string_view what) const {
    if (!is_integer(value.type))
        refuse("the ", what, " are ", name_of(value.type), ", but must be integers");
}

View Call::zeros(Type type, const Shape& shape) const {
    return evaluated(*full(type, shape, integer(0)));
}

Expr Call::in_memory(Expr value) const {
    return value->kind == Kind::input ? std::move(value) : make_leaf(evaluated(*value));
}

Expr Call::contiguous(Expr value) const {
    return is_contiguous_leaf(*value) ? std::move(value) : make_leaf(evaluated(*value));
}

std::int64_t Call::read_integer(Expr value) const {
    std::int64_t result = 0;
    download(&result, *saturate(std::move(value), Type::i64), 0, 1, device);
    return result;
}

std::int64_t Call::integer_at(const Expr& leaf, std::int64_t index) const {
    return read_integer(part_of(leaf, index, 1));
}

double Call::read_real(Expr value) const {
    double result = 0;
    download(&result, *cast(std::move(value), Type::f64), 0, 1, device);
    return result;
}

bool is_contiguous_leaf(const Node& value) {
    return value.kind == Kind::input && HeldView(value)->is_contiguous();
}

Expr part_of(const Expr& leaf, std::int64_t first, std::int64_t count, std::int64_t step) {
    return make_leaf(HeldView(*leaf)->part(first, count, step));
}

Expr as_indices(Expr integers, std::int64_t highest) {
    const bool is_narrow = range_of(Type::i32).holds(range_of(integers->type));
    return cast(std::move(integers), is_narrow ? index_type_for(highest) : Type::i64);
}

Expr as_mask(Expr value) { return cast(std::move(value), Type::boolean); }

} // namespace gpuvec
