#include "cuda/codegen/overlaps.hpp"

#include <algorithm>

namespace gpuvec::cuda {
namespace {

/// A small stencil is bound by memory either way.
constexpr std::size_t min_followers = 8;
/// The items of a run stay in registers, and a gap in it is loaded too.
constexpr std::uint64_t max_distance = 96, max_gap = 4;

/// `item_step(step)` is in bytes, or 0 if the step cannot be in a run.
template <class ItemStep>
std::vector<Follower> runs_of(const Plan& plan, std::vector<std::uint16_t> inputs,
                              const ItemStep& item_step) {
    std::erase_if(inputs, [&](std::uint16_t index) { return item_step(plan.steps[index]) == 0; });
    const auto family = [&](std::uint16_t index) {
        const Step& step = plan.steps[index];
        return std::tuple(step.type, step.stride, step.width, step.pitch, step.jump,
                          step.bits % std::max<std::uint64_t>(item_step(step), 1));
    };
    std::ranges::sort(inputs, {}, [&](std::uint16_t index) {
        return std::pair(family(index), plan.steps[index].bits);
    });
    std::vector<Follower> followers;
    for (std::size_t next = 1, leader = 0; next < inputs.size(); ++next) {
        const Step& step = plan.steps[inputs[next]];
        const auto items_from = [&](std::size_t other) {
            return (step.bits - plan.steps[inputs[other]].bits) /
                   std::max<std::uint64_t>(item_step(step), 1);
        };
        if (family(inputs[next]) == family(inputs[leader]) && items_from(next - 1) <= max_gap &&
            items_from(leader) <= max_distance)
            followers.push_back(
                {inputs[next], inputs[leader], static_cast<std::uint16_t>(items_from(leader))});
        else leader = next;
    }
    return followers.size() < min_followers ? std::vector<Follower>{} : followers;
}

/// If the inputs of a flat plan are whole rows apart, the length of those.
std::int64_t likely_row_length(const Plan& plan, std::span<const std::uint16_t> inputs) {
    const Step& middle = plan.steps[inputs[inputs.size() / 2]];
    std::uint64_t nearest = 0;
    for (const std::uint16_t index : inputs) {
        const std::uint64_t bits = plan.steps[index].bits;
        const std::uint64_t apart = std::max(bits, middle.bits) - std::min(bits, middle.bits);
        if (nearest == 0 || (apart != 0 && apart < nearest)) nearest = apart;
    }
    return static_cast<std::int64_t>(nearest) / size_of(middle.type);
}

} // namespace

std::vector<Follower> followers_of(const Plan& plan, std::optional<Tiler2D>& tiler) {
    if (plan.steps.size() <= 2 * min_followers) return {};
    std::vector<std::uint16_t> inputs;
    for (std::uint16_t index = 0; const Step& step : plan.steps) {
        if (step.kind == Kind::loop || step.kind == Kind::random) return {};
        if (step.kind == Kind::input && step.streams()) inputs.push_back(index);
        ++index;
    }
    if (inputs.size() <= min_followers) return {};
    const auto along_row = [](const Step& step) {
        return static_cast<std::uint64_t>(step.stride == 1 ? size_of(step.type) : 0);
    };
    if (!tiler) {
        if (std::ranges::any_of(plan.steps, &Step::is_pitched)) return {};
        if (auto followers = runs_of(plan, inputs, along_row); !followers.empty()) return followers;
    }
    const auto chosen = [&tiler](const Tiler2D& candidate, std::vector<Follower> followers) {
        if (!followers.empty()) tiler = candidate;
        return followers;
    };
    std::optional<Tiler2D> other =
        tiler ? tiler : Tiler2D::of_rows(plan, likely_row_length(plan, inputs));
    if (other && other->try_neighbouring_rows()) {
        const auto down_column = [&other](const Step& step) {
            const std::uint64_t down = other->steps_of(step).down;
            return static_cast<std::int64_t>(down) > 0 ? down : 0;
        };
        if (auto followers = runs_of(plan, inputs, down_column); !followers.empty())
            return chosen(*other, std::move(followers));
    }
    other = tiler;
    if (!other || !other->try_spans()) return {};
    return chosen(*other, runs_of(plan, inputs, along_row));
}

} // namespace gpuvec::cuda
