// A program with a step for each family of operations, and a way to fail each at every point.
#pragma once

#include "support/check.hpp"

#include <gpu/complex.hpp>

#include <functional>
#include <optional>

namespace test::faults {

struct Operands {
    /// With a stream, that wrote `y` last, so that the steps must wait for it.
    explicit Operands(bool with_stream);

    gpu::vector<float> x, y;
    gpu::vector<int> keys;
    gpu::matrix<float> square;
    gpu::vector<std::complex<double>> z;
    gpu::expr<float> kept; ///< reads `x`, so writing that moves or copies it
    gpu::vector<float> result;
    std::optional<gpu::stream> other;

    /// Every element of each, as its bytes.
    std::vector<std::string> contents() const;
};

struct Step {
    const char* name;
    void (*run)(Operands&);
};

/// With those that load FFT and linear algebra libraries, where the device is real.
std::vector<Step> steps();

/// Those among them that treat large data otherwise: in chunks, in several kernels, or deferred.
std::vector<Step> chunk_steps();

struct Fault {
    /// Plans the failure for that turn, from 0.
    std::function<void(int turn)> plan;
    /// True if the failure came, though the step may have got round it.
    std::function<bool()> withdraw;
    std::function<void(const gpu::error&)> check;
};

/// Fails each step at each turn. It must give the right error with its operands whole, or else the
/// right result; work at the next try; and leave no memory in use. Returns the number of errors.
int fail_everywhere(const Fault& fault, bool with_stream,
                    const std::vector<Step>& program = steps());

} // namespace test::faults
