// Hand-written peers for matrices. Pointers are to device memory, 16-byte aligned. None waits.
#pragma once

#include <cstddef>

namespace bench {

/// cudaMemcpyAsync
void device_copy(void* to, const void* from, std::size_t bytes);

/// One step of the heat equation inside a square, with one element a thread.
void simple_stencil(int side, float* out, const float* in, float k);
/// The same, but a thread marches down four columns with 16-byte accesses. `side` is a multiple of
/// four, and the first and last columns are copied.
void marching_stencil(int side, float* out, const float* in, float k);

/// The same two inside a cube. The second marches through the planes.
void simple_cube_stencil(int side, float* out, const float* in, float k);
void marching_cube_stencil(int side, float* out, const float* in, float k);

/// Of an even number of complex floats.
void complex_product(int size, void* out, const void* z, const void* w);

/// The sum of each row of Black-Scholes prices. `cols` is a multiple of four.
void price_row_sums(int rows, int cols, float* out, const float* spot, const float* strike,
                    const float* years);

/// Of `size` floats. `out` may be `in`.
void scaled_copy(int size, void* out, const void* in, float factor);

} // namespace bench
