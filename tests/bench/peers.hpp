// What gpuvec is measured against. Peers get their compiler's default arithmetic, so they contract
// a * b + c where gpuvec does not.
#pragma once

#include <cstddef>

namespace bench {

// Built by nvcc. None of these waits.

/// One kernel for the whole formula, with 16-byte accesses where the pointers allow them.
template <class Formula, class Out, class... In>
void hand_fused(std::size_t size, Out* out, const In*... in);
template <class Formula, class Out, class... In>
void cub_transform(std::size_t size, Out* out, const In*... in);
/// The textbook kernel, one element a thread.
template <class Formula, class Out, class... In>
void raw_launch(std::size_t size, Out* out, const In*... in);
void wait_for_peers();

/// Built with -O3 -march=native.
template <class Formula, class Out, class... In>
void openmp_loop(std::size_t size, Out* out, const In*... in);

} // namespace bench
