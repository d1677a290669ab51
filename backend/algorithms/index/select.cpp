#include "algorithms/index/select.hpp"

#include "algorithms/staging.hpp"
#include "exec/copy.hpp"

namespace gpuvec {
namespace {

/// A guess takes at most one in this many of the device's bytes.
constexpr std::uint64_t guessed_share = 8;
/// A result that stays where it is fills at least one in this many elements.
constexpr std::int64_t min_fill = 8;

class Selection {
public:
    Selection(const Call& call, const Expr& mask, Room room)
        : call_(call), mask_(as_mask(mask)), room_(room) {}

    /// Up to SelectJob::max_columns at a time.
    void add(std::span<const Expr> columns, std::vector<View>& results) {
        std::vector<View> made;
        if (count_) {
            made = allocate(columns, *count_);
            if (*count_ > 0) pass(columns, made);
        } else {
            std::vector<Type> types;
            for (const Expr& column : columns) types.push_back(column->type);
            // If there is no room for a guess, the first pass only counts.
            made = allocate_guess(call_, types,
                                  room_.before + std::min(mask_->shape.size, room_.likely) +
                                      room_.after);
            count_ = call_.read_integer(make_leaf(pass(columns, made)));
            if (made.empty() || *count_ > capacity_of(made)) {
                made.clear();
                return add(columns, results);
            }
        }
        for (const View& column : made)
            results.push_back(fitted(call_, column, *count_, room_.before, room_.after));
    }

private:
    std::int64_t capacity_of(std::span<const View> made) const {
        return made.empty() ? 0 : made[0].shape.size - room_.before - room_.after;
    }

    std::vector<View> allocate(std::span<const Expr> columns, std::int64_t capacity) const {
        std::vector<View> made;
        for (const Expr& column : columns)
            made.push_back(call_.allocate(column->type, room_.before + capacity + room_.after));
        return made;
    }

    /// Returns the count, on the device.
    View pass(std::span<const Expr> columns, std::span<const View> made) const {
        std::vector<Expr> values{mask_};
        const std::span wanted = columns.first(made.size());
        values.insert(values.end(), wanted.begin(), wanted.end());
        std::vector<Column> targets;
        View count = View::allocate(call_.device, Type::i64, Shape{});
        run_staged(call_, values, 0, mask_->shape.size, [&](Command& command, const Plan& plan) {
            for (const View& column : made)
                targets.push_back(
                    {command.write(column) + room_.before * size_of(column.type), column.type});
            return Job{
                SelectJob{plan, targets, capacity_of(made), command.write<std::int64_t>(count)}};
        });
        return count;
    }

    const Call& call_;
    Expr mask_;
    Room room_;
    std::optional<std::int64_t> count_ =
        mask_->shape.size == 0 ? std::optional<std::int64_t>(0) : std::nullopt;
};

} // namespace

std::vector<View> allocate_guess(const Call& call, std::span<const Type> types,
                                 std::int64_t size) try {
    auto affordable = static_cast<std::int64_t>(call.device.facts().total_bytes / guessed_share);
    int row_bytes = 0;
    for (const Type type : types) row_bytes += size_of(type);
    affordable /= std::max(row_bytes, 1);
    std::vector<View> made;
    for (const Type type : types) made.push_back(call.allocate(type, std::min(size, affordable)));
    return made;
} catch (const Error& error) {
    if (error.status() != GPUVEC_OUT_OF_MEMORY) throw;
    return {};
}

View fitted(const Call& call, const View& guess, std::int64_t size, std::int64_t before,
            std::int64_t after) {
    const std::int64_t indices = before + size + after;
    if (indices * min_fill >= guess.shape.size) return guess.part(0, before + size);
    View smaller = call.allocate(guess.type, indices);
    copy(guess.part(before, size), smaller.part(before, size));
    return smaller.part(0, before + size);
}

std::vector<View> select(const Call& call, const Expr& mask, std::span<const Expr> columns,
                         Room room) {
    for (const Expr& column : columns) call.require_same_shape(*mask, *column);
    const std::vector<Expr> parts = all_parts(columns);
    Selection selection(call, mask, room);
    std::vector<View> results;
    for (std::size_t first = 0; first < parts.size(); first += SelectJob::max_columns)
        selection.add(
            std::span(parts).subspan(first, std::min(SelectJob::max_columns, parts.size() - first)),
            results);
    for (auto result = results.begin(); const Expr& column : columns) {
        if (is_complex(column->type)) {
            *result = call.evaluated(*make_pair(make_leaf(result[0]), make_leaf(result[1])));
            results.erase(result + 1);
        }
        ++result;
    }
    return results;
}

} // namespace gpuvec
