// What sharded arrays and their expressions have in common, and how they stand as operands.
#pragma once

#include <gpu/complex.hpp>
#include <gpu/interop/mpi/split.hpp>

namespace gpu {

template <class T, int Rank> class sharded;
template <class T, int Rank> class sharded_expr;

namespace detail {

/// The one friend of those classes.
struct sharding {
    template <class X> static const split& split_of(const X& x) { return x.split_; }
    template <class X> static auto&& own(X&& x) { return std::forward<X>(x).own_; }
    template <class T, int Rank> static sharded_expr<T, Rank> make(split over, expr<T, Rank> own) {
        return {std::move(over), std::move(own)};
    }
};

/// `Own` is a view or an expression of this rank's rows.
template <class T, int Rank, class Own> class shares {
    static_assert(Rank > 0, "gpu: a sharded array needs an axis to be split along");

public:
    /// The type of the elements.
    using value_type = T;
    /// The number of axes.
    static constexpr int rank = Rank;

    /// Of the whole array.
    gpu::shape<Rank> shape() const { return with_rows(own_.shape(), split_.rows); }
    /// One extent of the whole array.
    std::size_t extent(std::int64_t axis) const { return shape()[axis]; }
    /// The number of elements on all ranks together.
    std::size_t size() const { return split_.rows * row_size(); }
    /// How many rows the lower ranks have.
    std::size_t offset() const { return split_.own_first(); }
    /// Where this rank's rows are.
    gpu::device device() const { return own_.device(); }

    /// The whole array on every rank, row after row. Collective, and waits.
    std::vector<T> to_host() const {
        std::vector<host_storage<T>> host;
        split_.template together<T>("gpu::sharded::to_host", shape(), "", [&] {
            host = allocate_on_host<T>(size());
            const std::size_t width = row_size();
            if (!own_.empty()) own_.copy_to(host.data() + offset() * width, own_.size());
            split_.ranks->agree();
            for (int from = 0; from < split_.holders(); ++from)
                in_pieces(host.data() + split_.first_of(from) * width,
                          split_.rows_of(from) * width * sizeof(T), [&](void* piece, int bytes) {
                              MPI_Bcast(piece, bytes, MPI_BYTE, from, split_.ranks->comm);
                          });
        });
        if constexpr (std::is_same_v<T, bool>) return packed(host);
        else return host;
    }

    /// The whole array on rank `root`, and an empty one on the others. It is on that rank's device,
    /// or else `on`. Collective.
    [[nodiscard]] owner_of<T, Rank> gather(int root = 0,
                                           std::optional<gpu::device> on = std::nullopt) const {
        constexpr const char* name = "gpu::sharded::gather";
        owner_of<T, Rank> all;
        split_.template together<T>(name, shape(), " to rank " + std::to_string(root), [&] {
            split_.require_root(name, root);
            const bool is_root = split_.rank() == root;
            if (is_root) all = allocate(shape(), on.value_or(device()));
            const auto& own = stored();
            // One share at a time, so that the root's GPU need not hold the whole.
            for (int from = 0; from < split_.holders(); ++from) {
                const std::size_t rows = split_.rows_of(from);
                owner_of<T, Rank> share =
                    allocate(with_rows(shape(), is_root ? rows : 0), device());
                parcels each;
                if (split_.rank() == from) each.send(root, own, 0, rows);
                if (is_root) each.receive(from, share, 0, rows);
                split_.link->pass(std::move(each));
                if (!is_root) continue;
                if (all.device() == device()) all(split_.range_of(from)) = share;
                else all(split_.range_of(from)) = share.to(all.device());
            }
        });
        return all;
    }

protected:
    friend sharding;

    shares() = default;
    shares(split over, Own own) : split_(std::move(over)), own_(std::move(own)) {}

    static owner_of<T, Rank> allocate(const gpu::shape<Rank>& extents, const gpu::device& on) {
        const device_scope there(on);
        return owner_of<T, Rank>(extents, uninitialized);
    }

    split split_;
    Own own_;

private:
    std::size_t row_size() const {
        const gpu::shape<Rank> extents = own_.shape();
        std::size_t size = 1;
        for (int axis = 1; axis < Rank; ++axis) size *= extents[axis];
        return size;
    }

    decltype(auto) stored() const {
        if constexpr (any_view<Own>) return (own_);
        else return owner_of<T, Rank>(own_);
    }
};

template <class X> inline constexpr bool is_sharded = false;
template <class T, int Rank> inline constexpr bool is_sharded<sharded<T, Rank>> = true;
template <class T, int Rank> inline constexpr bool is_sharded<sharded_expr<T, Rank>> = true;

template <class X>
concept sharded_value = is_sharded<std::remove_cvref_t<X>>;

template <class... Xs>
concept sharded_operands =
    ((sharded_value<Xs> || operand<Xs>) && ...) && (sharded_value<Xs> || ...);

/// A plain value of the type and rank of a sharded one.
template <class X>
using share_type = expr<typename std::remove_cvref_t<X>::value_type, std::remove_cvref_t<X>::rank>;

template <int Rank>
[[noreturn]] void refuse_shapes(const char* name, const shape<Rank>& a, const shape<Rank>& b) {
    throw error(errc::size_mismatch,
                name + (": sizes differ: " + extents_as_text(a)) + " and " + extents_as_text(b));
}

/// Fits the operands of a statement to one of them. It needs no messages: the ranks agreed on each
/// shape when its array was made, so they all accept or all refuse.
template <int Rank> struct share_taker {
    template <class X>
    share_taker(const char* function, const X& like)
        : name(function), over(sharding::split_of(like)), extents(like.shape()) {
        over.require_ranks(name);
    }

    /// What this rank needs of `x`.
    template <class X> decltype(auto) operator()(X&& x) const {
        if constexpr (sharded_value<X>) {
            static_assert(share_type<X>::rank == Rank, "gpu: sharded operands must have one rank");
            const split& other = sharding::split_of(x);
            other.require_ranks(name);
            if (other.ranks != over.ranks)
                throw error(errc::invalid_argument,
                            std::string(name) + ": the arrays have different communicators");
            if (other.rows != over.rows || !fits_later_axes(x.shape()))
                refuse_shapes(name, extents, x.shape());
            return sharding::own(std::forward<X>(x));
        } else if constexpr (rank_of<X> == 0) {
            return std::forward<X>(x);
        } else if constexpr (Rank == 2 && rank_of<X> == 1) {
            // The library knows which way a reduction's result lies.
            return (*this)(gpu::where(gpu::full(extents, true), x, x));
        } else {
            static_assert(rank_of<X> == Rank,
                          "gpu: the ranks must match; add axes with gpu::newaxis or gpu::keepdims");
            const expr<element_of<X>, Rank> all(std::forward<X>(x));
            if (!fits_later_axes(all.shape())) refuse_shapes(name, extents, all.shape());
            if (all.extent(0) == over.rows) return all(over.range_of(over.rank()));
            if (all.extent(0) != 1 || Rank == 1) refuse_shapes(name, extents, all.shape());
            return all(whole);
        }
    }

    /// The library would refuse them too, but its message would give the shapes of the shares.
    bool fits_later_axes(const shape<Rank>& other) const {
        for (int axis = 1; axis < Rank; ++axis)
            if (other[axis] != extents[axis] && other[axis] != 1 && extents[axis] != 1)
                return false;
        return true;
    }

    const char* name;
    split over;
    shape<Rank> extents;
};

template <class X> share_taker(const char*, const X&) -> share_taker<X::rank>;

} // namespace detail

/// A lazy value that is split over ranks as its operands are.
template <class T, int Rank> class sharded_expr : public detail::shares<T, Rank, expr<T, Rank>> {
public:
    /// This rank's rows.
    expr<T, Rank> local() const { return this->own_; }

private:
    friend detail::sharding;

    sharded_expr(detail::split over, expr<T, Rank> own)
        : detail::shares<T, Rank, expr<T, Rank>>(std::move(over), std::move(own)) {}
};

} // namespace gpu
