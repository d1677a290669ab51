// What gpuvec is measured against. Peers get their compiler's default arithmetic, so they contract
// a * b + c where gpuvec does not.
#pragma once

#include "report.hpp"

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
/// The same, where `out` may be an input.
template <class Formula> void launch_in_place(int size, float* out, const float* a, const float* b);
/// Captures the launches as a CUDA graph, and returns work that launches that.
Work captured(const Work& launches);
void wait_for_peers();

// These wait.

/// Allocate, copy in, launch, copy out, free.
void textbook_add(std::size_t size, float* out, const float* a, const float* b);
/// cudaMemcpy, in either direction.
void plain_copy(void* to, const void* from, std::size_t bytes);
std::size_t free_device_bytes();

// On every core, and built with -O3 -march=native -ffast-math, which lets a loop call libmvec.

template <class Formula, class Out, class... In>
void openmp_loop(std::size_t size, Out* out, const In*... in);
template <class Sum, class T> Sum openmp_sum(std::size_t size, const T* in);
/// One step of the heat equation inside a cube.
void openmp_cube_stencil(std::size_t side, float* out, const float* in, float k);
template <class T> void parallel_scan(std::size_t size, T* out, const T* in);
template <class T> void parallel_sort(std::size_t size, T* keys);

} // namespace bench
