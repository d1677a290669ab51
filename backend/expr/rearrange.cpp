#include "expr/rearrange.hpp"

#include "base/error.hpp"
#include "expr/constant.hpp"
#include "expr/convert.hpp"
#include "expr/loop.hpp"
#include "expr/term.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace gpuvec {
namespace {

/// The offset of the element at each of the `positions`, in their type and shape.
Expr offsets_at(const Layout& layout, const Expr& positions) {
    const Type type = positions->type;
    // With no operation that would change nothing.
    const auto with = [type](Op op, Expr value, std::int64_t number) {
        return number == (op == Op::add ? 0 : 1)
                   ? value
                   : make_operation(op, type, std::move(value), constant(type, number));
    };
    const MergedAxes axes = layout.merged();
    Expr sum;
    std::int64_t inner = 1;
    for (int axis = 0; axis < axes.rank; inner *= axes.extents[axis++]) {
        if (axes.strides[axis] == 0) continue;
        Expr index = with(Op::divide, positions, inner);
        if (axis + 1 < axes.rank) index = with(Op::modulo, std::move(index), axes.extents[axis]);
        Expr term = with(Op::multiply, std::move(index), axes.strides[axis]);
        sum = sum ? make_operation(Op::add, type, std::move(term), std::move(sum)) : term;
    }
    if (!sum) return make_alias(constant(type, layout.offset), type, positions->shape);
    return with(Op::add, std::move(sum), layout.offset);
}

/// Builds a graph again, with the index map moved down onto its leaves and positions.
class MapPusher {
public:
    MapPusher(const IndexMap& map, const Shape& source, std::span<const Displacement> displacements)
        : map_(map), source_(source), displacements_(displacements) {}

    Expr rebuild(const Node& root) {
        if (root.kind == Kind::input) return leaf(root);
        std::vector<const Node*> path{&root};
        while (!path.empty()) {
            if (rebuilt_.size() + path.size() > max_steps) refuse_large_expression();
            const Node& node = *path.back();
            const std::size_t depth = path.size();
            if (!rebuilt_.contains(&node)) {
                if (node.kind == Kind::result) loops_.insert(node.operands[0]->loop);
                for (std::size_t index = 0; index < node.arity; ++index)
                    if (moves(node, index) && !rebuilt_.contains(node.operands[index]))
                        path.push_back(node.operands[index]);
                if (path.size() > depth) continue;
                rebuilt_.emplace(&node, rebuild_one(node));
            }
            path.pop_back();
        }
        return rebuilt_.at(&root);
    }

private:
    /// Within a finished loop, even a value of rank 0 may differ from element to element.
    bool moves(const Node& node, std::size_t index) const {
        const Node& operand = *node.operands[index];
        return (operand.shape.rank > 0 || loops_.contains(operand.loop)) &&
               (node.kind != Kind::gather || index != gather_table);
    }

    Expr rebuild_one(const Node& node) {
        if (node.kind == Kind::input) return leaf(node);
        if (node.kind == Kind::component) // whose leaf may have become a pair of gathers
            return component(rebuilt_.at(node.operands[0]), static_cast<int>(node.bits));
        if (node.kind == Kind::position) return cast(positions(), node.type);
        if (node.kind == Kind::offsets) return cast(offsets(layout_of(node)), node.type);
        if (node.kind == Kind::variable && !loops_.contains(node.loop)) refuse_loop_state();
        if (node.kind == Kind::placeholder) refuse_placeholder();
        if (node.kind == Kind::random)
            return make_operation(draw_of(node.type), Type::u64, draw_indices(*node.operands[0]),
                                  make_constant(Type::u64, node.bits));
        std::array<Expr, 3> operands;
        for (std::size_t index = 0; index < node.arity; ++index)
            operands[index] = moves(node, index) ? rebuilt_.at(node.operands[index])
                                                 : Expr::share(*node.operands[index]);
        return make_like(node, node.shape.rank == 0 ? Shape{} : map_.shape, std::move(operands));
    }

    /// One step along the rows, such as a loop's round, is added last. A kernel can then see that
    /// it takes a generator's numbers in turn.
    Expr draw_indices(const Node& first) {
        const auto sum = [](Expr a, Expr b) {
            return make_operation(Op::add, Type::u64, cast(std::move(a), Type::u64),
                                  cast(std::move(b), Type::u64));
        };
        const Layout dense = Layout::dense(source_);
        if (displacements_.size() != 1 || displacements_[0].times->shape.rank != 0 ||
            displacements_[0].step.dot(dense.strides) != 1)
            return sum(positions(), Expr::share(first));
        const Expr fixed = offsets_in(map_.applied_to(dense),
                                      index_type_for(std::max(source_.size, map_.shape.size)));
        return sum(sum(fixed, Expr::share(first)), displacements_[0].times);
    }

    Expr leaf(const Node& node) {
        const HeldView view(node);
        const bool is_even = view->is_even();
        const bool has_strides = is_even || view->shape == source_;
        const View whole = is_even && view->shape != source_ ? view->reshaped(source_) : *view;
        const auto moves_it = [&](const Displacement& by) {
            return by.step.dot(whole.strides) != 0;
        };
        if (has_strides && std::ranges::none_of(displacements_, moves_it))
            return make_leaf(mapped(whole, map_));
        if (is_even)
            return make_gather(node.shape.rank == 1 ? Expr::share(node)
                                                    : make_leaf(view->part(0, source_.size)),
                               positions(), true);
        const View table = view->with(view->span());
        return make_gather(make_leaf(table),
                           offsets({view->shape, view->offset - table.offset, view->strides}),
                           true);
    }

    /// Of each element of the result, if the source has that layout.
    Expr offsets(const Layout& layout) {
        const Type type =
            index_type_for(std::max({layout.highest() + 1, source_.size, map_.shape.size}));
        // A reshape has cut its rows in other places.
        if (layout.shape != source_) return offsets_at(layout, cast(positions(), type));
        const Layout fixed = map_.applied_to(layout);
        const bool adds_nothing = fixed.lowest() == 0 && fixed.highest() == 0;
        Expr sum = adds_nothing ? Expr{} : offsets_in(fixed, type);
        for (const Displacement& by : displacements_) {
            const std::int64_t step = by.step.dot(layout.strides);
            if (step == 0) continue;
            Term term = cast(by.times, type);
            if (step != 1) term = term * step;
            sum = sum ? term + sum : term;
        }
        return sum ? make_alias(std::move(sum), type, map_.shape) : offsets_in(fixed, type);
    }

    /// Where each element of the result is in the source, counted row by row.
    Expr positions() {
        if (!positions_) positions_ = offsets(Layout::dense(source_));
        return positions_;
    }

    const IndexMap& map_;
    const Shape& source_;
    std::span<const Displacement> displacements_;
    std::unordered_set<std::uint64_t> loops_; ///< the finished ones that are being rebuilt
    std::unordered_map<const Node*, Expr> rebuilt_;
    Expr positions_;
};

} // namespace

Expr offsets_in(const Layout& layout, Type type) {
    const Shape& shape = layout.shape;
    if (shape.size > 0 && !layout.is_even()) return make_offsets(type, layout);
    return offsets_at(layout, make_alias(make_position(type, shape.size), type, shape));
}

Expr reshaped(Expr value, const Shape& shape) {
    if (value->kind == Kind::input)
        if (const HeldView view(*value); view->is_even()) return make_leaf(view->reshaped(shape));
    const Type type = value->type;
    return make_alias(std::move(value), type, shape);
}

Expr mapped(const Expr& value, const IndexMap& map, std::span<const Displacement> displacements) {
    if (value->shape.rank == 0) return make_alias(value, value->type, map.shape);
    return MapPusher(map, value->shape, displacements).rebuild(*value);
}

Shape beside(std::string_view caller, const Shape& value, const Shape& other) {
    if (value.rank == other.rank) return value;
    if (value.rank != 1 || other.rank != 2)
        refuse_shapes(caller, other, value,
                      "the ranks must match, so add axes with gpu::newaxis or gpu::broadcast_to");
    if (value.along == Axis::per_row) return Shape::matrix(value.size, 1);
    if (value.along == Axis::per_column) return Shape::matrix(1, value.size);
    refuse_shapes(caller, other, value,
                  "beside a matrix, a vector needs gpu::as_row or gpu::as_column, gpu::newaxis or "
                  "gpu::broadcast_to");
}

Expr broadcast(Expr value, const Shape& target) {
    const Shape own = beside("", value->shape, target);
    if (value->shape.rank == 1) value = reshaped(std::move(value), own);
    return own == target ? value : mapped(value, IndexMap::broadcast(own, target));
}

} // namespace gpuvec
