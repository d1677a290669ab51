// What arrays and views have in common: their elements are in memory.
#pragma once

#include <gpu/detail/number.hpp>
#include <gpu/detail/readable.hpp>
#include <gpu/stream.hpp>

#include <initializer_list>

namespace gpu::detail {

template <int Rank, class X> constexpr void require_rank() {
    constexpr int highest = rank_of<X> > Rank ? rank_of<X> : Rank;
    static_assert(
        highest <= 2 || rank_of<X> == 0 || rank_of<X> == Rank,
        "gpu: the ranks must match; see gpu::newaxis, gpu::broadcast_to and gpu::reshape");
    static_assert(
        highest > 2 || rank_of<X> == 0 || rank_of<X> == Rank,
        "gpu: one is a vector and one a matrix; use gpu::flatten, reshape, as_row or as_column");
}

template <class T>
inline constexpr std::int32_t access_to =
    std::is_const_v<T> ? GPUVEC_ACCESS_READ : GPUVEC_ACCESS_WRITE;

template <class T, int Rank = 1> class in_memory : public readable<T, Rank> {
public:
    in_memory& operator=(in_memory&&) = delete;

protected:
    in_memory() = default;
    explicit in_memory(gpuvec_array* handle) noexcept : readable<T, Rank>(handle) {}

    in_memory(in_memory&& other) noexcept { this->move_from(other, 0); }
    ~in_memory() = default;

    /// An array that was made empty or moved from has no handle until it needs one.
    gpuvec_array* required_handle() {
        if (!this->handle_.array) this->handle_.array = this->create();
        return this->handle_.array;
    }

    /// Trades storage, in a way that graphs can follow.
    void exchange(in_memory& other, std::uint32_t flags = 0) noexcept {
        in_memory held;
        held.move_from(other, flags);
        other.move_from(*this, flags);
        this->move_from(held, flags);
    }

    /// Calls a C function that makes a view of this array.
    template <class Function, class... Arguments>
    gpuvec_array* view_handle(Function function, Arguments... arguments) const {
        const in_memory stand_in(this->recorded_handle() ? nullptr : this->create());
        gpuvec_array* handle = nullptr;
        check(function(this->handle_.array ? this->handle_.array : stand_in.handle_.array,
                       arguments..., &handle));
        return handle;
    }

    gpuvec_array* whole_handle() const {
        return view_handle(gpuvec_array_slice, 0, std::uint64_t{0}, this->layout().shape[0], 1);
    }

    /// `Element` is const unless it may be written.
    template <class Element> Element* pointer_for(const stream* queue) const {
        void* pointer = nullptr;
        if (this->handle_.array)
            check(gpuvec_array_lend(this->handle_.array, access_to<Element>, handle_of(queue),
                                    &pointer));
        return static_cast<Element*>(pointer);
    }

    template <class X> void write(X&& value, std::uint32_t flags) {
        require_rank<Rank, X>();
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

    /// Elements of another type are converted on the device.
    template <class Element> void upload_rows(const Element* host, pitch_bytes pitch) {
        if constexpr (same_element<Element, T>) {
            check(gpuvec_write_rows(required_handle(), host, pitch.value));
        } else {
            const device_scope here(this->device());
            in_memory<Element, 2> staged(in_memory<Element, 2>::create(this->shape().data()));
            staged.upload_rows(host, pitch);
            const gpuvec_operand source = access::operand(staged);
            check(gpuvec_assign(required_handle(), &source, 0));
        }
    }

    /// Writing its rows writes the columns of this.
    in_memory columns() {
        return in_memory(view_handle(gpuvec_array_arrange, GPUVEC_PERMUTE, nullptr, 0));
    }

    template <class Element>
    void upload_rows(const Element* host, pitch_bytes pitch, column_major_t /*order*/) {
        columns().upload_rows(host, pitch);
    }

    template <class Element> void upload_at(const Element* host, bool is_column_major) {
        const std::size_t size = this->size();
        if (!host && size > 0) throw error(errc::invalid_argument, "gpu: the host pointer is null");
        if (is_column_major) columns().upload(host, host + size, 0);
        else upload(host, host + size, 0);
    }

    template <class Range> void upload_columns(const Range& host) {
        columns().upload(std::begin(host), std::end(host), 0);
    }

    template <class Table> void upload_table(const Table& host) {
        require_shape("gpu::assign", host, this->rows(), this->cols());
        if (with_pitch(host, [this](auto... place) { this->upload_rows(place...); })) return;
        std::vector<std::remove_const_t<stored_in<const Table>>> staged;
        for_each_element(host, [&staged](const auto& element) { staged.push_back(element); });
        upload(staged.begin(), staged.end(), 0);
    }

    /// The lists must all be as long as a row.
    void upload_lists(std::initializer_list<std::initializer_list<T>> lists) {
        const std::size_t width = this->cols();
        std::vector<T> flat;
        for (const std::initializer_list<T>& list : lists) {
            if (list.size() != width)
                throw error(errc::size_mismatch,
                            "gpu::matrix: the rows differ in size: " + std::to_string(width) +
                                " and " + std::to_string(list.size()));
            flat.insert(flat.end(), list);
        }
        upload(flat.begin(), flat.end(), 0);
    }

private:
    friend access;
    template <class, int> friend class in_memory;
};

} // namespace gpu::detail
