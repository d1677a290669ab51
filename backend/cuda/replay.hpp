// Recorded commands as CUDA graphs.
#pragma once

#include "cuda/codegen/specialiser.hpp"
#include "memory/graph_memory.hpp"
#include "runtime/recorded.hpp"

namespace gpuvec::cuda {

class GraphReplay final : public Replay {
public:
    GraphReplay(const Context& context, Specialiser& specialiser,
                std::vector<const RecordedCommand*> commands);
    ~GraphReplay() override;

    std::size_t run(Stream& stream) override;
    bool precompile() override;

private:
    using Executable = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

    /// A graph, or one call of a vendor's library: those allocate and wait in ways of their own.
    struct Part {
        Executable graph;
        const RecordedCommand* command;
    };

    struct Captured {
        GraphMemory scratch;
        RegionLists scratch_regions;
        std::vector<Specialiser::Handle> programs; ///< each once
        std::size_t loaded = 0;                    ///< of those
        std::uint64_t specialised_launches = 0;
        std::size_t commands = 0;   ///< that a replay runs
        bool lacked_memory = false; ///< for its successor, which replays then stop trying to make
        std::vector<Part> parts;
    };

    Executable capture(std::span<const RecordedCommand* const> commands, cudaStream_t stream,
                       std::size_t& count) const;
    void capture();
    void try_capturing_again();
    std::span<const Specialiser::Handle> programs_to_compile() const;
    bool has_more_kernels() const;

    const Context& context_;
    Specialiser& specialiser_;
    std::vector<const RecordedCommand*> commands_;
    std::unique_ptr<Captured> captured_;
    std::uint64_t runs_ = 0;
};

} // namespace gpuvec::cuda
