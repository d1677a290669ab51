// C entry points: random numbers.
#include "algorithms/index/random.hpp"
#include "api/call.hpp"
#include "expr/term.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

/// Gives each round of the open loops positions of its own. Returns how many that makes.
std::uint64_t spread_over_rounds(Draw& draw) {
    const Rounds rounds = rounds_of_open_loops();
    const auto size = static_cast<std::uint64_t>(draw.shape.size);
    if (!rounds.index) return size;
    if (size > 0 && rounds.count > INT64_MAX / size)
        fail(GPUVEC_LIMIT_EXCEEDED, "gpu::rng: ", size,
             " numbers for each round of the loops round this draw are past the limit of 2^63; "
             "lower their caps");
    draw.move_by(Term(rounds.index) * draw.shape.size);
    return rounds.count * size;
}

template <class Make>
gpuvec_status draw_into(gpuvec_expr** expr, gpuvec_rng* rng, int32_t type, int32_t rank,
                        const uint64_t* shape, Make make) {
    return guarded([&] {
        gpuvec_expr*& out = required(expr, "expr");
        gpuvec_rng& state = required(rng, "rng");
        Draw draw{state.seed, state.position, checked_shape("gpu::rng", rank, shape)};
        std::uint64_t taken = spread_over_rounds(draw);
        if (Recording* recording = Recording::current(); recording && recording->is_for_replaying())
            taken = recording->draws.vary(draw, state, taken, recording->device());
        out = to_handle(make(draw, checked_type(type)));
        state.position += taken;
    });
}

} // namespace

gpuvec_status gpuvec_random_uniform(gpuvec_rng* rng, int32_t type, int32_t rank,
                                    const uint64_t* shape, gpuvec_expr** expr) {
    return draw_into(expr, rng, type, rank, shape, uniform);
}

gpuvec_status gpuvec_random_normal(gpuvec_rng* rng, int32_t type, int32_t rank,
                                   const uint64_t* shape, gpuvec_expr** expr) {
    return draw_into(expr, rng, type, rank, shape, normal);
}

gpuvec_status gpuvec_random_integers(gpuvec_rng* rng, int32_t type, int32_t rank,
                                     const uint64_t* shape, const gpuvec_operand* low,
                                     const gpuvec_operand* high, gpuvec_expr** expr) {
    return draw_into(expr, rng, type, rank, shape, [&](const Draw& draw, Type element) {
        return integers(draw, element, *to_expr(&required(low, "low")),
                        *to_expr(&required(high, "high")));
    });
}
