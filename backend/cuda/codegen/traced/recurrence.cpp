// The skeleton of a recurrence. A thread for each line keeps its state, and works through a tile in
// shared memory. Meanwhile the block's other threads store the tile before it and load the next,
// with neighbouring threads on neighbouring elements whichever way the lines lie.
#include "cuda/codegen/traced/parts.hpp"

namespace gpuvec::cuda::ptx {
namespace {

class RecurrenceTiles {
public:
    explicit RecurrenceTiles(const TracedParts& parts)
        : parts_(parts), shape_(parts.shape()), pitch_(shape_.lines + 1),
          slots_{0, shape_.steps * pitch_}, thread_(thread_index()),
          length_(parts.work(Type::i64, offsetof(LineWork, length))),
          tiles_((length_ + (shape_.steps - 1)) >> log2_of(shape_.steps)),
          first_line_(convert(Type::i64, block_index()) * shape_.lines),
          lines_left_(parts.work(Type::i64, offsetof(LineWork, lines)) - first_line_) {}

    void write() const {
        const Value has_line =
            (thread_ < shape_.lines) & (convert(Type::i64, thread_) < lines_left_);
        const Values state = zeros(parts_.types_of(TracedJob::start));
        const ThreadTile own = ThreadTile::single(first_line_ + convert(Type::i64, thread_));
        when(has_line, [&] { assign(state, parts_.read(TracedJob::start, own)[0]); });
        const Mover mover = own_mover();
        const Value turn = variable(Type::i64, 0);
        const auto exists = [&](const Value& number) { return number.as(Type::u64) < tiles_; };
        loop([&] {
            when(has_line & exists(turn - 1), [&] { take_steps(state, turn - 1); });
            when(~(thread_ < shape_.lines), [&] {
                if (stores_each()) when(exists(turn - 2), [&] { store_tile(mover, turn - 2); });
                when(exists(turn), [&] { load_tile(mover, turn); });
            });
            barrier();
            assign(turn, turn + 1);
            return turn < tiles_ + 2;
        });
        if (!stores_each()) when(has_line, [&] { parts_.write(own, {parts_.finish(state)}); });
    }

private:
    /// The first item of a thread that moves tiles. Its others are in further lines if those are
    /// rows, and otherwise at further steps.
    struct Mover {
        Value line, step, first, slot;
        int spacing, slot_spacing;
    };

    bool goes_forward() const { return shape_.form != TracedJob::Form::recur_backward; }
    bool stores_each() const { return shape_.form != TracedJob::Form::last_state; }
    Value first_step_of(const Value& number) const {
        return (goes_forward() ? number : tiles_ - 1 - number) * shape_.steps;
    }
    /// Tiles take the two halves of shared memory in turn.
    static Value half_of(const Value& number, int bytes) {
        return (convert(Type::u32, number) & 1) * bytes;
    }
    Value half_of(const Value& number) const {
        return half_of(number, 4 * shape_.words * slots_.entries);
    }

    Mover own_mover() const {
        const int across = shape_.are_rows ? shape_.steps : shape_.lines;
        const Value number = thread_ - shape_.lines;
        const Value low = number & (across - 1), high = number >> log2_of(across);
        const Value line = shape_.are_rows ? high : low, step = shape_.are_rows ? low : high;
        const int spacing = traced_threads / across;
        return {convert(Type::i64, line),
                convert(Type::i64, step),
                first_of_line(parts_, first_line_ + convert(Type::i64, line)),
                Planes::address_of(step * pitch_ + line),
                spacing,
                shape_.are_rows ? spacing : spacing * pitch_};
    }

    ThreadTile items_of(const Mover& mover, const Value& number) const {
        const Value inner = parts_.work(Type::i64, offsetof(LineWork, inner));
        const Value step = first_step_of(number) + mover.step;
        const Value lines = lines_left_ - mover.line, steps = length_ - step;
        const Value wanted =
            choose(variable(Type::i64, 0) < (shape_.are_rows ? steps : lines),
                   items_within(shape_.are_rows ? lines : steps, mover.spacing, shape_.items), 0);
        return ThreadTile::spaced(shape_.items, mover.first + step * inner,
                                  (shape_.are_rows ? length_ : inner) * mover.spacing, wanted);
    }

    void load_tile(const Mover& mover, const Value& number) const {
        const Value slot = mover.slot + half_of(number);
        for (int item = 0;
             const Values& fields : parts_.read(TracedJob::operand, items_of(mover, number)))
            slots_.write(fields, slot, item++ * mover.slot_spacing);
    }

    void store_tile(const Mover& mover, const Value& number) const {
        const Value slot = mover.slot + half_of(number);
        std::vector<Values> states;
        states.reserve(static_cast<std::size_t>(shape_.items));
        for (int item = 0; item < shape_.items; ++item)
            states.push_back(
                slots_.read(parts_.types_of(TracedJob::finish), slot, item * mover.slot_spacing));
        parts_.write(items_of(mover, number), states);
    }

    /// Each state takes the place of its operand.
    void take_steps(const Values& state, const Value& number) const {
        const Value left =
            convert(Type::i32, minimum(length_ - first_step_of(number), shape_.steps));
        const Value first = goes_forward() ? thread_ : thread_ + (left - 1) * pitch_;
        const Value slot = Planes::address_of(first) + half_of(number);
        const int stored = stores_each() ? shape_.staged[TracedJob::finish] : 0;
        const int to_next = goes_forward() ? pitch_ : -pitch_;
        const auto in_turns_of = [&](int steps) {
            while_loop([&] { return Value(steps) <= left; },
                       [&] {
                           std::vector<Values> operands;
                           operands.reserve(static_cast<std::size_t>(steps));
                           for (int step = 0; step < steps; ++step)
                               operands.push_back(slots_.read(parts_.types_of(TracedJob::operand),
                                                              slot, step * to_next));
                           for (int step = 0; const Values& operand : operands) {
                               assign(state, parts_.call(state, operand));
                               slots_.write({state.begin(), state.begin() + stored}, slot,
                                            step++ * to_next);
                           }
                           assign(slot, slot + 4 * steps * to_next);
                           assign(left, left - steps);
                       });
        };
        // Reading ahead keeps the wait for shared memory out of the chain of states.
        if (const int ahead = std::min(8, shape_.items); ahead > 1 && parts_.is_short())
            in_turns_of(ahead);
        in_turns_of(1);
    }

    const TracedParts& parts_;
    const TracedShape& shape_;
    int pitch_; ///< from step to step. It is odd, for the banks
    Planes slots_;
    Value thread_, length_, tiles_, first_line_, lines_left_;
};

} // namespace

void recur_in_tiles(const TracedParts& parts) { RecurrenceTiles(parts).write(); }

} // namespace gpuvec::cuda::ptx
