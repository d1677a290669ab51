#include "exec/array.hpp"

#include "base/error.hpp"
#include "exec/copy.hpp"
#include "exec/evaluate.hpp"
#include "expr/apply.hpp"
#include "memory/graph_memory.hpp"

namespace gpuvec {
namespace {

/// Growing by half keeps repeated resizing cheap; the cap keeps it from wasting device memory.
constexpr std::int64_t max_spare_bytes = std::int64_t{64} << 20;

} // namespace

Array::~Array() {
    if (variable_) {
        const auto lock = lock_variables();
        std::exchange(variable_, nullptr)->array = nullptr;
    }
    if (role_ == Role::view) view_.buffer->count_views(-1);
}

void Array::rebind(View view, Role role) noexcept {
    if (role == Role::view) view.buffer->count_views(1);
    if (role_ == Role::view) view_.buffer->count_views(-1);
    view_ = std::move(view);
    role_ = role;
}

View Array::emptied() const {
    return View::allocate(view_.device(), view_.type, Shape::empty(rank_));
}

std::unique_ptr<Array> Array::empty_like() const {
    auto empty = std::make_unique<Array>(emptied(), role_);
    empty->rank_ = rank_;
    return empty;
}

void Array::take(Array& source) {
    View left = source.emptied();
    {
        const auto lock = lock_variables();
        variable()->successor = nullptr;
        if (source.variable_) source.variable_->successor = variable_;
    }
    rank_ = source.rank_;
    rebind(source.view_, source.role_);
    source.settle_in(std::move(left));
}

const std::shared_ptr<Variable>& Array::variable() {
    if (!variable_) variable_ = std::make_shared<Variable>(*this);
    return variable_;
}

std::int64_t Array::capacity() const {
    if (role_ == Role::view) return view_.shape.size;
    return static_cast<std::int64_t>(view_.buffer->bytes()) / size_of(view_.type);
}

void Array::require_vector(std::string_view action) const {
    if (role_ == Role::view || view_.shape.rank != 1)
        fail(GPUVEC_INVALID_ARGUMENT, action,
             ": only a vector can change its size, and this is a view or has another rank");
}

View Array::with_shape(const Shape& shape) const {
    if (shape.size <= capacity()) return view_.with(Layout::dense(shape));
    return View::allocate(view_.device(), view_.type, shape);
}

View Array::moved(std::int64_t capacity) const {
    View larger = with_shape(Shape::vector(capacity)).part(0, view_.shape.size);
    copy(view_, larger);
    return larger;
}

void Array::reserve(std::int64_t wanted) {
    require_vector("reserve");
    if (wanted > capacity()) view_ = moved(wanted);
}

void Array::resize(std::int64_t size, const Node* fill) {
    require_vector("resize");
    const std::int64_t old_size = view_.shape.size;
    const std::int64_t spare = std::min(old_size / 2, max_spare_bytes / size_of(view_.type));
    View resized =
        (size > capacity() ? moved(std::max(size, old_size + spare)) : view_).part(0, size);
    if (fill && size > old_size) assign(resized.part(old_size, size - old_size), *fill, false);
    view_ = std::move(resized);
}

View Array::room_for(const Node& value, bool takes_axis) const {
    if (role_ == Role::view || view_.shape.rank < 2) require_vector("gpu::assign");
    if (value.shape.rank == 0) return view_;
    if (value.shape.rank != view_.shape.rank)
        refuse_shapes("assign", view_.shape, value.shape, "use gpu::flatten or gpu::reshape");
    Shape shape = value.shape;
    shape.along = axis_after(view_.shape.along, shape.along, takes_axis);
    if (view_.buffer->bytes() == 0 && value.device)
        return View::allocate(*value.device, view_.type, shape);
    require_same_device("assign", &view_.device(), value.device);
    return with_shape(shape);
}

bool Array::can_leave(const View& room) const {
    return is_owner() && room.buffer.get() == view_.buffer.get() &&
           room.buffer->is_private_to(&room == &view_ ? 1 : 2) && !is_recorded() &&
           !Current<GraphMemory>::get();
}

void Array::overwrite(const Node& value, bool last_use) {
    if (can_leave(view_)) assign_or_move(view_, value, last_use);
    else assign(view_, value, last_use);
}

void Array::replace(const Node& value, bool last_use, bool takes_axis) {
    // The usual case, which need not count a further reference to the buffer.
    if (is_owner() && value.shape.rank > 0 && value.shape.size > 0 && value.shape == view_.shape) {
        overwrite(value, last_use);
        return set_axis(axis_after(view_.shape.along, value.shape.along, takes_axis));
    }
    View room = room_for(value, takes_axis);
    if (can_leave(room)) assign_or_move(room, value, last_use);
    else if (&*room.buffer == &*view_.buffer) assign(room, value, last_use);
    else initialise(room, value);
    settle_in(std::move(room));
}

} // namespace gpuvec
