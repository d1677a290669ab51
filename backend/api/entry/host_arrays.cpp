// C entry points: host arrays in and out.
#include "api/arguments.hpp"
#include "exec/host_transform.hpp"
#include "expr/apply.hpp"
#include "expr/convert.hpp"

#include <algorithm>

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

gpuvec_status add_on_host(Type type, const void* a, const void* b, void* out, uint64_t n) {
    return guarded([&] {
        const int64_t size = checked_size("gpuvec_add", n);
        require_host_array(a, type, size, "a");
        require_host_array(b, type, size, "b");
        require_host_array(out, type, size, "out");
        Expr left = make_placeholder(type, size);
        Expr right = make_placeholder(type, size);
        const std::array inputs{Binding{left.get(), a}, Binding{right.get(), b}};
        const Expr sum = apply(Op::add, type, std::move(left), std::move(right));
        host_transform(out, size, *sum, inputs, default_device());
    });
}

void require_output_size(int64_t size, const Node& value, std::string_view name) {
    if (value.shape.rank > 0 && value.shape.size != size)
        fail(GPUVEC_SIZE_MISMATCH, "gpu::host_transform: sizes differ: the output has ", size,
             " elements and ", name, " ", value.shape.size);
}

std::vector<Binding> checked_inputs(const gpuvec_host_input* inputs, int32_t count, int64_t size) {
    if (count < 0 || count > GPUVEC_MAX_HOST_INPUTS)
        fail(count < 0 ? GPUVEC_INVALID_ARGUMENT : GPUVEC_LIMIT_EXCEEDED,
             "gpu::host_transform: it takes 0 to ", GPUVEC_MAX_HOST_INPUTS, " inputs, not ", count);
    if (count > 0) required(inputs, "inputs");
    std::vector<Binding> bindings;
    for (const gpuvec_host_input& input : std::span(inputs, static_cast<std::size_t>(count))) {
        const Node& node = node_of(input.placeholder, "inputs[].placeholder");
        if (node.kind != Kind::placeholder)
            fail(GPUVEC_INVALID_ARGUMENT, "gpu::host_transform: input ", bindings.size(),
                 " did not come from gpuvec_placeholder");
        if (std::ranges::find(bindings, &node, &Binding::placeholder) != bindings.end())
            fail(GPUVEC_INVALID_ARGUMENT, "gpu::host_transform: input ", bindings.size(),
                 " has the placeholder of an earlier one");
        require_output_size(size, node, "an input");
        require_host_array(input.data, node.type, size, "inputs[].data");
        bindings.push_back({&node, input.data});
    }
    return bindings;
}

} // namespace

gpuvec_status gpuvec_add_i32(const int32_t* a, const int32_t* b, int32_t* out, uint64_t n) {
    return add_on_host(Type::i32, a, b, out, n);
}

gpuvec_status gpuvec_add_i64(const int64_t* a, const int64_t* b, int64_t* out, uint64_t n) {
    return add_on_host(Type::i64, a, b, out, n);
}

gpuvec_status gpuvec_add_f32(const float* a, const float* b, float* out, uint64_t n) {
    return add_on_host(Type::f32, a, b, out, n);
}

gpuvec_status gpuvec_add_f64(const double* a, const double* b, double* out, uint64_t n) {
    return add_on_host(Type::f64, a, b, out, n);
}

gpuvec_status gpuvec_host_transform(int32_t type, void* out, uint64_t size,
                                    const gpuvec_operand* value, const gpuvec_host_input* inputs,
                                    int32_t count) {
    return guarded([&] {
        const int64_t elements = checked_size("gpu::host_transform", size);
        const Expr result = cast(to_expr(value), checked_type(type));
        const std::vector<Binding> bindings = checked_inputs(inputs, count, elements);
        require_output_size(elements, *result, "the value");
        require_host_array(out, result->type, elements, "out");
        host_transform(out, elements, *result, bindings, device_for(*result));
    });
}
