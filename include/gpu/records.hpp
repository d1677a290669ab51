// Vectors and views of structs. Each member is stored as a vector of its own.
#pragma once

#include <gpu/detail/columns.hpp>

#include <iosfwd>

namespace gpu {

/// Some structs of a vector. Copying a view shares them; assigning to one writes through.
template <class Element>
    requires detail::aggregate<Element>
class view<Element> : public detail::columns<view, Element> {
    using base = detail::columns<gpu::view, Element>;
    using Record = std::remove_const_t<Element>;
    friend detail::access;

public:
    /// An empty view.
    view() = default;
    /// Shares the structs of `other`.
    view(const view& other) = default;
    /// Shares the structs of `other`, which is left empty.
    view(view&& other) noexcept = default;
    /// A view of a whole vector, or a read-only one of another view.
    template <detail::records_of<Record> X>
        requires(!std::is_same_v<std::remove_cvref_t<X>, view>) &&
                std::is_constructible_v<typename base::Fields,
                                        decltype(std::declval<X&>().fields())>
    view(X&& all) : base(all.fields()) {} // NOLINT(*-forwarding-reference-overload)
    ~view() = default;

    /// Writes through from as many structs on the device, or from one for all.
    template <class X> void assign(const X& value) {
        static_assert(!std::is_const_v<Element>, "gpu: a view of const elements is read-only");
        if constexpr (detail::records<X>) {
            static_assert(detail::records_of<X, Record>, "gpu: the structs must be of one type");
            this->write(value.fields());
        } else if constexpr (std::is_base_of_v<Record, X>) {
            Record one = value;
            this->write(detail::members_of(one));
        } else {
            assign(std::begin(value), std::end(value));
        }
    }
    /// Writes through from as many structs on the host. Waits.
    template <std::input_iterator Iterator> void assign(Iterator first, Iterator last) {
        this->upload(std::move(first), std::move(last));
    }

    // NOLINTBEGIN(*-unconventional-assign-operator)
    /// `assign`, on a temporary, as in `p.slice(0, 5) = q`.
    template <class X> void operator=(const X& value) && { assign(value); }
    /// `assign`, on a temporary.
    void operator=(const view& other) && { assign(other); }
    // NOLINTEND(*-unconventional-assign-operator)
    template <class X> void operator=(const X&) & = delete; // w.assign(x) writes

private:
    view(detail::adopt_t /*tag*/, typename base::Fields fields) : base(std::move(fields)) {}
};

/// Owns structs in device memory. They are aggregates of up to 16 numbers.
template <class Record>
    requires detail::aggregate<Record>
class vector<Record> : public detail::columns<vector, Record> {
    using base = detail::columns<gpu::vector, Record>;
    friend detail::access;

public:
    /// An empty vector.
    vector() = default;
    /// `size` copies of `value`.
    explicit vector(detail::count size, const Record& value = {}) { resize(size, value); }
    /// `size` structs with unspecified values.
    vector(detail::count size, uninitialized_t tag) { resize(size, tag); }
    /// Uploads a list. Waits.
    vector(std::initializer_list<Record> values) { assign(values); }
    /// Uploads a host range. Waits.
    template <detail::range_of_records<Record> Range> vector(const Range& host) { assign(host); }
    /// Uploads the structs from `first` up to `last`. Waits.
    template <std::input_iterator Iterator> vector(Iterator first, Iterator last) {
        assign(std::move(first), std::move(last));
    }
    /// Copies the structs of a view.
    template <class Element>
        requires std::is_same_v<const Element, const Record>
    vector(const view<Element>& other) : base(other.fields()) {}
    /// A deep copy, on the same device.
    vector(const vector& other) : base(other) {}
    /// Takes the storage of `other`, in O(1).
    vector(vector&& other) noexcept : base(std::move(other.fields_)), is_named_(true) {}
    ~vector() = default;

    /// A named vector is moved in O(1). The result of a call goes where views and graphs find it.
    vector& operator=(vector other) noexcept {
        this->each_with(other.fields_, [&other](auto& own, auto& given) {
            detail::access::move(own, given, other.is_named_ ? 0 : GPUVEC_MOVE_RESULT);
        });
        return *this;
    }

    /// Takes the size and the values of a list.
    void assign(std::initializer_list<Record> values) {
        this->upload(values.begin(), values.end());
    }
    /// Takes the size and the values of a host range.
    template <detail::range_of_records<Record> Range> void assign(const Range& host) {
        this->upload(std::begin(host), std::end(host));
    }
    /// Takes the size and the values of a pair of host iterators.
    template <std::input_iterator Iterator> void assign(Iterator first, Iterator last) {
        this->upload(std::move(first), std::move(last));
    }

    /// When the structs move to larger storage, views keep the old.
    void reserve(detail::count room) {
        std::apply([room](auto&... each) { (each.reserve(room), ...); }, this->fields_);
    }
    /// Keeps the structs that fit, and fills new ones with `value`.
    void resize(detail::count size, Record value = {}) {
        make_room(size);
        this->each_with(detail::members_of(value),
                        [size](auto& own, auto fill) { own.resize(size, fill); });
    }
    /// Keeps the structs that fit, and leaves new ones unset.
    void resize(detail::count size, uninitialized_t tag) {
        make_room(size);
        std::apply([=](auto&... each) { (each.resize(size, tag), ...); }, this->fields_);
    }
    /// Keeps the capacity.
    void clear() {
        std::apply([](auto&... each) { (each.clear(), ...); }, this->fields_);
    }

    /// Trades storage, in O(1).
    void swap(vector& other) noexcept {
        this->each_with(other.fields_, [](auto& own, auto& given) { own.swap(given); });
    }
    /// Trades storage, in O(1).
    friend void swap(vector& a, vector& b) noexcept { a.swap(b); }

private:
    vector(detail::adopt_t /*tag*/, typename base::Fields fields) : base(std::move(fields)) {}

    /// For all the fields first, so that they keep one size if memory runs out.
    void make_room(detail::count size) {
        const auto grow = [size](auto& field) {
            const std::uint64_t doubled = 2 * field.size();
            if (size.value > field.capacity())
                field.reserve(size.value < doubled ? doubled : size.value);
        };
        std::apply([&grow](auto&... each) { (grow(each), ...); }, this->fields_);
    }

    bool is_named_ = false;
};

template <class C, class T, detail::records X>
void operator<<(std::basic_ostream<C, T>&, const X&) = delete; // print a member, or to_host()

} // namespace gpu
