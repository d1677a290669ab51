// What an array handle stands for: an owner, which can change its shape, or a view, which cannot.
#pragma once

#include "exec/copy_on_write.hpp"

#include <memory>
#include <mutex>

namespace gpuvec {

class Array;

/// An Array as graphs know it. It outlives the array. All are guarded by `lock_variables`.
struct Variable {
    explicit Variable(Array& owner) : array(&owner) {}
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;
    /// Iterative, because a vector can be moved more often than the stack is deep.
    ~Variable() {
        while (successor.use_count() == 1) successor = std::move(successor->successor);
    }

    Array* array; ///< null once it is destroyed
    /// The one that it was last moved to, which takes its place once it is destroyed.
    std::shared_ptr<Variable> successor;
};

[[nodiscard]] inline std::unique_lock<std::mutex> lock_variables() {
    static auto* const leaked = new std::mutex;
    return std::unique_lock(*leaked);
}

/// Each member changes the array only once nothing more can fail.
class Array {
public:
    enum class Role : std::uint8_t { owner, view };

    Array(View view, Role role) noexcept
        : view_(std::move(view)), role_(role), rank_(view_.shape.rank) {
        if (role == Role::view) view_.buffer->count_views(1);
    }
    Array(const Array&) = delete;
    Array& operator=(const Array&) = delete;
    ~Array();

    const View& view() const { return view_; }
    Role role() const { return role_; }
    bool is_owner() const { return role_ == Role::owner; }
    std::int64_t capacity() const;

    void reserve(std::int64_t wanted);
    /// New elements take `fill`, if there is one.
    void resize(std::int64_t size, const Node* fill);

    /// Where `value` would go if the array took its shape. Once it is written, `settle_in` that.
    /// See `axis_after` for `takes_axis`.
    View room_for(const Node& value, bool takes_axis = false) const;
    /// Whether that, which is or was taken from its own view, could as well be new storage.
    bool can_leave(const View& room) const;
    void settle_in(View room) noexcept { rebind(std::move(room), role_); }

    /// Keeps its shape.
    void overwrite(const Node& value, bool last_use);
    /// Takes the shape of its source.
    void replace(const Node& value, bool last_use, bool takes_axis);

    /// The same for `size` elements that `fill` writes to the view that it is given.
    template <class Fill> void replace_by(std::int64_t size, const Fill& fill) {
        require_vector("gpu::assign");
        View resized = with_shape(Shape::vector(size));
        if (can_leave(resized))
            if (std::optional<View> fresh = leave_to_readers(resized)) resized = std::move(*fresh);
        fill(resized);
        view_ = std::move(resized);
    }

    /// The result of a reduction lies along an axis of the matrix. An array that is given a value
    /// with another axis is left with none, unless it `takes_axis`.
    static Axis axis_after(Axis own, Axis given, bool takes_axis) {
        return takes_axis || given == own ? given : Axis::none;
    }
    void set_axis(Axis axis) noexcept { view_.shape.along = axis; }

    void rebind(View view, Role role) noexcept;
    /// What it holds once it has been moved from. A scalar then reads as zero.
    View emptied() const;
    std::unique_ptr<Array> empty_like() const;
    bool is_empty_scalar() const { return rank_ == 0 && view_.shape.size == 0; }
    /// Moves the elements of `source` here, and leaves both the variables that they were.
    void take(Array& source);

    /// Made at first use. The caller holds `lock_variables`.
    const std::shared_ptr<Variable>& variable();
    /// Whether a graph follows it.
    bool is_recorded() const { return variable_.use_count() > 1; }

private:
    void require_vector(std::string_view action) const;
    View with_shape(const Shape& shape) const;
    View moved(std::int64_t capacity) const;

    View view_;
    Role role_;
    std::uint8_t rank_;
    std::shared_ptr<Variable> variable_;
};

} // namespace gpuvec
