// A program for the interpreter as the host holds it.
#pragma once

#include "base/rounding.hpp"
#include "cuda/common/limits.hpp"
#include "cuda/common/staged.hpp"
#include "cuda/interpreter/instructions.hpp"

namespace gpuvec::cuda {

inline constexpr int max_slots = 128;

inline int slots_of(Variant variant, const Limits& limits) {
    return variant == Variant::looping
               ? std::min(max_slots, limits.shared_bytes / geometry_of(variant).slot_bytes())
               : limits.slots;
}

struct Assembly {
    static constexpr std::uint32_t from_fault = no_step - 1;

    Program<looping_capacity> program;
    /// For each instruction, the step whose `bits` are its value, if there is one, or `from_fault`.
    std::array<std::uint32_t, looping_capacity> sources;
    int length = 0;
    int first_record = 0;      ///< the records of pitched arrays end the program
    std::int64_t tiles_2d = 0; ///< if it has a Tiling2D
    int slots = 0;
    int stages = 0; ///< the first slots, which hold the values for the epilogue
    Variant variant{};

    std::uint32_t opcode_at(int index) const {
        return index == 0 ? program.header.first_opcode : program.code[index - 1].next_opcode;
    }
    void set_opcode(int index, std::uint16_t opcode) {
        if (index == 0) program.header.first_opcode = opcode;
        else program.code[index - 1].next_opcode = opcode;
    }
    /// Without an epilogue's arguments or any records.
    int code_length() const { return first_record - (stages > 0 ? epilogue_room : 0); }
    Geometry geometry() const { return geometry_of(variant); }
    std::int64_t tile_size() const { return geometry().tile_size(); }
    std::int64_t tiles() const {
        if (tiles_2d > 0) return tiles_2d;
        return blocks_for(program.header.size - program.header.origin, tile_size());
    }
    std::size_t shared_bytes() const {
        return static_cast<std::size_t>(slots) * geometry().slot_bytes() +
               (stages > 0 && stages == slots ? epilogue_workspace : 0);
    }

    template <class Arguments> void set_arguments(const Arguments& epilogue) {
        std::memcpy(program.code + first_record - epilogue_room, &epilogue, sizeof epilogue);
    }
};

} // namespace gpuvec::cuda
