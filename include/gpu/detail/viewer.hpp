// What views have in common, for every rank.
#pragma once

#include <gpu/detail/indexed.hpp>

namespace gpu::detail {

template <class T, int Rank> class viewer : public indexed<T, T, Rank> {
    using View = view_of<T, Rank>;
    using base = indexed<T, T, Rank>;
    using plain = std::remove_const_t<T>;
    static constexpr bool is_writable = !std::is_const_v<T>;

public:
    /// A view of a whole array.
    viewer(std::conditional_t<is_writable, owner_of<plain, Rank>, const owner_of<plain, Rank>>& all)
        : base(access::whole_handle(all)) {}

    /// A read-only view of the same elements.
    template <std::same_as<plain> Writable>
        requires(!is_writable)
    viewer(const viewer<Writable, Rank>& other) : base(access::whole_handle(other)) {}

    // NOLINTBEGIN(*-unconventional-assign-operator): they return the public class

    /// Writes through. The shapes must match, but a scalar or an axis of size 1 is repeated.
    template <assignable_to<plain> X>
        requires is_writable && (!any_view<X>)
    View& operator=(X&& value) {
        assign(std::forward<X>(value));
        return static_cast<View&>(*this);
    }

    /// Writes through from a view, but only on a temporary, as in `m.row(0) = m.row(1)`. A
    /// container or a loop that reuses a variable would otherwise write elements.
    template <any_view X>
        requires is_writable && assignable_to<X, plain>
    View&& operator=(const X& other) && {
        assign(other);
        return static_cast<View&&>(*this);
    }

    /// Writes through from a host range of the same size. Waits.
    template <range_of<plain> Range>
        requires is_writable && (Rank == 1)
    View& operator=(const Range& host) {
        assign(host);
        return static_cast<View&>(*this);
    }

    // NOLINTEND(*-unconventional-assign-operator)

    template <any_view X>
        requires is_writable && assignable_to<X, plain>
    void operator=(const X&) & = delete; // w.assign(x) writes, w.rebind(x) shares

    template <assignable_to<plain> X>
        requires(!is_writable)
    void operator=(X&&) = delete; // a view of const elements is read-only

    template <needs_cast_or_saturate_to_assign<plain> X>
    void operator=(X&&) = delete; // can lose values: use gpu::cast or gpu::saturate

    // Qualified so that it never competes with the others.
    void operator=(const viewer&) const volatile&& = delete;

    /// Writes through, from a view too.
    template <assignable_to<plain> X>
        requires is_writable
    void assign(X&& value) {
        this->write(std::forward<X>(value), 0);
    }
    template <needs_cast_or_saturate_to_assign<plain> X>
    void assign(X&&) = delete; // can lose values: use gpu::cast or gpu::saturate

    /// Writes from a host range of the same size, row after row. Waits.
    template <range_of<plain> Range>
        requires is_writable
    void assign(const Range& host) {
        this->upload(std::begin(host), std::end(host), 0);
    }

    /// The distance between neighbours along an axis, in elements.
    std::int64_t stride(std::int64_t axis) const {
        gpu::shape<Rank> strides;
        this->layout(nullptr, reinterpret_cast<std::int64_t*>(strides.data()));
        return static_cast<std::int64_t>(strides[axis]);
    }

    /// Shares the elements of `other` from now on, and writes nothing.
    void rebind(View other) noexcept { this->move_from(other, 0); }
    /// Each view then has the other's elements. Writes nothing.
    friend void swap(View& a, View& b) noexcept { a.exchange(b); }

protected:
    friend access;

    viewer() = default;
    viewer(adopt_t /*tag*/, gpuvec_array* handle) noexcept : base(handle) {}
    viewer(const viewer& other) : base(other.whole_handle()) {}
    viewer(viewer&&) noexcept = default;
    ~viewer() = default;
};

} // namespace gpu::detail
