// From the arguments of an algorithm's C function to checked ones, and from its results to handles.
#pragma once

#include "algorithms/index/boundary.hpp"
#include "algorithms/lines.hpp"
#include "api/arguments.hpp"

namespace gpuvec::api {

/// Gathers the operands of one call, and finds the device that they share.
class Operands {
public:
    /// `name` follows "gpu::" in errors.
    explicit Operands(std::string_view name) : name_(name) {}

    Expr any_rank(const gpuvec_operand* operand, std::string_view argument);
    Expr scalar(const gpuvec_operand* operand, std::string_view argument) {
        return of_rank(0, operand, argument);
    }
    Expr vector(const gpuvec_operand* operand, std::string_view argument) {
        return of_rank(1, operand, argument);
    }
    Expr matrix(const gpuvec_operand* operand, std::string_view argument) {
        return of_rank(2, operand, argument);
    }
    /// A scalar or a vector.
    Expr below_matrix(const gpuvec_operand* operand, std::string_view argument);
    /// Anything but a scalar.
    Expr collection(const gpuvec_operand* operand, std::string_view argument);
    Expr vector_or_matrix(const gpuvec_operand* operand, std::string_view argument);
    /// At least one, each taken as by that member.
    std::vector<Expr> list(const gpuvec_operand* operands, std::int32_t count,
                           std::string_view argument,
                           decltype(&Operands::any_rank) take = &Operands::any_rank);
    /// A matrix, and the axis of the call.
    Expr lines(const gpuvec_operand* values, std::int32_t axis);
    /// An array that will be written, of that rank or else of any.
    const View& target(const gpuvec_array* array, std::string_view argument,
                       std::optional<int> rank = 1);

    /// At least one, of rank 1.
    std::vector<View> targets(gpuvec_array* const* arrays, std::int32_t count,
                              std::string_view argument);

    /// From NumPy's number of an axis to ours.
    int axis_of(const Shape& shape, std::int32_t axis) const {
        return checked_axis(name_, shape.rank, axis);
    }
    /// Once every operand has been taken. The call has an axis if the shape is a matrix's.
    AsLines along(const Shape& shape, std::span<const std::int32_t> axes);

    /// For an operand that is taken in another way. Throws if the others are on another device.
    void meet(Device* device);

    void set_axis(std::int32_t axis) { axis_ = choice<Axis>(axis, GPUVEC_PER_COLUMN, "an axis"); }

    Axis axis() const { return axis_; }

    /// Once every operand has been taken.
    Call call() const;

    /// Throws unless `number` is from 1 to `last`. `what` is its kind, such as "an order".
    template <class Enum = std::int32_t>
    Enum choice(std::int32_t number, std::int32_t last, std::string_view what) const {
        if (number < 1 || number > last) refuse(text(number, " is not ", what));
        return static_cast<Enum>(number);
    }

    /// Throws if the caller's `ddof` was negative.
    std::uint64_t ddof(std::uint64_t given) const {
        if (static_cast<std::int64_t>(given) < 0) refuse(text("ddof is ", count_text(given)));
        return given;
    }

    /// A boundary rule for reading, with its `fill` if it has one.
    Outside outside(std::int32_t boundary, const gpuvec_operand* fill);
    /// Throws unless the type of that number is float, double or complex.
    Type inexact(std::int32_t number) const;
    Op combiner(std::int32_t op) const;
    Direction direction(std::int32_t order) const;
    /// Throws unless there are from `min` to GPUVEC_MAX_COLUMNS.
    std::size_t columns(std::int32_t count, std::int32_t min) const;

    [[noreturn]] void refuse(std::string_view reason) const;

private:
    Expr of_rank(int rank, const gpuvec_operand* operand, std::string_view argument);
    void require_rank(const Shape& shape, int rank, std::string_view argument) const;

    std::string_view name_;
    Device* device_ = nullptr;
    Axis axis_ = Axis::none;
};

/// Makes a handle for every result or for none. No output may be null. Only the vectors of a call
/// with an `axis` lie along one.
void hand_over(std::span<const View> results, std::span<gpuvec_array** const> outputs);
void hand_over(std::span<const View> results, gpuvec_array** outputs, Axis axis = Axis::none);
void hand_over(std::span<const Expr> results, gpuvec_expr** outputs, Axis axis = Axis::none);

/// An entry point with one result, which `compute` returns when given the call's Operands.
template <class Handle, class Compute>
gpuvec_status compute_into(Handle** result, std::string_view name, Compute compute) {
    return guarded([&] {
        required(result, "result");
        Operands operands(name);
        const auto computed = compute(operands);
        hand_over({&computed, 1}, result, operands.axis());
    });
}

} // namespace gpuvec::api
