// Random programs on arrays of any rank. A program has one element type, and its elements are small
// whole numbers, which every type holds.
#pragma once

#include "differential/dice.hpp"
#include "support/cells.hpp"

namespace test::ranked {

inline constexpr i64 highest = 120;

/// An array, a view or an expression, beside what it should hold.
struct Tracked {
    Term term;
    /// The indices of its elements in `store`, which views of an array share.
    Cells places;
    std::shared_ptr<std::vector<i64>> store;
    bool is_array = false;

    const Place& shape() const { return places.shape; }
    int rank() const { return places.rank(); }
    Cells cells() const;
    operator const gpuvec_operand*() const { return &term.operand; }
};

struct Program {
    explicit Program(u64 seed);

    differential::Dice dice;
    int type;
    i64 room; ///< the most elements that a value should have
    std::vector<Tracked> pool;

    Place any_shape();
    Tracked array(const Cells& cells, int of_type = 0);
    /// An array or an expression of that shape, often with a layout that is hard to follow.
    Tracked fitting(const Place& shape);
    Tracked any() { return dice.pick(pool); }
    int axis_of(const Tracked& value) { return static_cast<int>(dice.below(value.shape().size())); }
    /// The same axis as users may write it.
    int spelled(int axis, int rank) { return dice.one_in(2) ? axis : axis - rank; }

    /// A complex element is the number times 1 - i.
    gpuvec_operand number(i64 value) const;
};

/// Throws unless it holds what it should.
void verify(const Tracked& value);

Tracked tracked(gpuvec_expr* expr, const Cells& cells);
Tracked tracked(gpuvec_array* array, const Cells& cells);
void require(gpuvec_status status);

/// The handle that a C function gives, which should hold `cells`.
template <class Handle = gpuvec_expr, class Function, class... Arguments>
Tracked given_by(const Cells& cells, Function function, const Arguments&... arguments) {
    Handle* handle = nullptr;
    require(function(arguments..., &handle));
    return tracked(handle, cells);
}

Tracked random_part(Program& program, const Tracked& value);
Tracked random_arrangement(Program& program, const Tracked& value);

struct Statement {
    const char* name;
    void (*run)(Program&);
};
const std::vector<Statement>& moving_statements();
const std::vector<Statement>& computing_statements();

/// Empty, or else the first thing that went wrong.
std::string run_program(u64 seed);

} // namespace test::ranked
