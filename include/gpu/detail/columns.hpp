// What vectors and views of structs have in common: a column for each member.
#pragma once

#include <gpu/detail/aggregate.hpp>
#include <gpu/detail/fields.hpp>
#include <gpu/tie.hpp>

namespace gpu::detail {

template <class Range, class Record>
concept range_of_records = std::is_same_v<std::iter_value_t<iterator_for<Range>>, Record>;

template <class X, class Record>
concept records_of = std::is_same_v<typename std::remove_cvref_t<X>::record_type, Record>;

/// The one of `fields` that stands for a member of the Record.
template <class Wanted, class Record, class T, class Fields>
Wanted& field_for(T Record::* member, Fields& fields) {
    Record example{};
    Wanted* found = nullptr;
    [&]<std::size_t... each>(std::index_sequence<each...>) {
        const auto members = detail::members_of(example);
        const auto match = [&]<class Own>(Own& own, auto& field) {
            if constexpr (std::is_same_v<Own, T>)
                if (member && &own == &(example.*member)) found = &field;
        };
        (match(std::get<each>(members), std::get<each>(fields)), ...);
    }(std::make_index_sequence<std::tuple_size_v<std::remove_const_t<Fields>>>{});
    if (!found) throw error(errc::invalid_argument, "gpu: the pointer to a member is null");
    return *found;
}

/// What a comparator of structs gets for each of two.
template <class Record, class Fields> class record_parameter {
public:
    explicit record_parameter(Fields fields) : fields_(std::move(fields)) {}

    template <class T> expr<T> operator[](T Record::* member) const {
        return detail::field_for<const expr<T>>(member, fields_);
    }

private:
    Fields fields_;
};

/// What `p[i]` gives where the struct can be written. Only that temporary writes.
template <class Record> class record_reference : public Record {
public:
    explicit record_reference(view<Record> element)
        : Record(element.to_host()[0]), element_(std::move(element)) {}
    record_reference(const record_reference&) = default;

    // NOLINTBEGIN(*-unconventional-assign-operator)
    void operator=(const Record& value) const&& { element_.assign(&value, &value + 1); }
    void operator=(const record_reference& other) const&& {
        std::move(*this) = static_cast<const Record&>(other);
    }
    // NOLINTEND(*-unconventional-assign-operator)

private:
    mutable view<Record> element_;
};

/// For structured bindings.
template <std::size_t field, class Record> auto get(const record_reference<Record>& element) {
    Record copy = element;
    return std::get<field>(detail::members_of(copy));
}

// NOLINTBEGIN(*-avoid-c-arrays)

/// `Column` is gpu::vector or gpu::view, and `Element` is const if that only reads.
template <template <class> class Column, class Element,
          class Members = decltype(member_types<std::remove_const_t<Element>>())>
class columns;

template <template <class> class Column, class Element, class... Ts>
class columns<Column, Element, std::tuple<Ts...>> {
    using Record = std::remove_const_t<Element>;
    template <class T>
    using like_element = std::conditional_t<std::is_const_v<Element>, const T, T>;
    /// A view is const only as a pointer is.
    template <class T>
    using through_const = std::conditional_t<is_view<Column<int>>, like_element<T>, const T>;
    using reference =
        std::conditional_t<std::is_const_v<Element>, Record, record_reference<Record>>;

public:
    /// The struct.
    using value_type = Record;
    /// The struct.
    using record_type = Record;

    /// The number of structs.
    std::size_t size() const { return std::get<0>(fields_).size(); }
    /// True with no structs.
    [[nodiscard]] bool empty() const { return size() == 0; }
    /// Where the fields are.
    gpu::device device() const { return std::get<0>(fields_).device(); }

    /// A view of one member of every struct, as in `p[&Particle::x]`.
    template <class T> view<like_element<T>> operator[](T Record::* member) {
        return detail::field_for<Column<like_element<T>>>(member, fields_);
    }
    /// A view of one member of every struct.
    template <class T> view<through_const<T>> operator[](T Record::* member) const {
        return detail::field_for<const Column<like_element<T>>>(member, fields_);
    }

    /// A tuple with a view of each member.
    auto fields() { return views_of<view<like_element<Ts>>...>(fields_); }
    /// A tuple with a view of each member.
    auto fields() const { return views_of<view<through_const<Ts>>...>(fields_); }

    /// A view of `size` structs from `first`, `stride` apart.
    view<Element> slice(count first, count size, std::int64_t stride = 1) {
        return sliced<Element>(fields_, first, size, stride);
    }
    /// A view of `size` structs from `first`, `stride` apart.
    view<through_const<Record>> slice(count first, count size, std::int64_t stride = 1) const {
        return sliced<through_const<Record>>(fields_, first, size, stride);
    }

    /// One struct, checked. It can be assigned as a whole. Reading and writing both wait.
    const reference operator[](count index) { // NOLINT(*-const-return-type): refuses p[i].x = 1
        if constexpr (std::is_const_v<Element>) return slice(index, 1).to_host()[0];
        else return record_reference<Record>(slice(index, 1));
    }
    /// One struct, checked. Waits.
    const Record operator[](count index) const { // NOLINT(*-const-return-type): the same
        return slice(index, 1).to_host()[0];
    }

    /// The structs, on the host. Waits.
    std::vector<Record> to_host() const {
        std::vector<Record> host = allocate_on_host<Record>(size());
        copy_to(host);
        return host;
    }
    /// Into contiguous host structs, which must be as many. Waits.
    template <range_of_records<Record> Range>
        requires std::contiguous_iterator<iterator_for<Range>>
    void copy_to(Range&& host) const {
        copy_to(std::data(host), std::size(host));
    }
    /// Into the `room` structs at `host`, which must be as many. Waits.
    void copy_to(Record* host, count room) const {
        check(gpuvec_read_records(arguments_of(fields_), offsets().at, sizeof...(Ts),
                                  sizeof(Record), host, room.value));
    }

    /// A copy on `target`.
    [[nodiscard]] vector<Record> to(gpu::device target) const {
        return std::apply(
            [target](const auto&... each) {
                return access::make<vector<Record>>(std::make_tuple(each.to(target)...));
            },
            fields_);
    }

    void begin() const = delete; // the structs are on a device: iterate over to_host()
    void end() const = delete;   // the structs are on a device: iterate over to_host()

protected:
    using Fields = std::tuple<Column<like_element<Ts>>...>;

    columns() = default;
    explicit columns(Fields&& fields) : fields_(std::move(fields)) {}

    /// `visit(own field, other)` for each in turn.
    template <class Others, class Visit> void each_with(Others&& others, const Visit& visit) {
        [&]<std::size_t... each>(std::index_sequence<each...>) {
            (visit(std::get<each>(fields_), std::get<each>(others)), ...);
        }(std::index_sequence_for<Ts...>{});
    }

    /// From a tuple with a value for each field, in one pass.
    template <class Values> void write(const Values& values, int /*flags*/ = 0) {
        std::apply([&values](auto&... each) { gpu::tie(each...) = values; }, fields_);
    }

    template <class Iterator, class End> void upload(Iterator first, End last) {
        if constexpr (std::contiguous_iterator<Iterator> &&
                      std::sized_sentinel_for<End, Iterator>) {
            std::apply(
                [&](auto&... each) {
                    gpuvec_array* const arrays[] = {access::required_handle(each)...};
                    check(gpuvec_write_records(
                        arrays, offsets().at, sizeof...(Ts), sizeof(Record), std::to_address(first),
                        static_cast<std::uint64_t>(last - first), GPUVEC_ASSIGN_RESIZE));
                },
                fields_);
        } else {
            std::vector<Record> staged;
            for (; first != last; ++first) staged.push_back(*first);
            upload(staged.begin(), staged.end());
        }
    }

    Fields fields_;

private:
    struct places {
        std::uint64_t at[sizeof...(Ts)];
    };

    static places offsets() {
        Record example{};
        const auto offset = [&example](const auto& member) {
            return static_cast<std::uint64_t>(reinterpret_cast<const char*>(&member) -
                                              reinterpret_cast<const char*>(&example));
        };
        return std::apply([&](const auto&... members) { return places{{offset(members)...}}; },
                          detail::members_of(example));
    }

    template <class... Views, class Own> static auto views_of(Own& fields) {
        return std::apply([](auto&... each) { return std::tuple<Views...>(Views(each)...); },
                          fields);
    }

    template <class Viewed, class Own, class... Arguments>
    static view<Viewed> sliced(Own& fields, Arguments... arguments) {
        return std::apply(
            [&](auto&... each) {
                return access::make<view<Viewed>>(std::make_tuple(each.slice(arguments...)...));
            },
            fields);
    }
};

// NOLINTEND(*-avoid-c-arrays)

} // namespace gpu::detail

template <class Record>
struct std::tuple_size<gpu::detail::record_reference<Record>>
    : std::tuple_size<decltype(gpu::detail::member_types<Record>())> {};
template <std::size_t field, class Record>
struct std::tuple_element<field, gpu::detail::record_reference<Record>>
    : std::tuple_element<field, decltype(gpu::detail::member_types<Record>())> {};
