// The pieces of generated kernels that nvcc has turned into PTX, from the code that the interpreter
// runs. codegen/parts.cu defines them, and the build packs them into these tables.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace gpuvec::cuda::ptx {

/// A block of PTX in which `#iN` stands for an input, `#oN` for an output and `#aN` for the address
/// of one of the kernel's arguments. At `#gap N` it has set its outputs, and wants N new inputs.
struct Part {
    std::uint32_t key;
    std::uint32_t local_bytes; ///< that it uses of the array `depot`
    std::uint64_t definitions; ///< a bit for each that it needs
    std::string_view code;
};

/// All the parts for one virtual architecture.
struct PartSet {
    int architecture;                              ///< 90 for compute_90
    int version;                                   ///< of PTX: 85 for 8.5
    std::span<const std::string_view> definitions; ///< tables, and functions that are not inlined
    std::span<const Part> parts;                   ///< in the order of their keys
};

/// One for each architecture of the build.
std::span<const PartSet> part_sets();

} // namespace gpuvec::cuda::ptx
