// C entry points: files.
#include "api/arguments.hpp"
#include "files/npy.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

gpuvec_status gpuvec_load_npy(gpuvec_device* device, const char* path, int32_t type, int32_t rank,
                              gpuvec_array** array) {
    return guarded_into(array, "array", [&] {
        return to_handle(
            load_npy(&required(path, "path"),
                     type == GPUVEC_ANY ? std::nullopt : std::optional(checked_type(type)),
                     rank == GPUVEC_ANY ? std::nullopt : std::optional(rank),
                     device_or_default(device)),
            Array::Role::owner);
    });
}

gpuvec_status gpuvec_save_npy(const char* path, const gpuvec_operand* operand) {
    return guarded([&] {
        const Expr value = to_expr(operand);
        save_npy(&required(path, "path"), *value, device_for(*value));
    });
}
