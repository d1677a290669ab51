// What vectors and views have in common: their elements are in memory.
#pragma once

#include <gpu/detail/readable.hpp>

namespace gpu::detail {

/// What can be written to elements of T. A host integer is checked when it is written.
template <class X, class T>
concept assignable_to =
    converts_to<X, T> ||
    (host_value<X> && (std::is_floating_point_v<T> || std::is_integral_v<element_of<X>>));

template <class X, class T>
concept needs_cast_or_saturate_to_assign = operand<X> && !assignable_to<X, T>;

template <class T, class Integer> void require_in_range(Integer value) {
    const auto narrowed = static_cast<T>(value);
    if (static_cast<Integer>(narrowed) != value || (narrowed > T{}) != (value > Integer{}))
        throw error(errc::invalid_argument,
                    "gpu: " + std::to_string(+value) + " does not fit the element type");
}

/// Holds `value` to the rules of assigning it to elements of T.
template <class T, class X> void require_assignable([[maybe_unused]] const X& value) {
    static_assert(assignable_to<X, T>, "gpu: this can lose values; use gpu::cast or gpu::saturate");
    if constexpr (host_value<X> && std::is_integral_v<T>) require_in_range<T, element_of<X>>(value);
}

template <class T> class array : public readable<T, 1> {
protected:
    array() = default;
    explicit array(gpuvec_array* handle) noexcept : readable<T, 1>(handle) {}

    static gpuvec_array* create(std::uint64_t size) {
        gpuvec_array* handle = nullptr;
        check(gpuvec_array_create(nullptr, type_number<T>, 1, &size, &handle));
        return handle;
    }

    /// An array that was made empty or moved from has no handle until it needs one.
    gpuvec_array* required_handle() {
        if (!this->handle_.array) this->handle_.array = create(0);
        return this->handle_.array;
    }

    gpuvec_array* slice_handle(count first, count size, std::int64_t stride) const {
        const array stand_in(this->handle_.array ? nullptr : create(0));
        gpuvec_array* handle = nullptr;
        check(gpuvec_array_slice(this->handle_.array ? this->handle_.array : stand_in.handle_.array,
                                 0, first.value, size.value, stride, &handle));
        return handle;
    }

    gpuvec_array* strided_handle(count first, std::int64_t stride) const {
        const std::uint64_t size = this->size();
        const auto step = static_cast<std::uint64_t>(stride);
        if (first.value >= size || stride == 0) return slice_handle(first, 0, stride);
        return slice_handle(
            first, (stride > 0 ? (size - 1 - first.value) / step : first.value / (0 - step)) + 1,
            stride);
    }

    T* writable_data() const {
        void* pointer = nullptr;
        if (this->handle_.array) check(gpuvec_array_data(this->handle_.array, &pointer));
        return static_cast<T*>(pointer);
    }

    const T* readable_data() const { return static_cast<const T*>(this->layout().data); }

    template <class X> void write(X&& value, std::uint32_t flags) {
        require_assignable<T>(value);
        const gpuvec_operand source = to_operand(value);
        check(gpuvec_assign(required_handle(), &source,
                            is_expiring<X> ? flags | GPUVEC_ASSIGN_LAST_USE : flags));
        release_if_expiring<X>(value);
    }

    template <class Iterator, class End>
    void upload(Iterator first, End last, std::uint32_t flags) {
        with_contiguous<T>(std::move(first), last, [&](const void* host, std::uint64_t size) {
            check(gpuvec_write(required_handle(), host, size, flags));
        });
    }
};

} // namespace gpu::detail
