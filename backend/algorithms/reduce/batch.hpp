// Reductions of the same lines that a thread has deferred, and formulas of their accumulators.
// Where a backend can hold a row, they are one kernel with the assignment that reads them.
// Otherwise those that do not depend on each other share a pass.
#pragma once

#include "algorithms/operands.hpp"
#include "algorithms/reduce/combiners.hpp"
#include "lower/row_steps.hpp"

namespace gpuvec {

/// Whether the device could hold each line of the call's axis on chip, as a row.
bool can_hold_lines(const Call& call, const Shape& operand);

class Batch final : public Deferred {
public:
    /// With no axis, the lines are all of the elements.
    Batch(const Call& call, Shape operand)
        : call_{"reduce", call.device, call.axis}, shape_(std::move(operand)) {}

    /// Whether one more call's reductions can join.
    bool takes(const Call& call, const Shape& operand) const;

    /// The pass in which `value` could be read, or none if it cannot wait.
    std::optional<int> pass_for(const Node& value) const;
    /// Whether it reads nothing but its results, and some of those.
    bool has_all_of(const Node& formula) const;
    void add(RowResult result, int pass);
    /// One of its accumulators is to be stored as it is.
    void store(const Buffer& accumulators);

    /// While a call is adding to it, any of those results may yet be read from memory.
    void open() { open_from_ = results_.size(); }
    void commit() noexcept { open_from_.reset(); }
    void undo() noexcept;

    std::vector<const Node*> operands() const override;

private:
    struct Sibling {
        ReductionInput input;
        View target;
    };

    void queue() override;
    bool queue_with(std::span<const View> outs, std::span<const Expr> values,
                    const std::function<void()>& assign) override;
    void clear() noexcept override { keep_first(0); }

    void keep_first(std::size_t count) noexcept;
    bool holds_rows() const;
    /// With the lines as its rows.
    Expr in_rows(Expr value) const;
    bool try_holding_rows(std::span<const View> outs, std::span<const Expr> values,
                          const std::function<void()>& assign);
    void queue_in_passes();
    void queue_siblings(std::span<const Sibling> siblings) const;

    Call call_;
    Shape shape_;
    std::vector<RowResult> results_;
    std::vector<int> passes_; ///< of each: reductions have even numbers, and formulas odd ones
    std::optional<std::size_t> open_from_;
};

} // namespace gpuvec
