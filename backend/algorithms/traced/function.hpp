// A user's function, which was called once with expressions, as one that takes any others.
#pragma once

#include "algorithms/fields.hpp"
#include "expr/loop.hpp"

#include <functional>
#include <unordered_map>

namespace gpuvec {

/// Its arguments come end to end.
using Operator = std::function<Fields(const Fields&)>;

class Function {
public:
    /// The parameters are the state of `trace`. Scalars that it reads are computed now.
    Function(const Call& call, OpenLoop trace, Fields results);

    std::span<const Expr> parameters() const { return trace_.state; }
    std::span<const Expr> results() const { return results_; }
    /// The arrays that it reads element by element. A call takes them after the parameters.
    std::span<const Expr> captures() const { return captures_; }

    bool reads(std::size_t parameter) const;

    /// The arguments have the types of the parameters.
    Fields operator()(const Fields& arguments) const;

private:
    void add_invariant(const Call& call, const Node& node);

    OpenLoop trace_;
    Fields results_, captures_;
    std::vector<const Node*> body_; ///< what depends on a parameter, operands first
    std::unordered_map<const Node*, Expr> scalars_;
};

} // namespace gpuvec
