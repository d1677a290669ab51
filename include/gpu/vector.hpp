#pragma once

#include <gpu/detail/owner.hpp>
#include <gpu/view.hpp>

namespace gpu {

/// Owns elements in device memory. Members that move data to or from the host wait; the others
/// only queue work.
template <class T> class vector : public detail::owner<vector<T>, T, 1> {
    using base = detail::owner<vector, T, 1>;
    friend detail::access;

public:
    /// An empty vector, which takes the device of what is assigned to it.
    vector() = default;
    /// `size` zeros.
    explicit vector(detail::count size) : vector(size, T{}) {}
    /// `size` copies of `value`.
    vector(detail::count size, detail::element_value<T> value) : vector(size, uninitialized) {
        this->write(T(value), 0);
    }
    /// `size` elements with unspecified values.
    vector(detail::count size, uninitialized_t /*tag*/)
        : base(detail::adopt_t{}, base::create(&size.value)) {}

    using base::base;

    /// Uploads a list. Waits.
    vector(std::initializer_list<T> values) { assign(values); }
    /// Uploads a host range. Waits.
    template <detail::range_of<T> Range> vector(const Range& host) { assign(host); }
    /// Uploads the elements from `first` up to `last`. Waits.
    template <detail::iterator_of<T> Iterator> vector(Iterator first, Iterator last) {
        assign(std::move(first), std::move(last));
    }

    /// A deep copy, on the same device.
    vector(const vector& other) = default;
    /// Takes the storage of `other`, in O(1).
    vector(vector&& other) noexcept = default;
    /// Takes the storage of a reduction's result, and leaves its axis behind.
    vector(axis_vector<T>&& result) noexcept : base(detail::adopt_t{}, result, 0) {}
    ~vector() = default;

    /// Computes `value`, on its device.
    template <detail::converts_to<T> X>
        requires detail::of_rank<X, 1>
    vector(const X& value)
        : base(detail::adopt_t{}, detail::evaluate<T>(nullptr, detail::to_operand(value))) {}

    template <detail::needs_cast_or_saturate<T> X>
        requires(detail::rank_of<X> > 0)
    vector(const X&) = delete; // can lose values: use gpu::cast or gpu::saturate

    template <detail::converts_to<T> X>
        requires detail::of_rank<X, 2>
    vector(const X&) = delete; // this is a matrix: use gpu::flatten

    template <detail::converts_to<T> X>
        requires(detail::rank_of<X> > 2)
    vector(const X&) = delete; // the ranks differ: use gpu::flatten

    template <detail::range_too_wide_for<T> Range>
    vector(const Range&) = delete; // can lose values: upload it as it is, then use gpu::cast

    using base::operator=;
    /// A named vector is moved in O(1). The result of a call goes where views and graphs find it.
    vector& operator=(vector other) volatile noexcept { return base::take(*this, other); }
    /// The same for the result of a reduction along an axis.
    template <std::same_as<axis_vector<T>> Result>
    vector& operator=(Result other) volatile noexcept {
        return base::take(*this, other);
    }
    /// Uploads a list, and takes its size. Waits.
    vector& operator=(std::initializer_list<T> values) {
        assign(values);
        return *this;
    }
    /// Uploads a host range, and takes its size. Waits.
    template <detail::range_of<T> Range> vector& operator=(const Range& host) {
        assign(host);
        return *this;
    }

    /// Becomes `size` copies of `value`.
    void assign(detail::count size, detail::element_value<T> value) {
        const gpuvec_operand fill = detail::to_operand(T(value));
        gpuvec_expr* filled = nullptr;
        detail::check(gpuvec_full(detail::type_number<T>, 1, &size.value, &fill, &filled));
        *this = detail::access::make<expr<T>>(filled);
    }

    /// Takes the size and the values of a list.
    void assign(std::initializer_list<T> values) { assign(values.begin(), values.end()); }

    /// Takes the size and the values of a host range.
    template <detail::range_of<T> Range> void assign(const Range& host) {
        this->upload(std::begin(host), std::end(host), GPUVEC_ASSIGN_RESIZE);
    }

    /// Takes the size and the values of a pair of host iterators.
    template <detail::iterator_of<T> Iterator> void assign(Iterator first, Iterator last) {
        this->upload(std::move(first), std::move(last), GPUVEC_ASSIGN_RESIZE);
    }

    /// How many elements fit before it has to move.
    std::size_t capacity() const { return this->layout().capacity; }

    /// When the elements move to larger storage, views keep the old.
    void reserve(detail::count room) {
        detail::check(gpuvec_array_reserve(this->required_handle(), room.value));
    }

    /// Keeps the elements that fit, and fills new ones with `value`.
    void resize(detail::count size, detail::element_value<T> value = T{}) {
        const gpuvec_operand fill = detail::to_operand(T(value));
        detail::check(gpuvec_array_resize(this->required_handle(), size.value, &fill));
    }

    /// Keeps the elements that fit, and leaves new ones unset.
    void resize(detail::count size, uninitialized_t /*tag*/) {
        detail::check(gpuvec_array_resize(this->required_handle(), size.value, nullptr));
    }

    /// Keeps the capacity.
    void clear() {
        if (this->handle_.array) resize(0, uninitialized);
    }

    /// Frees the spare capacity.
    void shrink_to_fit() {
        if (capacity() == this->size()) return;
        vector smaller(*this);
        this->move_from(smaller, 0);
    }

    void push_back(T) = delete; // each would be a transfer: fill a std::vector, and assign that

protected:
    vector(vector&& other, std::uint32_t flags) noexcept : base(detail::adopt_t{}, other, flags) {}
    vector(detail::adopt_t tag, gpuvec_array* handle, int moves = 0) noexcept
        : base(tag, handle, moves) {}
};

template <detail::of_rank<1> X> vector(const X&) -> vector<detail::element_of<X>>;
template <detail::of_rank<1> X> vector(std::initializer_list<X>) -> vector<detail::element_of<X>>;
template <detail::host_number T> vector(detail::count, T) -> vector<T>;
template <class Range>
vector(const Range&) -> vector<std::iter_value_t<detail::iterator_for<Range>>>;
template <std::input_iterator Iterator>
vector(Iterator, Iterator) -> vector<std::iter_value_t<Iterator>>;

} // namespace gpu
