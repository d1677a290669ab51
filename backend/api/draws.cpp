// C entry points: random numbers.
#include "algorithms/random.hpp"
#include "api/call.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

template <class Make>
gpuvec_status draw_into(gpuvec_expr** expr, gpuvec_rng* rng, int32_t type, int32_t rank,
                        const uint64_t* shape, Make make) {
    return guarded([&] {
        gpuvec_expr*& out = required(expr, "expr");
        gpuvec_rng& state = required(rng, "rng");
        const Draw draw{state.seed, state.position, checked_shape("gpu::rng", rank, shape)};
        out = to_handle(make(draw, checked_type(type)));
        state.position += static_cast<uint64_t>(draw.shape.size);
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
