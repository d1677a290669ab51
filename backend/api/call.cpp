#include "api/call.hpp"

#include "exec/materialise.hpp"

namespace gpuvec::api {
namespace {

gpuvec_array* new_handle(View result, Axis axis) {
    result.shape.along = result.shape.rank == 1 ? axis : Axis::none;
    return to_handle(std::move(result), Array::Role::owner);
}

gpuvec_expr* new_handle(const Expr& result, Axis /*axis*/) {
    return to_handle(materialise_if_costly(result, default_device));
}

template <class Result, class Handle>
std::vector<Handle*> new_handles(std::span<const Result> results, auto discard,
                                 Axis axis = Axis::none) {
    std::vector<Handle*> handles;
    handles.reserve(results.size());
    try {
        for (const Result& result : results) handles.push_back(new_handle(result, axis));
    } catch (...) {
        for (Handle* handle : handles) discard(handle);
        throw;
    }
    return handles;
}

} // namespace

Expr Operands::any_rank(const gpuvec_operand* operand, std::string_view argument) {
    Expr value = to_expr(&required(operand, argument));
    meet(value->device);
    return value;
}

void Operands::require_rank(const Shape& shape, int rank, std::string_view argument) const {
    constexpr std::array names{"a scalar", "a vector", "a matrix"};
    if (shape.rank != rank)
        refuse(text("`", argument, "` must be ", names.at(rank), ", not ",
                    shape.rank > 2 ? text("of rank ", shape.rank) : names.at(shape.rank)));
}

Expr Operands::of_rank(int rank, const gpuvec_operand* operand, std::string_view argument) {
    Expr value = any_rank(operand, argument);
    require_rank(value->shape, rank, argument);
    return value;
}

Expr Operands::below_matrix(const gpuvec_operand* operand, std::string_view argument) {
    Expr value = any_rank(operand, argument);
    if (value->shape.rank != 0) require_rank(value->shape, 1, argument);
    return value;
}

Expr Operands::collection(const gpuvec_operand* operand, std::string_view argument) {
    Expr value = any_rank(operand, argument);
    if (value->shape.rank == 0) require_rank(value->shape, 1, argument);
    return value;
}

Expr Operands::vector_or_matrix(const gpuvec_operand* operand, std::string_view argument) {
    Expr value = collection(operand, argument);
    if (value->shape.rank != 1) require_rank(value->shape, 2, argument);
    return value;
}

std::vector<Expr> Operands::list(const gpuvec_operand* operands, std::int32_t count,
                                 std::string_view argument, decltype(&Operands::any_rank) take) {
    std::vector<Expr> values;
    for (const gpuvec_operand& operand :
         std::span(&required(operands, argument), columns(count, 1)))
        values.push_back((this->*take)(&operand, argument));
    return values;
}

std::vector<View> Operands::targets(gpuvec_array* const* arrays, std::int32_t count,
                                    std::string_view argument) {
    std::vector<View> views;
    for (const gpuvec_array* array : std::span(&required(arrays, argument), columns(count, 1)))
        views.push_back(target(array, argument));
    return views;
}

AsLines Operands::along(const Shape& shape, std::span<const std::int32_t> axes) {
    AsLines lines(call(), shape, AxisSet(name_, shape.rank, axes));
    if (shape.rank == 2) axis_ = lines.call().axis;
    return lines;
}

Expr Operands::lines(const gpuvec_operand* values, std::int32_t axis) {
    set_axis(axis);
    return matrix(values, "values");
}

const View& Operands::target(const gpuvec_array* array, std::string_view argument,
                             std::optional<int> rank) {
    const Array& found = array_of(array, argument);
    note_assignment(found);
    const View& view = found.view();
    if (rank) require_rank(view.shape, *rank, argument);
    // One without storage may be a stand-in for a vector that has no device yet.
    if (view.buffer->bytes() > 0) meet(&view.device());
    return view;
}

void Operands::meet(Device* device) {
    require_same_device(name_, device_, device);
    if (device) device_ = device;
}

Call Operands::call() const { return {name_, device_ ? *device_ : default_device(), axis_}; }

Outside Operands::outside(std::int32_t boundary, const gpuvec_operand* fill) {
    const auto rule = choice<Boundary>(boundary, GPUVEC_BOUNDARY_MIRROR, "a boundary for reading");
    if (rule == Boundary::skip) refuse(text(boundary, " is not a boundary for reading"));
    return {rule, rule == Boundary::fill ? scalar(fill, "fill") : Expr{}};
}

Type Operands::inexact(std::int32_t number) const {
    const Type type = checked_type(number);
    if (!is_floating(part_of(type)))
        refuse(text("it computes in float, double or a complex type, not in ", name_of(type)));
    return type;
}

Op Operands::combiner(std::int32_t op) const {
    return choice<Op>(op, op_limit - 1, "an operation");
}

Direction Operands::direction(std::int32_t order) const {
    return choice(order, GPUVEC_DESCENDING, "an order") == GPUVEC_ASCENDING ? Direction::ascending
                                                                            : Direction::descending;
}

std::size_t Operands::columns(std::int32_t count, std::int32_t min) const {
    if (count < min) refuse(text("the count is ", count));
    if (count > GPUVEC_MAX_COLUMNS)
        fail(GPUVEC_LIMIT_EXCEEDED, "gpu::", name_, ": a count of ", count,
             " is past the limit of ", GPUVEC_MAX_COLUMNS);
    return static_cast<std::size_t>(count);
}

void Operands::refuse(std::string_view reason) const {
    fail(GPUVEC_INVALID_ARGUMENT, "gpu::", name_, ": ", reason);
}

void hand_over(std::span<const View> results, std::span<gpuvec_array** const> outputs) {
    const auto handles = new_handles<View, gpuvec_array>(results, gpuvec_array_destroy);
    for (std::size_t index = 0; index < handles.size(); ++index) *outputs[index] = handles[index];
}

void hand_over(std::span<const View> results, gpuvec_array** outputs, Axis axis) {
    std::ranges::copy(new_handles<View, gpuvec_array>(results, gpuvec_array_destroy, axis),
                      outputs);
}

void hand_over(std::span<const Expr> results, gpuvec_expr** outputs, Axis /*axis*/) {
    std::ranges::copy(new_handles<Expr, gpuvec_expr>(results, gpuvec_expr_release), outputs);
}

} // namespace gpuvec::api
