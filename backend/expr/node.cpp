#include "expr/node.hpp"

#include "base/error.hpp"
#include "expr/leaf.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

// Every operator passes through these, so they are always inlined.
[[gnu::always_inline]] inline Node* new_node(Kind kind, Type type, const Shape& shape) {
    auto* node = new Node;
    node->kind = kind;
    node->type = type;
    node->compute_type = compute_type_of(type);
    node->shape = shape;
    return node;
}

/// What a node has from its operands. As a local, it stays in registers.
struct Inheritance {
    Device* device;
    std::uint64_t searched, loop;
    std::uint32_t depth;
    std::uint8_t generation, pressure;
    bool reads_placeholder;

    [[gnu::always_inline]] static Inheritance from(const Node& operand) {
        constexpr auto relaxed = std::memory_order_relaxed;
        return {
            operand.device,
            std::atomic_ref(operand.searched).load(relaxed),
            operand.loop,
            operand.depth + 1,
            static_cast<std::uint8_t>((std::atomic_ref(operand.generation).load(relaxed) + 1) & ~1),
            operand.pressure,
            operand.reads_placeholder};
    }
    [[gnu::always_inline]] static Inheritance held_by(const Node& node) {
        return {node.device,   node.searched,         node.loop, node.depth, node.generation,
                node.pressure, node.reads_placeholder};
    }

    [[gnu::always_inline]] Inheritance with(const Inheritance& other) const {
        // Sethi and Ullman's count: of two equally hard operands, one must wait for the other.
        const bool waits = pressure == other.pressure && pressure < UINT8_MAX;
        return {other.device ? other.device : device,
                std::min(searched, other.searched),
                std::max(loop, other.loop),
                std::max(depth, other.depth),
                std::max(generation, other.generation),
                waits ? static_cast<std::uint8_t>(pressure + 1)
                      : std::max(pressure, other.pressure),
                reads_placeholder || other.reads_placeholder};
    }

    [[gnu::always_inline]] void give_to(Node& node) const {
        node.device = device;
        node.searched = searched;
        node.loop = loop;
        node.depth = depth;
        node.generation = generation;
        node.pressure = pressure;
        node.reads_placeholder = reads_placeholder;
    }
};

[[gnu::always_inline]] inline void add_shape(Shape& shape, const Shape& operand) {
    if (operand.rank > shape.rank) shape = operand;
    else if (operand.along != Axis::none && shape.rank == 1)
        shape.along = static_cast<Axis>(number(shape.along) | number(operand.along));
}

[[gnu::always_inline]] inline void add_operand(Node& node, Expr&& operand) noexcept {
    add_shape(node.shape, operand->shape);
    Inheritance::held_by(node).with(Inheritance::from(*operand)).give_to(node);
    std::size_t turn = node.arity;
    for (; turn > 0 && node.operands[node.order[turn - 1]]->pressure < operand->pressure; --turn)
        node.order[turn] = node.order[turn - 1];
    node.order[turn] = node.arity;
    node.operands[node.arity++] = operand.detach();
}

/// It has `shape`, whatever theirs. Some operands may be null.
[[gnu::always_inline]] inline Node* new_node_over(Kind kind, Type type, const Shape& shape,
                                                  std::array<Expr, 3>&& operands,
                                                  std::uint64_t bits = 0) {
    Node* node = new_node(kind, type, shape);
    for (Expr& operand : operands)
        if (operand) add_operand(*node, std::move(operand));
    node->shape = shape;
    node->bits = bits;
    return node;
}

/// As two calls of `add_operand`, in half the time. Most operations are of this kind.
[[gnu::always_inline]] inline Node* new_binary(Op op, Type type, Expr&& a, Expr&& b) {
    void* memory = Node::operator new(sizeof(Node));
    const Node* first = a.detach();
    const Node* second = b.detach();
    Inheritance inherited = Inheritance::from(*first);
    inherited.pressure = std::max<std::uint8_t>(inherited.pressure, 1);
    inherited = inherited.with(Inheritance::from(*second));
    const bool second_is_harder = first->pressure < second->pressure;
    const Type result = result_type(op, type);
    const Type compute_type = kernel_type(op, type);

    auto* node = ::new (memory) Node;
    node->kind = Kind::operation;
    node->op = op;
    node->compute_type = compute_type;
    node->type = result;
    node->arity = 2;
    node->order = {second_is_harder, !second_is_harder, 0};
    node->shape = first->shape;
    add_shape(node->shape, second->shape);
    node->operands = {first, second, nullptr};
    inherited.give_to(*node);
    return node;
}

} // namespace

// Iterative, because a chain built in a loop can be deeper than the stack.
void release(const Node* node) noexcept {
    const Node* dead = nullptr;
    const auto drop = [&dead](const Node* dropped) {
        // A sole owner needs no atomic write, except of a leaf, which its buffer can still find.
        const bool is_sole = dropped->kind != Kind::input && dropped->use_count() == 1;
        if (is_sole || dropped->drop())
            const_cast<Node*>(dropped)->next_dead = std::exchange(dead, dropped);
    };
    drop(node);
    while (dead) {
        auto* current = const_cast<Node*>(std::exchange(dead, dead->next_dead));
        for (const Node* operand : current->reads()) drop(operand);
        if (current->stored) drop(current->stored);
        if (current->kind == Kind::input) delete static_cast<Leaf*>(current);
        else if (current->kind == Kind::offsets) delete static_cast<Offsets*>(current);
        else delete current;
    }
}

[[gnu::flatten]] Expr make_constant(Type type, std::uint64_t bits) {
    Node* node = new_node(Kind::constant, type, {});
    node->bits = bits;
    return Expr::adopt(node);
}

Expr make_position(Type compute_type, std::int64_t size) {
    return Expr::adopt(new_node(Kind::position, compute_type, Shape::vector(size)));
}

Expr make_offsets(Type compute_type, const Layout& uneven) {
    auto* node = new Offsets;
    node->kind = Kind::offsets;
    node->type = node->compute_type = compute_type;
    node->shape = uneven.shape;
    node->layout = uneven;
    return Expr::adopt(node);
}

Expr make_placeholder(Type type, std::int64_t size) {
    Node* node = new_node(Kind::placeholder, type, Shape::vector(size));
    node->reads_placeholder = true;
    return Expr::adopt(node);
}

Expr make_parameter(Type type, std::size_t number) {
    Node* node = new_node(Kind::parameter, type, {});
    node->op = static_cast<Op>(number);
    return Expr::adopt(node);
}

Expr make_alias(Expr operand, Type type, const Shape& shape) {
    if (operand->type == type && operand->shape == shape && operand->shape.along == shape.along)
        return operand;
    if (is_complex(type))
        return make_pair(make_alias(component(operand, 0), part_of(type), shape),
                         make_alias(component(operand, 1), part_of(type), shape));
    Node* node = new_node(Kind::alias, type, shape);
    const std::uint8_t pressure = operand->pressure;
    add_operand(*node, std::move(operand));
    node->shape = shape;
    node->pressure = pressure;
    return Expr::adopt(node);
}

Expr make_like(const Node& node, const Shape& shape, std::array<Expr, 3> operands) {
    if (node.kind >= Kind::variable && node.kind <= Kind::result)
        return make_in_loop(node.kind, node.loop, node.type, shape, std::move(operands), node.bits);
    Node* like = new_node_over(node.kind, node.type, shape, std::move(operands), node.bits);
    like->op = node.op;
    like->compute_type = node.compute_type;
    return Expr::adopt(like);
}

Expr make_in_loop(Kind kind, std::uint64_t loop, Type type, const Shape& shape,
                  std::array<Expr, 3> operands, std::uint64_t bits) {
    Node* node = new_node_over(kind, type, shape, std::move(operands), bits);
    node->order = {0, 1, 2};
    node->loop = loop;
    return Expr::adopt(node);
}

Expr make_pair(Expr re, Expr im) {
    const Type part = re->type;
    const Shape shape = (re->shape.rank < im->shape.rank ? im : re)->shape;
    re = make_alias(std::move(re), part, shape);
    im = make_alias(std::move(im), part, shape);
    return Expr::adopt(
        new_node_over(Kind::pair, complex_of(part), shape, {std::move(re), std::move(im)}));
}

Expr component(const Expr& value, int which) {
    if (value->kind == Kind::pair) return Expr::share(*value->operands.at(which));
    return Expr::adopt(new_node_over(Kind::component, part_of(value->type), value->shape, {value},
                                     static_cast<std::uint64_t>(which)));
}

std::vector<Expr> all_parts(std::span<const Expr> values) {
    std::vector<Expr> parts;
    for (const Expr& value : values) {
        if (!is_complex(value->type)) parts.push_back(value);
        else parts.insert(parts.end(), {component(value, 0), component(value, 1)});
    }
    return parts;
}

void refuse_placeholder() {
    fail(GPUVEC_INVALID_ARGUMENT,
         "evaluating an expression: it reads an input of gpu::host_transform, which only "
         "that call can compute, element by element; copy the input to a gpu::vector");
}

void refuse_large_expression() {
    fail(GPUVEC_LIMIT_EXCEEDED, "an expression is past the limit of ", max_steps,
         " distinct operations and operands; assign part of it to a vector first");
}

[[gnu::flatten]] Expr make_operation(Op op, Type type, Expr&& a, Expr&& b, Expr&& c) {
    if (b && !c) return Expr::adopt(new_binary(op, type, std::move(a), std::move(b)));
    Node* node = new_node(Kind::operation, result_type(op, type), {});
    node->op = op;
    node->compute_type = kernel_type(op, type);
    add_operand(*node, std::move(a));
    if (b) add_operand(*node, std::move(b));
    if (c) add_operand(*node, std::move(c));
    return Expr::adopt(node);
}

Expr make_gather(const Expr& table, const Expr& index, bool is_known_inside) {
    const auto gather = [&](std::uint64_t which) {
        Expr size = make_constant(index->type, static_cast<std::uint64_t>(table->shape.size));
        Node* node = new_node_over(Kind::gather, part_of(table->type), index->shape,
                                   {index, std::move(size), table}, which);
        if (is_known_inside) node->op = known_inside;
        return Expr::adopt(node);
    };
    return is_complex(table->type) ? make_pair(gather(0), gather(1)) : gather(0);
}

Expr make_random(Type type, const Shape& shape, std::uint64_t seed, std::uint64_t position) {
    Expr first = make_constant(Type::u64, position);
    return Expr::adopt(new_node_over(Kind::random, type, shape, {std::move(first)}, seed));
}

} // namespace gpuvec
