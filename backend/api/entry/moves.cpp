// C entry points: moving values between a wrapper's variables.
#include "api/arguments.hpp"
#include "memory/late_errors.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

/// Whether a view, a graph or the application would notice if the array changed its storage.
bool is_shared(const Array& array) {
    const Buffer& buffer = *array.view().buffer;
    if (buffer.has_views() || buffer.is_exposed()) return true;
    const Recording* recording = Recording::current();
    return recording ? !recording->memory().has_made(buffer) : array.is_recorded();
}

/// The same, or some work has its storage. Deferred work has that of each new result.
bool must_stay(const Array& array) {
    return is_shared(array) || (!Recording::current() && array.view().buffer->use_count() > 1);
}

/// As `x = x + 1` would, where that differs from taking over the storage of `result`.
bool try_writing_in_place(Array& target, const Array& result, bool takes_axis) {
    const View& from = result.view();
    const View& to = target.view();
    if (!target.is_owner() || !result.is_owner() || from.type != to.type ||
        from.shape.rank != to.shape.rank || &from.device() != &to.device() ||
        from.shape.size == 0 || from.shape.size > target.capacity() || !must_stay(target) ||
        is_shared(result))
        return false;
    const CallScope scope;
    if (to.shape.rank == 0) assign(to, *make_leaf(from), true);
    else target.replace(*make_leaf(from), true, takes_axis);
    return true;
}

/// The handles stay with their variables, which is how graphs know those.
void move_elements(gpuvec_array*& to, gpuvec_array*& from, bool is_result) {
    if (!to) to = to_handle(unnoted_array_of(from, "from").empty_like());
    if (!from) from = to_handle(unnoted_array_of(to, "to").empty_like());
    Array& source = array_of(from, "from");
    Array& target = replaced_array_of(to, "to");
    if (Recording* recording = Recording::current(); recording && !is_result) {
        recording->arrays.note_moved(source);
        recording->arrays.note_moved(target);
    }
    target.take(source);
}

/// False if `work` failed. A move cannot, so the error is kept for later.
template <class Work> bool deferring_errors(const Work& work) noexcept {
    const gpuvec_status status = guarded_lightly(work);
    if (status == GPUVEC_OK) return true;
    quietly([status] {
        const Error error(status, text("an earlier assignment: ", gpuvec_last_error()));
        if (Recording* recording = Recording::current())
            recording->spoil(std::make_exception_ptr(error));
        else raise_at_next_wait(error);
    });
    return false;
}

} // namespace

gpuvec_status gpuvec_array_move(gpuvec_array** to, gpuvec_array** from, uint32_t flags) {
    return guarded_lightly([&] {
        require_flags(flags, GPUVEC_MOVE_RESULT | GPUVEC_MOVE_AXIS);
        Array* target = required(to, "to") ? &unnoted_array_of(*to, "to") : nullptr;
        Array* source = required(from, "from") ? &unnoted_array_of(*from, "from") : nullptr;
        if (target == source) return;
        for (const Array* changed : {target, source})
            if (changed && changed->is_owner()) note_assignment(*changed);
        const bool is_result = (flags & GPUVEC_MOVE_RESULT) != 0;
        const bool takes_axis = (flags & GPUVEC_MOVE_AXIS) != 0;
        const auto axis_of = [](const Array* array) {
            return array ? array->view().shape.along : Axis::none;
        };
        const Axis axis = Array::axis_after(axis_of(target), axis_of(source), takes_axis);

        bool is_done = false;
        if (is_result && target && source)
            deferring_errors([&] {
                is_done = try_writing_in_place(replaced_array_of(*to, "to"), *source, takes_axis);
            });
        if (!is_done && (Recording::current() || (target && target->is_recorded()) ||
                         (source && source->is_recorded())))
            is_done = deferring_errors([&] { move_elements(*to, *from, is_result); });
        if (!is_done) gpuvec_array_destroy(std::exchange(*to, std::exchange(*from, nullptr)));
        if (*to) unnoted_array_of(*to, "to").set_axis(axis);
    });
}

int32_t gpuvec_array_is_recorded(const gpuvec_array* array) {
    bool is_recorded = false;
    if (array)
        deferring_errors([&] {
            Array& found = unnoted_array_of(array, "array");
            Recording* recording = Recording::current();
            is_recorded = found.is_owner() &&
                          (recording ? !recording->arrays.has_made(found) : found.is_recorded());
        });
    return is_recorded ? 1 : 0;
}

gpuvec_expr* gpuvec_expr_copy(const gpuvec_expr* expr) {
    const Recording* recording = Recording::current();
    gpuvec_expr* copy = nullptr;
    if (expr && (is_in_loop_body() || (recording && recording->is_for_replaying()) ||
                 RecordedExpressions::is_followed(expr)))
        deferring_errors([&] {
            const CallScope scope;
            gpuvec_operand value{GPUVEC_OPERAND_EXPR, 0, {}};
            value.as.expr = expr;
            copy = to_handle(to_expr(&value));
        });
    return copy || gpuvec_expr_retain(expr) != GPUVEC_OK ? copy : const_cast<gpuvec_expr*>(expr);
}

void gpuvec_expr_note_move(const gpuvec_expr* to, const gpuvec_expr* from) {
    deferring_errors([&] {
        if (Recording* recording = Recording::current()) {
            if (to) recording->expressions.note_replaced(to);
            if (from) recording->expressions.note_taken(from);
        }
        if (const HandleEntry* entry = find_entry(HandleKind::expr, to))
            note_assignment(entry->epoch);
        RecordedExpressions::note_moved(to);
        RecordedExpressions::note_moved(from);
    });
}
