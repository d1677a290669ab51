// Expressions: a graph of immutable, counted nodes, already in the form that kernels compute.
#pragma once

#include "base/arena.hpp"
#include "base/thread_cache.hpp"
#include "memory/view.hpp"

#include <vector>

namespace gpuvec {

struct Node : Counted {
    Kind kind = Kind::constant;
    Op op{};
    Type compute_type{}; ///< the one that `op` works on
    Type type{};         ///< of the result, as users see it
    std::uint8_t arity = 0;
    std::uint8_t pressure = 0; ///< values held at once while computing it, in the best order
    /// Of its operands: hardest first, so that few values wait.
    std::array<std::uint8_t, 3> order{};
    bool reads_placeholder = false;
    bool is_graph_result = false; ///< a leaf that replays write, and that only its handle holds
    /// Twice the number of times that it was computed and then built upon, plus 1 once it has been
    /// computed itself. This and `searched` are for exec/materialise.hpp, and change atomically.
    mutable std::uint8_t generation = 0;
    mutable std::uint8_t moves = 0; ///< how often it has been shifted or the like; the same
    std::uint32_t depth = 0;
    std::uint32_t recording = 0; ///< the number of the graph in whose recording a leaf was made
    std::uint64_t loop = 0; ///< the latest open loop whose state it reads. Inner loops are later
    /// Buffer::expression_only_so_far when its oldest leaf was made or last looked at, above
    /// `patience_bits` bits that say how many more to wait for.
    mutable std::uint64_t searched = UINT64_MAX;
    Shape shape;
    Device* device = nullptr; ///< null while it reads no buffer
    std::array<const Node*, 3> operands{};
    mutable const Node* stored = nullptr; ///< a leaf with its result, which it owns. Set atomically
    union {
        /// A constant's value in its compute type, a seed, or the component that is read.
        std::uint64_t bits = 0;
        const Node* next_dead; ///< chains nodes during destruction
    };

    static constexpr int patience_bits = 16;

    static void* operator new(std::size_t /*size*/) { return ThreadCache<HeapOf<Node>>::take(); }
    static void operator delete(void* node) noexcept { ThreadCache<HeapOf<Node>>::give(node); }

    std::span<const Node* const> reads() const { return {operands.data(), arity}; }
    void note_computed() const {
        const std::atomic_ref own(generation);
        own.store(own.load(std::memory_order_relaxed) | 1, std::memory_order_relaxed);
    }
};

/// A node of Kind::offsets.
struct Offsets : Node {
    Layout layout;

    static void* operator new(std::size_t size) { return ::operator new(size); }
    static void operator delete(void* node) noexcept { ::operator delete(node); }
};
inline const Layout& layout_of(const Node& offsets) {
    return static_cast<const Offsets&>(offsets).layout;
}

using Expr = Ref<const Node>;

void release(const Node* node) noexcept;

Expr make_constant(Type type, std::uint64_t bits);
Expr make_position(Type compute_type, std::int64_t size);
/// The type holds the offsets and their number. See `offsets_in` for any layout.
Expr make_offsets(Type compute_type, const Layout& uneven);
Expr make_placeholder(Type type, std::int64_t size);
Expr make_parameter(Type type, std::size_t number);
Expr make_alias(Expr operand, Type type, const Shape& shape);

/// `node` over other operands.
Expr make_like(const Node& node, const Shape& shape, std::array<Expr, 3> operands);

/// One of the nodes of expr/loop.hpp. Its operands are walked in the order given.
Expr make_in_loop(Kind kind, std::uint64_t loop, Type type, const Shape& shape,
                  std::array<Expr, 3> operands, std::uint64_t bits = 0);

/// A complex value is a pair, a leaf or a placeholder. Both parts have one floating type.
Expr make_pair(Expr re, Expr im);
/// 0 is the real part, and 1 the imaginary.
Expr component(const Expr& value, int which);
/// The values, with each complex one replaced by its two parts.
std::vector<Expr> all_parts(std::span<const Expr> values);

/// `make(value)` for a real value. For a complex one, the pair of that on each part in turn.
template <class Make> Expr for_parts(const Expr& value, const Make& make) {
    if (!is_complex(value->type)) return make(value);
    Expr re = make(component(value, 0));
    return make_pair(std::move(re), make(component(value, 1)));
}

[[noreturn]] void refuse_placeholder();

inline constexpr std::size_t max_steps = std::size_t{1} << 22;
[[noreturn]] void refuse_large_expression();

/// `op` in `type`, on operands that are already in its compute type and agree in shape and device.
Expr make_operation(Op op, Type type, Expr&& a, Expr&& b = {}, Expr&& c = {});

/// `table`, a leaf, at `index`, which is int32 if that holds the table's size and otherwise int64.
Expr make_gather(const Expr& table, const Expr& index, bool is_known_inside = false);
inline constexpr std::size_t gather_table = 2; ///< its index among the node's operands

/// Random uint32 or uint64, or normal floats or doubles, from `position` on.
Expr make_random(Type type, const Shape& shape, std::uint64_t seed, std::uint64_t position);

} // namespace gpuvec
