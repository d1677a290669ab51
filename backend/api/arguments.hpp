// From the arguments of the C interface to checked objects of the core, and back.
#pragma once

#include "api/barrier.hpp"
#include "core/array.hpp"

struct gpuvec_array : gpuvec::Array {
    using Array::Array;
};

namespace gpuvec::api {

inline Device* from_handle(gpuvec_device* device) { return reinterpret_cast<Device*>(device); }
inline gpuvec_device* to_handle(Device* device) { return reinterpret_cast<gpuvec_device*>(device); }
inline const Node* from_handle(const gpuvec_expr* expr) {
    return reinterpret_cast<const Node*>(expr);
}
inline gpuvec_expr* to_handle(Expr expr) {
    return reinterpret_cast<gpuvec_expr*>(const_cast<Node*>(expr.detach()));
}

Type checked_type(std::int32_t type);
Shape checked_shape(std::string_view caller, std::int32_t rank, const std::uint64_t* shape);

/// A new reference to the operand as an expression.
Expr to_expr(const gpuvec_operand* operand);

/// The device that `value` reads from, or the default if it reads from none.
Device& device_for(const Node& value);

} // namespace gpuvec::api
