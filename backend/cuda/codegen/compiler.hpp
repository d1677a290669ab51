// From a signature to machine code, with the PTX compiler that every driver has.
#pragma once

#include "cuda/codegen/skeletons.hpp"
#include "cuda/runtime/context.hpp"

#include <optional>

namespace gpuvec::cuda {

class Compiler {
public:
    explicit Compiler(const Context& context);

    /// Whether the library has parts for the GPU. The other members need that.
    bool exists() const { return parts_.has_value(); }
    std::string ptx_of(const Signature& signature) const {
        return cuda::ptx_of(signature, *parts_); // NOLINT(*-unchecked-optional-access)
    }

    /// The cubin, or nothing once the process is exiting. Any thread may call it, and it waits.
    /// Throws GPUVEC_LIBRARY_MISSING if the driver can compile nothing of ours.
    std::string compile(const Signature& signature) const { return link_aside(ptx_of(signature)); }

    /// Has the driver start its compiler, unless it has. Only after this is an exit safe beside a
    /// compile.
    void warm_up() const;

private:
    std::string link(const std::string& ptx) const;
    std::string link_aside(const std::string& ptx) const;

    const Context& context_;
    std::optional<ptx::PartSet> parts_;
    decltype(&cuLinkCreate) create_ = nullptr;
    decltype(&cuLinkAddData) add_ = nullptr;
    decltype(&cuLinkComplete) complete_ = nullptr;
    decltype(&cuLinkDestroy) destroy_ = nullptr;
};

} // namespace gpuvec::cuda
