#include "api/open_loops.hpp"

#include "api/handles.hpp"
#include "base/epoch.hpp"
#include "base/error.hpp"
#include "expr/convert.hpp"
#include "expr/loop.hpp"
#include "expr/term.hpp"

#include <algorithm>
#include <array>

namespace gpuvec::api {
namespace {

struct OpenBody {
    const gpuvec_expr* round;
    std::uint64_t epoch;
    bool assigns_outside;
};

/// Handles can be checked and need no destructor. There is room for more loops than can be nested.
struct OpenLoops {
    std::array<OpenBody, 64> bodies;
    std::size_t count;
};

thread_local constinit OpenLoops open_loops{};

const Node* open_round(const OpenBody& body) {
    const HandleEntry* entry = find_entry(HandleKind::expr, body.round);
    const auto* node = entry ? static_cast<const Node*>(entry->object) : nullptr;
    return node && !is_closed(*node) ? node : nullptr;
}

std::span<OpenBody> without_ended() {
    const std::span known(open_loops.bodies.data(), open_loops.count);
    open_loops.count -= std::ranges::remove(known, nullptr, open_round).size();
    return known.first(open_loops.count);
}

} // namespace

void note_open_loop(const gpuvec_expr* round, std::uint64_t epoch) noexcept {
    if (without_ended().size() < open_loops.bodies.size())
        open_loops.bodies[open_loops.count++] = {round, epoch, false};
}

bool is_in_loop_body() noexcept { return Epoch::now() != 0 && !without_ended().empty(); }

void note_assignment(std::uint64_t epoch) noexcept {
    if (epoch == Epoch::now()) return;
    for (OpenBody& body : without_ended()) body.assigns_outside |= epoch < body.epoch;
}

void require_no_outer_assignment(std::string_view caller, const gpuvec_expr* round) {
    for (const OpenBody& body : without_ended())
        if (body.round == round && body.assigns_outside)
            fail(GPUVEC_INVALID_ARGUMENT, "gpu::", caller,
                 ": the body writes to a variable from outside it, which happens once and "
                 "not in each round; make that value part of the state, or write it beforehand");
}

Rounds rounds_of_open_loops() {
    Rounds rounds;
    for (const OpenBody& body : without_ended()) {
        const Node& round = *open_round(body);
        const auto cap = static_cast<std::uint64_t>(cap_of(round));
        const Term own = cast(Expr::share(round), Type::u64);
        rounds.index = rounds.index ? Term(rounds.index) * cap_of(round) + own : own;
        rounds.count =
            cap != 0 && rounds.count > UINT64_MAX / cap ? UINT64_MAX : rounds.count * cap;
    }
    return rounds;
}

} // namespace gpuvec::api
