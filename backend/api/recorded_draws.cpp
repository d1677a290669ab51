#include "api/recorded_draws.hpp"

#include "base/error.hpp"
#include "command/graph.hpp"
#include "exec/array.hpp"
#include "exec/evaluate.hpp"
#include "expr/constant.hpp"
#include "expr/sources.hpp"

#include <algorithm>
#include <unordered_map>

namespace gpuvec::api {
namespace {

/// Those that the application holds. Guarded by `lock_variables`.
auto& kept_generators() {
    static auto* const leaked =
        new std::unordered_map<const gpuvec_rng*, std::shared_ptr<gpuvec_rng>>;
    return *leaked;
}

Expr element_of(const View& state, std::int64_t index) {
    return make_leaf(state.with({Shape{}, index}));
}

} // namespace

RecordedDraws::Generator* RecordedDraws::find(const gpuvec_rng* rng) {
    const auto found =
        std::ranges::find(generators_, rng, [](const Generator& each) { return each.rng.get(); });
    return found == generators_.end() ? nullptr : &*found;
}

void RecordedDraws::follow(gpuvec_rng*& rng, bool is_local) {
    if (find(rng)) return;
    const auto lock = lock_variables();
    auto& all = kept_generators();
    const auto kept = all.contains(rng) ? all.at(rng) : std::make_shared<gpuvec_rng>(*rng);
    generators_.push_back({kept, is_local, rng->position});
    all.emplace(kept.get(), kept);
    rng = kept.get();
}

void RecordedDraws::release(const gpuvec_rng* rng) {
    const auto lock = lock_variables();
    if (kept_generators().erase(rng) == 0)
        fail(GPUVEC_INVALID_ARGUMENT,
             "releasing a generator: it did not come from gpuvec_recording_follow, or it was "
             "released already");
}

std::uint64_t RecordedDraws::vary(Draw& draw, const gpuvec_rng& rng, std::uint64_t count,
                                  Device& device) {
    // A struct of the caller's may be gone at a replay, so the draw takes the positions from there
    // on, and the struct goes elsewhere. Multiples of the golden ratio keep well apart.
    constexpr std::uint64_t elsewhere = 0x9e3779b97f4a7c15;
    Generator* generator = find(&rng);
    const bool is_followed = generator != nullptr;
    if (!is_followed)
        generator = &generators_.emplace_back(
            Generator{std::make_shared<gpuvec_rng>(gpuvec_rng{rng.seed, rng.position + count}),
                      false, rng.position});
    if (generator->is_local) return count;
    if (!generator->state.buffer) {
        const Graph::Scope paused(nullptr);
        generator->state = View::allocate(device, Type::u64, Shape::vector(2));
    }
    draw.move_by(element_of(generator->state, 0));
    draw.other_seed = element_of(generator->state, 1);
    return is_followed ? count : elsewhere;
}

void RecordedDraws::rewind() noexcept {
    std::erase_if(generators_, [](const Generator& generator) { return generator.is_local; });
    for (Generator& generator : generators_)
        generator.advance =
            std::exchange(generator.rng->position, generator.first) - generator.first;
}

void RecordedDraws::prepare_replay() const {
    for (const Generator& generator : generators_) {
        if (!generator.state.buffer) continue;
        const std::uint64_t end = generator.rng->position - generator.first;
        assign(generator.state,
               *iota(Type::u64, 2, constant(Type::u64, end),
                     constant(Type::u64, generator.rng->seed - end)),
               true);
    }
}

void RecordedDraws::note_replayed() const noexcept {
    for (const Generator& generator : generators_) generator.rng->position += generator.advance;
}

} // namespace gpuvec::api
