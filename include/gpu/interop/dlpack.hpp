// DLPack 1.x: arrays pass to and from PyTorch, CuPy, NumPy and others without a copy. DLPack's own
// header is needed only to look inside a tensor.
#pragma once

#include <gpu/gpu.hpp>

namespace gpu {
namespace detail {

template <class X> DLManagedTensorVersioned* to_dlpack(X&& values, const stream* consumer) {
    using T = element_of<X>;
    if constexpr (requires { values.data(); }) {
        const auto all = whole_view(values);
        DLManagedTensorVersioned* tensor = nullptr;
        check(gpuvec_array_to_dlpack(array_of(all),
                                     access_to<std::remove_pointer_t<decltype(values.data())>>,
                                     handle_of(consumer), &tensor));
        return tensor;
    } else {
        gpuvec_array* const computed = evaluate<T>(nullptr, to_operand(values));
        DLManagedTensorVersioned* tensor = nullptr;
        const gpuvec_status status =
            gpuvec_array_to_dlpack(computed, GPUVEC_ACCESS_WRITE, handle_of(consumer), &tensor);
        gpuvec_array_destroy(computed);
        check(status);
        return tensor;
    }
}

template <class T, int Rank>
auto from_dlpack(DLManagedTensorVersioned* tensor, const stream* queue) {
    using Element = std::remove_const_t<T>;
    using Result = std::conditional_t<Rank == 0, scalar<Element>, view_of<T, Rank>>;
    return call_for<Result>(gpuvec_array_from_dlpack, tensor, type_number<Element>, Rank,
                            access_to<T>, handle_of(queue));
}

} // namespace detail

/// Shares the elements until the consumer calls the tensor's deleter; those of a const vector or a
/// view<const T> are read-only. An expression or a scalar is computed first. Waits until they are
/// ready.
template <detail::device_value X> [[nodiscard]] DLManagedTensorVersioned* to_dlpack(X&& values) {
    return detail::to_dlpack(values, nullptr);
}

/// The same, but the consumer's stream waits in place of the host.
template <detail::device_value X>
[[nodiscard]] DLManagedTensorVersioned* to_dlpack(X&& values, const stream& consumer) {
    return detail::to_dlpack(values, &consumer);
}

/// A view, or a scalar, of a tensor of that type and rank; T is const unless it may be
/// written. Takes the tensor over, even if it throws. Its deleter runs once, after a wait for
/// gpuvec's work on it. That work follows all that is queued on the device.
template <class T, int Rank = 1> [[nodiscard]] auto from_dlpack(DLManagedTensorVersioned* tensor) {
    return detail::from_dlpack<T, Rank>(tensor, nullptr);
}

/// The same, but it follows only `queue`, which is the stream that the producer was given.
template <class T, int Rank = 1>
[[nodiscard]] auto from_dlpack(DLManagedTensorVersioned* tensor, const stream& queue) {
    return detail::from_dlpack<T, Rank>(tensor, &queue);
}

} // namespace gpu
