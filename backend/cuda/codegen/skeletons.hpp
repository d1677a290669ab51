// The PTX of a specialised kernel. Needs no GPU.
#pragma once

#include "cuda/codegen/signature.hpp"
#include "cuda/ptx/parts.hpp"

#include <string>

namespace gpuvec::cuda {

inline constexpr const char* specialised_name = "specialised";

/// It holds no text of the user's, and no number but the signature's own.
std::string ptx_of(const Signature& signature, const ptx::PartSet& parts);

} // namespace gpuvec::cuda
