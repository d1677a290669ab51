#pragma once

#include <gpu/detail/viewer.hpp>

namespace gpu {

/// Some elements of a vector, whose storage it keeps alive. Copying a view shares the elements;
/// assigning to one writes through. `view<const T>` only reads.
template <class T> class view : public detail::viewer<T, 1> {
    using plain = std::remove_const_t<T>;
    using base = detail::viewer<T, 1>;
    friend detail::access;

public:
    /// An empty view.
    view() = default;
    /// Shares the elements of `other`.
    view(const view& other) = default;
    /// Shares the elements of `other`, which is left empty.
    view(view&& other) noexcept = default;
    using base::base;
    ~view() = default;

    using base::operator=;
    void operator=(const view&) & = delete; // w.assign(x) writes, w.rebind(x) shares

    /// Writes through from a list of the same size. Waits.
    view& operator=(std::initializer_list<plain> values)
        requires(!std::is_const_v<T>)
    {
        this->assign(values);
        return *this;
    }

    using base::stride;
    /// The distance between neighbours, in elements.
    std::int64_t stride() const { return this->handle_.array ? this->layout().strides[0] : 1; }
};

template <class T> view(vector<T>&) -> view<T>;
template <class T> view(const vector<T>&) -> view<const T>;

/// The elements from last to first: a view of a vector or view, and lazily of an expression.
template <detail::of_rank<1> X> [[nodiscard]] auto reverse(X&& values) {
    return values(range({}, {}, -1));
}

} // namespace gpu
