// Pinned host memory, and transfers that do not wait.
#pragma once

#include <gpu/detail/algorithm.hpp>

namespace gpu {
namespace detail {

template <class Function, class... Arguments>
event call_for_event(Function function, const Arguments&... arguments) {
    gpuvec_event* handle = nullptr;
    check(function(arguments..., &handle));
    return access::make<event>(handle);
}

template <class Range> auto* contiguous_data(Range& host) {
    if (!is_contiguous(host))
        throw error(
            errc::invalid_argument,
            "gpu: a transfer that does not wait needs a range with no gaps between its elements");
    return std::data(host);
}

} // namespace detail

/// Host elements that a GPU can copy by itself, at the speed of the bus. Pinning is slow, so keep a
/// buffer rather than make one for each transfer. Destroying it waits for those that use it.
template <class T> class pinned_buffer {
    static_assert(detail::type_number<T> != 0);

public:
    /// The type of the elements.
    using value_type = T;

    /// Empty.
    pinned_buffer() = default;
    /// Zeros.
    explicit pinned_buffer(detail::count size) : pinned_buffer(size, T{}) {}
    /// Every element is `value`.
    pinned_buffer(detail::count size, detail::element_value<T> value)
        : pinned_buffer(size, uninitialized) {
        for (T& element : *this) element = value;
    }
    /// The elements are unset.
    pinned_buffer(detail::count size, uninitialized_t /*tag*/) : size_(size.value) {
        void* memory = nullptr;
        detail::check(gpuvec_pinned_allocate(
            nullptr, size_ > UINT64_MAX / sizeof(T) ? UINT64_MAX : size_ * sizeof(T), &memory));
        data_ = static_cast<T*>(memory);
    }
    /// Copies a list.
    pinned_buffer(std::initializer_list<T> values) : pinned_buffer(values.size(), uninitialized) {
        fill_from(values);
    }
    /// Copies a host range.
    template <detail::range_of<T> Range>
    explicit pinned_buffer(const Range& host) : pinned_buffer(std::size(host), uninitialized) {
        fill_from(host);
    }

    pinned_buffer(const pinned_buffer&) = delete; // pinning is slow: move it, or pass a std::span
    /// Takes the memory over.
    pinned_buffer(pinned_buffer&& other) noexcept
        : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
    /// Replaces the memory.
    pinned_buffer& operator=(pinned_buffer other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~pinned_buffer() { gpuvec_pinned_free(data_); }

    /// The number of elements.
    std::size_t size() const { return size_; }
    /// True with no elements.
    [[nodiscard]] bool empty() const { return size_ == 0; }

    // None of these waits or checks.
    /// The elements, in host memory.
    T* data() { return data_; }
    /// The elements, in host memory.
    const T* data() const { return data_; }
    /// The first element.
    T* begin() { return data_; }
    /// The first element.
    const T* begin() const { return data_; }
    /// Past the last element.
    T* end() { return data_ + size_; }
    /// Past the last element.
    const T* end() const { return data_ + size_; }
    /// One element. The index is not checked.
    T& operator[](std::size_t index) { return data_[index]; }
    /// One element. The index is not checked.
    const T& operator[](std::size_t index) const { return data_[index]; }

private:
    template <class Range> void fill_from(const Range& host) {
        using From = std::iter_value_t<detail::iterator_for<Range>>;
        for (T* to = data_; const auto& element : host)
            *to++ = detail::as_element<T, From>(element);
    }

    T* data_ = nullptr;
    std::size_t size_ = 0;
};

// In both, `host` is a pinned_buffer, a span of one, or memory that CUDA has pinned. Leave it alone
// until the event is done. A matrix is its rows end to end.

/// A vector takes the size of `host`; a view or a matrix must have it.
template <class X, detail::host_range Range>
    requires detail::writable_collection<X> &&
             detail::same_element<std::remove_const_t<detail::stored_in<const Range>>,
                                  detail::element_of<X>>
event upload_async(X&& destination, const Range& host) {
    constexpr bool resizes =
        std::is_base_of_v<vector<detail::element_of<X>>, std::remove_cvref_t<X>>;
    return detail::call_for_event(gpuvec_write_async, detail::access::required_handle(destination),
                                  detail::contiguous_data(host), std::size(host),
                                  resizes ? std::uint32_t{GPUVEC_ASSIGN_RESIZE} : 0);
}

/// The sizes must match.
template <detail::device_value X, detail::writable_range_of<detail::element_of<X>> Range>
event download_async(Range&& host, const X& value) {
    return detail::call_for_event(gpuvec_read_async, detail::argument(value), std::size(host),
                                  detail::contiguous_data(host));
}

} // namespace gpu
