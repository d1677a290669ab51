#pragma once

#include <gpu/interop/mpi/shares.hpp>

namespace gpu {

/// An array that is split along its first axis over the ranks of a communicator. A collective call
/// must be made by all of them, and throws on all if it fails on one.
template <class T, int Rank = 1>
class sharded : public detail::shares<T, Rank, detail::view_of<T, Rank>> {
    using base = detail::shares<T, Rank, detail::view_of<T, Rank>>;
    using wrapping = std::remove_const_t<decltype(boundary::wrap)>;

public:
    /// Empty, until a sharded value is assigned to it.
    sharded() = default;

    /// Zeros, on each rank's default device, with room for `halo` rows of each neighbour.
    /// Collective.
    sharded(MPI_Comm ranks, const gpu::shape<Rank>& extents, detail::count halo = 0)
        : halo_(halo.value) {
        detail::split& over = this->split_;
        over.ranks = detail::team::of(ranks);
        over.rows = extents[0];
        // The ranks compare their devices only once each is known to have one.
        over.ranks->together(
            "gpu::sharded", [&] { over.device_number = over.ranks->number_for(default_device()); });
        over.template together<T>("gpu::sharded", extents, with_halo_text(), [&] {
            static_cast<void>(gpu::full(extents, 0)); // refuses a shape that is past the limits
            require_halo_fits();
            over.ranks->agree();
            over.array_number = over.ranks->next_array_number();
            over.link = &over.ranks->channel_for(default_device());
            make_room(extents, default_device());
            stored_ = T{};
        });
    }

    /// Computes `value`. It has no halo.
    template <detail::sharded_value X>
        requires detail::of_rank<detail::share_type<X>, Rank> &&
                 detail::converts_to<detail::share_type<X>, T>
    sharded(const X& value) {
        this->split_ = detail::sharding::split_of(value);
        if (!this->split_.ranks) return;
        ++this->split_.copies;
        make_room(value.shape(), value.device());
        this->own_.assign(detail::sharding::own(value));
    }

    /// A deep copy, of the halos too.
    sharded(const sharded& other) : base(other.split_, {}), halo_(other.halo_) {
        if (!other.split_.ranks) return;
        ++this->split_.copies;
        make_room(other.shape(), other.device());
        stored_.assign(other.stored_);
    }
    /// Takes all that `other` has, in O(1).
    sharded(sharded&& other) noexcept { swap(*this, other); }
    ~sharded() = default;

    /// Writes the elements, and keeps the shape and the halos. `value` may also be a single value,
    /// or a plain one that is the same on every rank, of which each computes its own rows.
    template <class X>
        requires detail::sharded_operands<sharded, X> && (!std::is_same_v<X, sharded>)
    sharded& operator=(X&& value) { // NOLINT(*-unconventional-assign-operator)
        if constexpr (detail::sharded_value<X>)
            if (!this->split_.ranks) return *this = sharded(value);
        this->own_.assign(detail::share_taker("gpu::assign", *this)(std::forward<X>(value)));
        return *this;
    }
    /// The same.
    sharded& operator=(const sharded& other) {
        if (this != &other) operator= <const sharded&>(other);
        return *this;
    }
    /// Takes all that `other` has, its shape and halo too, in O(1).
    sharded& operator=(sharded&& other) noexcept {
        sharded taken(std::move(other));
        swap(*this, taken);
        return *this;
    }

    /// Trades storage, in O(1).
    friend void swap(sharded& a, sharded& b) noexcept {
        std::swap(a.split_, b.split_);
        std::swap(a.halo_, b.halo_);
        swap(a.own_, b.own_);
        swap(a.stored_, b.stored_);
    }

    /// This rank's own rows, which begin at row `offset()` of the whole.
    detail::view_of<T, Rank> local() { return this->own_; }
    /// The same, read-only.
    detail::view_of<const T, Rank> local() const { return this->own_; }
    /// This rank's rows, with `halo()` more before and after them.
    detail::view_of<T, Rank> with_halo() { return stored_; }
    /// The same, read-only.
    detail::view_of<const T, Rank> with_halo() const { return stored_; }
    /// The number of rows in each halo.
    std::size_t halo() const { return halo_; }
    /// "NCCL" or "MPI": what carries the data.
    const char* transport() const { return uses_nccl() ? "NCCL" : "MPI"; }

    /// Fills the halos from the neighbours, but leaves those beyond the array's ends. Collective.
    ///
    /// `work(first, last)` is called for ranges that cover the rows of `local()`: for those that
    /// need no neighbour while the halos are under way, and then for the rest.
    void exchange(const detail::row_work& work = {}) { exchange_halos(false, work); }
    /// The same with gpu::boundary::wrap, where the last row and the first are neighbours.
    void exchange(wrapping /*rule*/, const detail::row_work& work = {}) {
        exchange_halos(true, work);
    }

    /// Takes the elements of `all`, which is read only on rank `root`, and may be on any of its
    /// devices. Collective.
    template <detail::converts_to<T> X>
        requires detail::of_rank<X, Rank>
    void scatter(const X& all, int root = 0) {
        constexpr const char* name = "gpu::sharded::scatter";
        const detail::split& over = this->split_;
        over.template together<T>(name, this->shape(), " from rank " + std::to_string(root), [&] {
            over.require_root(name, root);
            const bool is_root = over.rank() == root;
            if (is_root && all.shape() != this->shape())
                detail::refuse_shapes(name, this->shape(), all.shape());
            for (int to = 0; to < over.holders(); ++to) {
                detail::parcels each;
                if (is_root)
                    each.send(to, gpu::cast<T>(all(over.range_of(to))).to(this->device()), 0,
                              over.rows_of(to));
                if (over.rank() == to) each.receive(root, this->own_, 0, over.rows_of(to));
                over.link->pass(std::move(each));
            }
        });
    }

private:
    std::string with_halo_text() const { return " with a halo of " + std::to_string(halo_); }

    bool uses_nccl() const {
        const detail::split& over = this->split_;
        return over.ranks && over.ranks->comm != MPI_COMM_NULL && over.link->uses_nccl;
    }

    void require_halo_fits() const {
        const detail::split& over = this->split_;
        const std::size_t least = over.rows > 0 ? over.rows_of(over.holders() - 1) : INT32_MAX;
        if (static_cast<std::int64_t>(halo_) < 0)
            throw error(errc::invalid_argument, "gpu::sharded: the halo is negative");
        if (halo_ > least)
            throw error(errc::invalid_argument,
                        "gpu::sharded: a halo of " + std::to_string(halo_) +
                            " rows is wider than the smallest share, which has " +
                            std::to_string(least) + "; use fewer ranks or a narrower halo");
    }

    void make_room(const gpu::shape<Rank>& extents, const gpu::device& on) {
        const std::size_t rows = this->split_.own_rows();
        auto storage = base::allocate(detail::with_rows(extents, rows + 2 * halo_), on);
        stored_.rebind(storage(whole));
        this->own_.rebind(storage(range(halo_, halo_ + rows)));
    }

    void exchange_halos(bool is_periodic, const detail::row_work& work) {
        this->split_.template together<T>(
            "gpu::sharded::exchange", this->shape(),
            with_halo_text() + (is_periodic ? " that wraps" : ""),
            [&] { detail::exchange_halos(this->split_, stored_, halo_, is_periodic, work); });
    }

    std::size_t halo_ = 0;
    detail::view_of<T, Rank> stored_;
};

template <detail::sharded_value X> sharded(const X&) -> sharded<typename X::value_type, X::rank>;

} // namespace gpu
