// What the algorithms do with their operands before the work itself.
#pragma once

#include "base/error.hpp"
#include "exec/evaluate.hpp"
#include "exec/run.hpp"
#include "expr/apply.hpp"
#include "expr/constant.hpp"
#include "expr/convert.hpp"
#include "expr/term.hpp"
#include "ir/any_job.hpp"

namespace gpuvec {

class Scheduler;

/// One call of an algorithm: its name, for errors, the device that it runs on, and its axis.
struct Call {
    std::string_view name;
    Device& device;
    Axis axis = Axis::none;
    Scheduler* scheduler = nullptr; ///< if its reductions may be deferred

    Call along(Axis other) const { return {name, device, other}; }
    bool is_on_cpu() const { return device.facts().kind == GPUVEC_DEVICE_CPU; }

    template <class... Parts>
    [[noreturn]] void refuse_as(gpuvec_status status, const Parts&... parts) const {
        fail(status, "gpu::", name, ": ", parts...);
    }
    template <class... Parts> [[noreturn]] void refuse(const Parts&... parts) const {
        refuse_as(GPUVEC_INVALID_ARGUMENT, parts...);
    }

    void require_same_size(std::int64_t a, std::int64_t b) const;
    void require_same_shape(const Node& a, const Node& b) const;
    void require_ordered(Type type) const;
    /// `what` is a plural, such as "indices".
    void require_integers(const Node& value, std::string_view what) const;

    View allocate(Type type, std::int64_t size) const {
        return View::allocate(device, type, Shape::vector(size));
    }
    View zeros(Type type, const Shape& shape) const;
    View evaluated(const Node& value) const { return evaluate(value, value.type, device); }
    /// `view` itself if it has that type, and otherwise a copy that does.
    View converted(View view, Type type) const {
        return view.type == type ? std::move(view) : evaluate(*make_leaf(view), type, device);
    }

    /// `value` itself if it is in memory, and otherwise its result.
    Expr in_memory(Expr value) const;
    /// The same, with neighbouring elements.
    Expr contiguous(Expr value) const;

    /// Both wait for a value of rank 0.
    std::int64_t read_integer(Expr value) const;
    double read_real(Expr value) const;
    /// Waits for one element of a stored vector.
    std::int64_t integer_at(const Expr& leaf, std::int64_t index) const;
};

bool is_contiguous_leaf(const Node& value);

/// `count` elements of a leaf from `first` on, `step` apart.
Expr part_of(const Expr& leaf, std::int64_t first, std::int64_t count, std::int64_t step = 1);

inline Expr integer(std::int64_t value) { return constant(Type::i64, value); }

/// Integers as int32 if that holds them and `highest`, and otherwise as int64.
Expr as_indices(Expr integers, std::int64_t highest);
inline Indices read_indices(Command& command, const Expr& leaf) {
    return {command.read(leaf), size_of(leaf->type) == 8};
}

Expr as_mask(Expr value);

/// A linear algorithm on complex values, as the same on each part.
template <class Algorithm> Expr by_parts(const Expr& value, const Algorithm& algorithm) {
    return for_parts(is_complex(value->type) ? value : cast(value, complex_of(value->type)),
                     algorithm);
}

} // namespace gpuvec
