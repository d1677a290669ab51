#include "cuda/codegen/body.hpp"

#include "cuda/codegen/arguments.hpp"
#include "cuda/codegen/draws.hpp"
#include "cuda/codegen/part_keys.hpp"

#include <map>

namespace gpuvec::cuda::ptx {
namespace {

/// These are cheaper for several items at once.
bool is_bunched(const Clause& clause) {
    return clause.kind == Kind::operation && clause.type == Type::f32 && clause.way != Way::fixed &&
           is_one_of(clause.op, Op::divide, Op::sqrt);
}

/// Items go through the clauses in bunches, so few values are alive at once. A program with a loop
/// has one item.
class Body {
public:
    /// It runs the `clauses` from `begin` on.
    Body(std::span<const Clause> clauses, std::size_t begin, const ArgumentOffsets& offsets,
         const ThreadTile& tile, std::span<const Value> parameters = {})
        : clauses_(clauses), begin_(begin), offsets_(offsets), tile_(tile), parameters_(parameters),
          values_(clauses_.size(), Values(static_cast<std::size_t>(tile.items()))) {}

    std::vector<Values> run(const ReduceRow& reduce_row) {
        for (std::size_t begin = begin_, end = begin_; begin < clauses_.size(); begin = end) {
            while (end < clauses_.size() && clauses_[end].kind != Kind::reduce) ++end;
            add_sources(begin, end);
            add_in_bunches(begin, end);
            if (end < clauses_.size()) end = add_reductions(end, reduce_row);
        }
        std::vector<Values> staged;
        for (std::size_t index = begin_; index < clauses_.size(); ++index) {
            if (clauses_[index].kind == Kind::output) tile_.write(array_of(index), values_[index]);
            if (clauses_[index].kind == Kind::stage) staged.push_back(values_[index]);
        }
        for (const auto& [index, miss] : misses_)
            when(miss.has_happened, [&, index = index, missed = miss.index] {
                paste(key_of(PartName::report), {convert(Type::i64, missed)}, {}, 0, {own(index)});
            });
        return staged;
    }

private:
    /// A gather reports a bad index only at the end, so that no branch stands between the loads.
    struct Miss {
        Value has_happened, index;
    };

    std::size_t own(std::size_t index) const { return offsets_.of_clause[index][own_index]; }
    Array array_of(std::size_t index) const {
        return {clauses_[index].type, clauses_[index].way, own(index)};
    }
    bool has(Kind kind) const {
        return std::ranges::count(clauses_.subspan(begin_), kind, &Clause::kind) > 0;
    }

    /// Of a wider value its low half.
    Value operand(std::size_t index, std::size_t which, int item, Type type) const {
        const std::uint16_t source = clauses_[index].operands.at(which);
        if (source == Clause::constant) return argument(type, offsets_.of_clause[index].at(which));
        const Value& value = values_[source].at(static_cast<std::size_t>(item));
        return convert(bits_of(type), value.as(bits_of(value.type))).as(type);
    }

    // ---- What needs no other clause

    void add_sources(std::size_t begin, std::size_t end) {
        constexpr std::size_t max_early_reads = 64; // more would not stay in registers
        std::vector<std::size_t> inputs;
        std::vector<Array> arrays;
        for (std::size_t index = begin; index < end; ++index) {
            const Clause& clause = clauses_[index];
            if (clause.kind == Kind::parameter)
                values_[index][0] = variable(clause.type, parameters_[number(clause.op)]);
            if (clause.kind == Kind::random) values_[index] = draws(index);
            if (clause.kind == Kind::position) values_[index] = positions(index, clause.type);
            if (clause.kind == Kind::gather && clause.way != Way::inside)
                misses_[index] = {variable(Type::boolean, 0),
                                  variable(clause.way == Way::far ? Type::i64 : Type::i32, 0)};
            if (clause.kind != Kind::input || clause.way == Way::follows) continue;
            if (clause.way == Way::single || clause.way == Way::fixed) {
                const Value address = clause.way == Way::single
                                          ? argument(Type::u64, own(index))
                                          : tile_.addresses(array_of(index))[0];
                std::ranges::fill(values_[index], load(clause.type, {address}));
            } else if (clause.leads_run()) {
                loaded_.emplace(index, tile_.read_run(array_of(index), clause.operands[1]));
            } else if (arrays.size() < max_early_reads || has(Kind::loop)) {
                inputs.push_back(index);
                arrays.push_back(array_of(index));
            }
        }
        // With a gather, the cache is better spent on its table than on what is read in order.
        for (auto index = inputs.begin(); Loaded & items : tile_.read(arrays, has(Kind::gather)))
            loaded_.emplace(*index++, std::move(items));
        if (has(Kind::gather)) elements_ = tile_.elements();
    }

    Values positions(std::size_t index, Type type) const {
        Values each;
        if (tile_.is_2d()) each = tile_.addresses(array_of(index));
        for (int item = 0; std::ssize(each) < tile_.items(); ++item)
            each.push_back(tile_.position(item));
        for (Value& position : each) position = convert(type, position.as(Type::i64));
        return each;
    }

    Values draws(std::size_t index) const {
        const std::size_t seed = offsets_.of_clause[index][own_index + 1];
        const Generator generator{clauses_[index].type, seed + offsetof(Seed, key)};
        const Value start = argument(Type::u64, seed + offsetof(Seed, position));
        if (!tile_.is_2d() && !tile_.is_spaced())
            return generator.neighbours(start + tile_.position(), tile_.items());
        Values each = positions(index, Type::u64);
        for (Value& position : each) position = generator.draw(start + position);
        return each;
    }

    void add_in_bunches(std::size_t begin, std::size_t end) {
        const int widest =
            std::ranges::any_of(clauses_.subspan(begin, end - begin), is_bunched) ? 4 : 1;
        for (first_ = 0; first_ < tile_.items(); first_ += bunch_) {
            for (bunch_ = widest; first_ + bunch_ > tile_.items();) bunch_ /= 2;
            add(begin, end);
        }
    }

    /// Those of one value that follow each other. Returns their end.
    std::size_t add_reductions(std::size_t begin, const ReduceRow& reduce_row) {
        const Clause& first = clauses_[begin];
        std::size_t end = begin + 1;
        while (clauses_[end].kind == Kind::reduce && clauses_[end].operands == first.operands &&
               first.operands[0] != Clause::constant &&
               size_of(clauses_[end].type) == size_of(first.type))
            ++end;
        Values items;
        for (int item = 0; item < tile_.items(); ++item)
            items.push_back(operand(begin, 0, item, bits_of(first.type)));
        for (std::size_t index = begin; Values & words : reduce_row(begin, end, items))
            values_[index++] = std::move(words);
        return end;
    }

    // ---- The clauses, for one bunch

    void add(std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            if (clauses_[index].kind == Kind::loop) index = add_loop(index);
            else if (bunch_ > 1 && is_bunched(clauses_[index])) add_at_once(index);
            else
                for (int item = first_; item < first_ + bunch_; ++item)
                    add_item(index, item, values_[index].at(static_cast<std::size_t>(item)));
        }
    }

    void add_at_once(std::size_t index) {
        Values operands;
        for (std::size_t which = 0; which < clauses_[index].arity; ++which)
            for (int item = first_; item < first_ + bunch_; ++item)
                operands.push_back(operand(index, which, item, Type::f32));
        const PartName name = bunch_ == 2 ? PartName::two_at_once : PartName::four_at_once;
        std::ranges::copy(
            paste(key_of(name, clauses_[index].op, Type::f32), operands, Type::f32, bunch_),
            values_[index].begin() + first_);
    }

    void add_item(std::size_t index, int item, Value& value) {
        const Clause& clause = clauses_[index];
        const auto moved = [&] { return operand(index, 0, item, bits_of(clause.compute_type())); };
        if (clause.way == Way::fixed && item > 0) {
            value = values_[index][0];
            return;
        }
        switch (clause.kind) {
        case Kind::input:
            if (clause.way == Way::single || clause.way == Way::fixed) break;
            if (clause.way == Way::follows) {
                value = loaded_.at(clause.operands[0]).item(item + clause.operands[1]);
                break;
            }
            if (!loaded_.contains(index))
                loaded_.emplace(index, tile_.read(std::array{array_of(index)}, false)[0]);
            value = loaded_.at(index).item(item);
            break;
        case Kind::operation:
            if (!streams_.contains(index)) value = operation(index, item);
            break;
        case Kind::gather:
            value = clause.way == Way::inside ? gather_inside(index, item) : gather(index, item);
            break;
        case Kind::field: value = field(clause); break;
        case Kind::copy:
        case Kind::variable: value = variable(clause.compute_type(), moved()); break;
        case Kind::output:
        case Kind::stage: value = moved(); break;
        case Kind::update: assign(values_[clause.operands[1]][0], moved()); break;
        case Kind::test:
            jump(open_.back().exit, moved() == 0);
            open_.back().condition = clause.operands[0];
            break;
        default: break;
        }
    }

    Value field(const Clause& clause) const {
        const Value* words = &values_[clause.operands[0]].at(number(clause.op) / 4);
        if (size_of(clause.type) == 4) return words[0];
        return instruction(Type::u64, "mov.b64", text("{", words[0], ",", words[1], "}"));
    }

    Value operation(std::size_t index, int item) const {
        const Clause& clause = clauses_[index];
        const Type result = clause.compute_type();
        if (clause.draws() || clause.divides_by_constant())
            return paste(key_of(PartName::by_constant, clause.op, clause.type),
                         {operand(index, 0, item, clause.type)}, result, 1,
                         {offsets_.of_clause[index][1]})[0];
        // A thread that is still in a loop has passed its test.
        if (clause.op == Op::where &&
            std::ranges::count(open_, clause.operands[0], &OpenLoop::condition) > 0)
            return variable(result, operand(index, 1, item, result));
        Values operands;
        for (std::size_t which = 0; which < clause.arity; ++which)
            operands.push_back(
                operand(index, which, item,
                        clause.op == Op::where && which == 0 ? Type::u32 : clause.type));
        return paste(key_of(PartName::operation, clause.op, clause.type), operands, result, 1)[0];
    }

    /// Only items that are no elements can be outside.
    Value gather_inside(std::size_t index, int item) const {
        const Type type = clauses_[index].type;
        const Value last = argument(Type::u32, own(index) + offsetof(Table, size)) - 1;
        const Value at = minimum(operand(index, 0, item, Type::u32), last);
        const Value table = argument(Type::u64, own(index) + offsetof(Table, address));
        return load(type, {instruction(Type::u64, "mad.wide.u32", at, size_of(type), table)});
    }

    Value gather(std::size_t index, int item) const {
        const Miss& miss = misses_.at(index);
        const Value at = operand(index, 0, item, bits_of(miss.index.type));
        const Value is_inside = at < argument(at.type, own(index) + offsetof(Table, size));
        Value is_bad = ~is_inside;
        if (!elements_.are_all()) is_bad = is_bad & elements_.has(static_cast<std::size_t>(item));
        assign(miss.has_happened, miss.has_happened | is_bad);
        assign(miss.index, choose(is_bad, at, miss.index));
        const Value address = argument(Type::u64, own(index) + offsetof(Table, address)) +
                              convert(Type::u64, choose(is_inside, at, 0)) *
                                  argument(Type::u64, own(index) + offsetof(Table, step));
        return choose(is_inside, load(clauses_[index].type, {address}), 0);
    }

    // ---- Loops

    struct OpenLoop {
        std::string exit;
        std::size_t condition = SIZE_MAX; ///< the clause that its test has read in this round
    };

    /// If the clause draws at the round of `loop` plus something from before that, the something.
    std::optional<std::size_t> start_of_draws(std::size_t index, std::size_t loop) const {
        const auto as = [this](std::size_t which, Op op) {
            const bool matches = which != Clause::constant &&
                                 clauses_[which].kind == Kind::operation &&
                                 clauses_[which].op == op;
            return matches ? &clauses_[which] : nullptr;
        };
        const Clause* sum =
            clauses_[index].draws() ? as(clauses_[index].operands[0], Op::add) : nullptr;
        const Clause* round = sum ? as(sum->operands[1], Op::to_i64) : nullptr;
        if (!round || sum->operands[0] >= loop || round->operands[0] != loop) return {};
        return sum->operands[0];
    }

    /// Returns the index of its end.
    std::size_t add_loop(std::size_t start) {
        std::size_t end = start;
        while (clauses_[end].kind != Kind::repeat || clauses_[end].operands[0] != start) ++end;
        std::vector<std::size_t> streamed;
        // Each loop with streams multiplies the code of those within it.
        for (std::size_t index = start; index < end && open_.size() < 2; ++index) {
            const auto position = start_of_draws(index, start);
            if (!position) continue;
            const Generator generator{clauses_[index].compute_type(), offsets_.of_clause[index][1]};
            streams_.insert_or_assign(index,
                                      DrawStream(generator, values_[*position][0].as(Type::u64)));
            streamed.push_back(index);
        }

        const Value round = variable(Type::u32, 0), cap = argument(Type::u32, own(start));
        const std::string exit = Kernel::current().new_label();
        const auto add_round = [&](int turn) {
            open_.push_back({exit});
            values_[start][0] = round + turn;
            for (const std::size_t index : streamed)
                values_[index][0] = streams_.at(index).next(turn);
            add(start + 1, end);
            open_.pop_back();
        };
        // Counting is much of a short round's work.
        if (constexpr int unrolled = 8; is_short(start, end)) {
            when(round + unrolled <= cap, [&] {
                loop([&] {
                    for (int turn = 0; turn < unrolled; ++turn) add_round(turn);
                    assign(round, round + unrolled);
                    return round + unrolled <= cap;
                });
            });
            jump(exit, cap <= round);
        }
        const int turns = streamed.empty() ? 1 : DrawStream::period;
        loop([&] {
            for (int turn = 0; turn < turns; ++turn) {
                if (turn > 0) jump(exit, cap <= round + turn);
                add_round(turn);
            }
            assign(round, round + turns);
            return round < cap;
        });
        place(exit);
        return end;
    }

    bool is_short(std::size_t start, std::size_t end) const {
        return end - start <= 33 &&
               std::ranges::all_of(
                   clauses_.subspan(start + 1, end - start - 1), [](const Clause& clause) {
                       return clause.kind == Kind::test || clause.kind == Kind::update ||
                              (clause.kind == Kind::operation && is_cheap(clause.op, clause.type));
                   });
    }

    std::span<const Clause> clauses_;
    std::size_t begin_;
    const ArgumentOffsets& offsets_;
    const ThreadTile& tile_;
    std::span<const Value> parameters_;
    int bunch_ = 1;
    int first_ = 0;              ///< the item that begins the bunch
    std::vector<Values> values_; ///< of each clause, for each item; or an accumulator's words
    Elements elements_;
    // These three are by clause.
    std::map<std::size_t, Loaded> loaded_;
    std::map<std::size_t, Miss> misses_;
    std::map<std::size_t, DrawStream> streams_;
    std::vector<OpenLoop> open_;
};

} // namespace

std::vector<Values> run_body(const Signature& signature, const ArgumentOffsets& offsets,
                             const ThreadTile& tile, const ReduceRow& reduce_row) {
    return Body(signature.clauses, 0, offsets, tile).run(reduce_row);
}

std::vector<Values> run_clauses(const Signature& signature, const ArgumentOffsets& offsets,
                                const ThreadTile& tile, std::pair<std::size_t, std::size_t> range,
                                const Values& parameters) {
    return Body(std::span(signature.clauses).first(range.second), range.first, offsets, tile,
                parameters)
        .run({});
}

} // namespace gpuvec::cuda::ptx
