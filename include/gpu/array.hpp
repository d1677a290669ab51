#pragma once

#include <gpu/array_view.hpp>
#include <gpu/matrix.hpp>

namespace gpu {

/// Owns elements in device memory, on up to 8 axes, of which the last runs fastest. Members that
/// move data to or from the host wait; the others only queue work.
template <class T, int Rank> class array : public detail::owner<array<T, Rank>, T, Rank> {
    static_assert(Rank > 0, "gpu: an array needs an axis; for none, use gpu::scalar");
    using base = detail::owner<array, T, Rank>;
    friend detail::access;

public:
    /// Every extent is 0.
    array() = default;
    using base::base;

    /// A deep copy, on the same device.
    array(const array& other) = default;
    /// Takes the storage of `other`, in O(1).
    array(array&& other) noexcept = default;
    ~array() = default;

    /// Computes `value`, on its device.
    template <detail::converts_to<T> X>
        requires detail::of_rank<X, Rank>
    array(const X& value)
        : base(detail::adopt_t{}, detail::evaluate<T>(nullptr, detail::to_operand(value))) {}

    template <detail::needs_cast_or_saturate<T> X>
        requires(detail::rank_of<X> > 0)
    array(const X&) = delete; // can lose values: use gpu::cast or gpu::saturate

    template <detail::converts_to<T> X>
        requires(detail::rank_of<X> > 0 && detail::rank_of<X> != Rank)
    array(const X&) = delete; // the ranks differ: use gpu::reshape, newaxis or broadcast_to

    using base::operator=;
    /// A named array is moved in O(1). The result of a call goes where views and graphs find it.
    array& operator=(array other) volatile noexcept { return base::take(*this, other); }

    /// From a host range, in which the last axis runs fastest. The shape stays.
    template <detail::range_of<T> Range> void assign(const Range& host) {
        this->upload(std::begin(host), std::end(host), 0);
    }
    /// From a host range in which the first axis runs fastest.
    template <detail::range_of<T> Range> void assign(const Range& host, column_major_t /*order*/) {
        this->upload_columns(host);
    }

private:
    array(detail::adopt_t tag, gpuvec_array* handle, int moves = 0) noexcept
        : base(tag, handle, moves) {}
};

/// A vector or a matrix, under the name that generic code has for it.
template <class T, int Rank>
    requires(Rank == 1 || Rank == 2)
class array<T, Rank> : public detail::owner_of<T, Rank> {
    using base = detail::owner_of<T, Rank>;

public:
    /// Empty.
    array() = default;
    using base::base;
    /// A deep copy, on the same device.
    array(const array& other) = default;
    /// Takes the storage of `other`, in O(1).
    array(array&& other) noexcept = default;
    /// A deep copy, on the same device.
    array(const base& other) : base(other) {}
    /// Takes the storage of `other`, in O(1).
    array(base&& other) noexcept : base(std::move(other)) {}
    ~array() = default;

    using base::operator=;
    /// As for a vector or a matrix.
    array& operator=(array other) volatile noexcept { return base::take(*this, other); }
};

template <detail::device_value X>
array(const X&) -> array<detail::element_of<X>, detail::rank_of<X>>;
template <int Rank, detail::host_number T> array(shape<Rank>, T) -> array<T, Rank>;
template <class Range, int Rank>
array(const Range&, shape<Rank>) -> array<std::iter_value_t<detail::iterator_for<Range>>, Rank>;

} // namespace gpu
