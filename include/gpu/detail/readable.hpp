// What arrays, views, expressions and scalars have in common: they can be read.
#pragma once

#include <gpu/detail/host_table.hpp>
#include <gpu/detail/subscripts.hpp>
#include <gpu/device.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace gpu::detail {

/// A new array that holds `value`. A null `device` is the value's own.
template <class T> gpuvec_array* evaluate(gpuvec_device* device, const gpuvec_operand& value) {
    gpuvec_array* array = nullptr;
    check(gpuvec_array_from(device, type_number<T>, &value, &array));
    return array;
}

inline constexpr std::uint64_t no_extents[GPUVEC_MAX_AXES] = {}; // NOLINT(*-avoid-c-arrays)

/// Owns one C handle, an array or an expression. With none it is empty, or a scalar zero.
template <class T, int Rank> class readable {
    static_assert(type_number<T> != 0);
    static_assert(Rank >= 0 && Rank <= GPUVEC_MAX_AXES, "gpu: the rank must be from 0 to 8");

public:
    /// The type of the elements.
    using value_type = T;
    /// As in the standard containers.
    using size_type = std::size_t;
    /// The number of axes, up to 8.
    static constexpr int rank = Rank;

    readable(const readable&) = delete;
    readable& operator=(const readable&) = delete;

    /// The number of elements.
    std::size_t size() const { return layout().size; }
    /// True with no elements.
    [[nodiscard]] bool empty() const { return size() == 0; }

    /// The extent of each axis.
    auto shape() const
        requires(Rank > 0)
    {
        gpu::shape<Rank> extents;
        layout(extents.data());
        return extents;
    }
    /// The extent of one axis, which counts from the end if it is negative.
    std::size_t extent(std::int64_t axis) const
        requires(Rank > 0)
    {
        return shape()[axis];
    }

    /// The height of a matrix.
    std::size_t rows() const
        requires(Rank == 2)
    {
        return layout().shape[0];
    }
    /// The width of a matrix.
    std::size_t cols() const
        requires(Rank == 2)
    {
        return layout().shape[1];
    }

    /// Lazily, at an index on the device, such as a loop's round. The next wait checks it.
    template <of_rank<0> Index>
    expr<T, 1> row(const Index& index) const
        requires(Rank == 2 && std::is_integral_v<element_of<Index>>)
    {
        return line_at(GPUVEC_ROW, index);
    }
    /// The column that a scalar on the device picks.
    template <of_rank<0> Index>
    expr<T, 1> col(const Index& index) const
        requires(Rank == 2 && std::is_integral_v<element_of<Index>>)
    {
        return line_at(GPUVEC_COLUMN, index);
    }

    /// The default device for what reads no memory, such as `iota` or a vector made empty.
    gpu::device device() const {
        gpuvec_device* const handle = layout().device;
        return handle ? access::make<gpu::device>(handle) : default_device();
    }

    /// Row after row: the last axis runs fastest. Waits.
    std::vector<T> to_host() const {
        std::vector<host_storage<T>> host = allocate_on_host<T>(size());
        read(0, host.size(), host.data());
        if constexpr (std::is_same_v<T, bool>) return packed(host);
        else return host;
    }

    /// Into a host range of the same size, whose elements can hold these. Waits.
    template <writable_range_of<T> Range> void copy_to(Range&& host) const {
        const auto room = static_cast<std::size_t>(std::size(host));
        fill_range(host, [&](void* elements) { read_all<stored_in<Range>>(elements, room); });
    }
    /// Into the `room` elements at `host`, which must be as many. Waits.
    template <destination_for<T> Element> void copy_to(Element* host, count room) const {
        read_all<Element>(host, room.value);
    }
    /// Into the rows of a host image, whose padding is left alone. Waits.
    template <destination_for<T> Element>
    void copy_to(Element* host, pitch_bytes pitch) const
        requires(Rank == 2)
    {
        as<Element>([&](const gpuvec_operand& value) {
            check(gpuvec_read_rows(&value, host, pitch.value));
        });
    }

    /// Column after column: the first axis runs fastest. Waits.
    template <writable_range_of<T> Range>
    void copy_to(Range&& host, column_major_t /*order*/) const
        requires(Rank >= 2)
    {
        transposed().copy_to(host);
    }
    /// Column after column, given the number of elements or the pitch of the columns. Waits.
    template <destination_for<T> Element, class Extent>
    void copy_to(Element* host, Extent room_or_pitch, column_major_t /*order*/) const
        requires(Rank >= 2)
    {
        transposed().copy_to(host, room_or_pitch);
    }

    /// Into an Eigen matrix, block or map of this shape, in either order. Waits.
    template <elements_in_unknown_order Table>
        requires(Rank == 2 && writable_table_of<Table, T>)
    void copy_to(Table&& host) const {
        require_shape("copy_to", host, rows(), cols());
        if (with_pitch(host, [this](auto... place) { this->copy_to(place...); })) return;
        auto staged = allocate_on_host<stored_in<Table>>(size());
        read_all<stored_in<Table>>(staged.data(), staged.size());
        for_each_element(host, [next = staged.begin()](auto& to) mutable { to = *next++; });
    }

    template <elements_in_unknown_order Table>
        requires(!too_narrow_for<Table, T> && (Rank != 2 || !writable_table_of<Table, T>))
    void copy_to(Table&&) const = delete; // needs a range, or for a matrix a writable Eigen matrix

    template <too_narrow_for<T> Host>
    void copy_to(Host&&, ...) const = delete; // can lose values: use gpu::cast or gpu::saturate

    template <element Element, class... Rest>
        requires(!fits_in<T, Element>)
    void copy_to(Element*, Rest...) const = delete; // can lose values: use gpu::cast or saturate

    template <class Pointer>
        requires std::is_pointer_v<Pointer>
    void copy_to(const Pointer&) const = delete; // give the size too: copy_to(pointer, n)

    void copy_to(...) const = delete; // takes an Eigen matrix alone, a range, or a pointer and size

    /// Checked. Computes this element alone, and waits.
    T operator[](count index) const
        requires(Rank == 1)
    {
        return element(index.value);
    }

    /// The first element. Checked, and waits.
    T front() const
        requires(Rank == 1)
    {
        return element(0);
    }
    /// The last element. Checked, and waits.
    T back() const
        requires(Rank == 1)
    {
        return element(last_index());
    }

    /// A copy on `target`.
    [[nodiscard]] auto to(gpu::device target) const
        requires(Rank > 0)
    {
        return access::make<owner_of<T, Rank>>(evaluate<T>(access::handle(target), operand()));
    }

    template <class Bool>
        requires(Rank > 0 && std::is_same_v<Bool, bool>)
    explicit operator Bool() const = delete; // many elements: use gpu::equal, any, all or where

    template <std::integral Index>
        requires(Rank == 2)
    void operator[](Index) const = delete; // this is a matrix: write m(i, j) or m.row(i)
    template <std::integral Index>
        requires(Rank > 2)
    void operator[](Index) const = delete; // write a(i, j, k), or a(i, gpu::whole) for a part

    void begin() const = delete; // the elements are on a device: iterate over to_host()
    void end() const = delete;   // the elements are on a device: iterate over to_host()

protected:
    readable() = default;
    explicit readable(gpuvec_array* array) noexcept : handle_{array, nullptr} {}
    explicit readable(gpuvec_expr* expression) noexcept : handle_{nullptr, expression} {}
    readable(readable&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
    readable& operator=(readable&& other) noexcept {
        readable taken(std::move(other));
        std::swap(handle_, taken.handle_);
        return *this;
    }
    ~readable() {
        if (handle_.array) gpuvec_array_destroy(handle_.array);
        if (handle_.expression) gpuvec_expr_release(handle_.expression);
    }

    static gpuvec_array* create(const std::uint64_t* extents = no_extents) {
        gpuvec_array* handle = nullptr;
        check(gpuvec_array_create(nullptr, type_number<T>, Rank, extents, &handle));
        return handle;
    }

    /// A graph knows a variable by its handle, so one that it reads needs one even if it is empty.
    gpuvec_array* recorded_handle() const {
        if (Rank > 0 && !handle_.array && gpuvec_recording() != 0) handle_.array = create();
        return handle_.array;
    }

    void move_from(readable& other, std::uint32_t flags) noexcept {
        if (Rank > 0 && !other.handle_.array && gpuvec_recording() != 0)
            gpuvec_array_create(nullptr, type_number<T>, Rank, no_extents, &other.handle_.array);
        if (handle_.array || other.handle_.array)
            gpuvec_array_move(&handle_.array, &other.handle_.array, flags);
    }

    gpuvec_operand operand() const {
        gpuvec_operand result{
            Rank == 0 ? GPUVEC_OPERAND_VALUE : GPUVEC_OPERAND_EMPTY_ARRAY, type_number<T>, {Rank}};
        if (handle_.array) {
            result.kind = GPUVEC_OPERAND_ARRAY;
            result.as.array = handle_.array;
        } else if (handle_.expression) {
            result.kind = GPUVEC_OPERAND_EXPR;
            result.as.expr = handle_.expression;
        }
        return result;
    }

    gpuvec_layout layout(std::uint64_t* extents = nullptr, std::int64_t* strides = nullptr) const {
        const gpuvec_operand self = operand();
        gpuvec_layout described;
        described.struct_size = sizeof described;
        check(gpuvec_describe_axes(&self, &described, extents, strides));
        return described;
    }

    std::uint64_t last_index() const { return empty() ? 0 : size() - 1; }

    /// `line` is GPUVEC_ROW or GPUVEC_COLUMN.
    template <class Index> expr<T, 1> line_at(std::int32_t line, const Index& index) const {
        const gpuvec_operand self = operand();
        const gpuvec_operand place = to_operand(index);
        gpuvec_expr* handle = nullptr;
        check(gpuvec_line_at(&self, line, &place, &handle));
        return access::make<expr<T, 1>>(handle);
    }

    T element(std::uint64_t index) const {
        host_storage<T> value{};
        read(index, 1, &value);
        return static_cast<T>(value);
    }

    struct handles {
        gpuvec_array* array;
        gpuvec_expr* expression;
    };
    mutable handles handle_{}; ///< a graph that reads a scalar moves it into memory

private:
    friend access;
    template <class, int> friend class readable;

    /// Calls `use` with this value as elements of another type, or of its own.
    template <class Element, class Use> void as(const Use& use) const {
        const gpuvec_operand self = operand();
        if constexpr (same_element<Element, T>) {
            use(self);
        } else {
            gpuvec_expr* handle = nullptr;
            check(gpuvec_convert(GPUVEC_CAST, type_number<Element>, &self, &handle));
            use(readable<Element, Rank>(handle).operand());
        }
    }

    readable transposed() const {
        const gpuvec_operand self = operand();
        gpuvec_expr* handle = nullptr;
        check(gpuvec_arrange(&self, GPUVEC_PERMUTE, nullptr, 0, &handle));
        return readable(handle);
    }

    template <class Element> void read_all(void* host, std::uint64_t room) const {
        if (room != size())
            throw error(errc::size_mismatch,
                        "copy_to: sizes differ: the destination has " + std::to_string(room) +
                            " elements and the value " + std::to_string(size()) +
                            (Rank == 2 ? "; for a pitch, see gpu::pitch_bytes" : ""));
        as<Element>(
            [&](const gpuvec_operand& value) { check(gpuvec_read(&value, 0, room, host)); });
    }

    void read(std::uint64_t first, std::uint64_t elements, void* host) const {
        const gpuvec_operand self = operand();
        check(gpuvec_read(&self, first, elements, host));
    }
};

} // namespace gpu::detail
