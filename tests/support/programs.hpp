// Statements that between them use every part of a specialised kernel.
#pragma once

#include <gpu/gpu.hpp>

#include <functional>

namespace test {

struct Program {
    const char* name;
    /// On about `size` elements. The results come as the bits of doubles.
    std::function<gpu::vector<std::uint64_t>(int size)> run;
    /// From this size its reductions wait to share a kernel, which makes another program.
    int deferred_from = 0;
};

std::vector<Program> programs();

/// While it lives, the process has this mode.
class JitScope {
public:
    explicit JitScope(gpu::jit_mode mode) : earlier_(gpu::set_jit(mode)) {}
    JitScope(const JitScope&) = delete;
    JitScope& operator=(const JitScope&) = delete;
    ~JitScope() { gpuvec_set_jit(static_cast<std::int32_t>(earlier_), nullptr); }

private:
    gpu::jit_mode earlier_;
};

} // namespace test
