#pragma once

#include <gpu/detail/readable.hpp>

namespace gpu {
namespace detail {

template <class T, class X> gpuvec_expr* convert(std::int32_t conversion, X&& value) {
    const gpuvec_operand operand = to_operand(value);
    gpuvec_expr* converted = nullptr;
    check(gpuvec_convert(conversion, type_number<T>, &operand, &converted));
    release_if_expiring<X>(value);
    return converted;
}

} // namespace detail

/// A lazy value. It keeps its operands alive and gives what they held when it was made. Copies
/// are cheap. Rank 0 is arithmetic on gpu::scalar values.
template <class T, int Rank> class expr : public detail::readable<T, Rank> {
    using base = detail::readable<T, Rank>;

public:
    /// Empty, or zero for rank 0.
    expr() = default;
    /// Copies the formula. No element is computed.
    expr(const expr& other) noexcept : base(gpuvec_expr_copy(other.handle_.expression)) {}
    /// Takes the formula over.
    expr(expr&&) noexcept = default;
    /// Names another formula. No element is written.
    expr& operator=(expr other) & noexcept {
        gpuvec_expr_note_move(this->handle_.expression, other.handle_.expression);
        base::operator=(std::move(other));
        return *this;
    }
    template <class X>
    expr& operator=(X&&) && = delete; // an expression is no destination: see gpu::scatter, where
    ~expr() = default;

    /// Names an array or another expression as a formula of T.
    template <detail::converts_to<T> X>
        requires detail::of_rank<X, Rank> && (!std::is_same_v<std::remove_cvref_t<X>, expr>)
    expr(X&& value) : base(detail::convert<T>(GPUVEC_CAST, std::forward<X>(value))) {}

    template <detail::needs_cast_or_saturate<T> X>
    expr(X&&) = delete; // can lose values: use gpu::cast or gpu::saturate

    /// Waits for the value.
    T get() const
        requires(Rank == 0)
    {
        return this->element(0);
    }
    /// Computes the value and waits for it.
    operator T() const
        requires(Rank == 0)
    {
        return get();
    }

    /// Computes a 16-bit float, waits for it and widens it.
    operator float() const
        requires(Rank == 0 && detail::is_half<T>)
    {
        return get();
    }

    using base::col;
    using base::row;

    /// Lazy too, and checked.
    expr<T, 1> row(detail::count index) const
        requires(Rank == 2)
    {
        return part<1>(gpuvec_line, GPUVEC_ROW, index.value);
    }
    /// One column, still lazy.
    expr<T, 1> col(detail::count index) const
        requires(Rank == 2)
    {
        return part<1>(gpuvec_line, GPUVEC_COLUMN, index.value);
    }
    /// A rectangle, still lazy.
    expr block(detail::count top, detail::count left, detail::count height,
               detail::count width) const
        requires(Rank == 2)
    {
        return part<2>(gpuvec_block, top.value, left.value, height.value, width.value);
    }

    /// Checked. Computes this element alone, and waits.
    T operator()(detail::count i, detail::count j) const
        requires(Rank == 2)
    {
        return row(i)[j];
    }

    /// Checked. Computes this element alone, and waits.
    template <class... Indices>
        requires detail::element_indices<Rank, Indices...>
    T operator()(const Indices&... indices) const {
        detail::require_every_index<Rank, Indices...>();
        return sliced<1, false>(indices..., newaxis)[0];
    }
    /// A part, still lazy, as in `e(range(1, -1), 0, whole, newaxis)`.
    template <class... Subscripts>
        requires detail::slicing<Subscripts...>
    auto operator()(const Subscripts&... subscripts) const {
        return sliced<detail::sliced_rank<Rank, Subscripts...>(), true>(subscripts...);
    }

private:
    friend detail::access;

    expr(detail::adopt_t /*tag*/, gpuvec_expr* handle) noexcept : base(handle) {}

    void forget() noexcept { this->handle_.expression = nullptr; }
    void release() noexcept {
        gpuvec_expr_release(std::exchange(this->handle_.expression, nullptr));
    }

    template <int PartRank, class Function, class... Arguments>
    expr<T, PartRank> part(Function function, Arguments... arguments) const {
        const gpuvec_operand self = this->operand();
        gpuvec_expr* handle = nullptr;
        detail::check(function(&self, arguments..., &handle));
        return detail::access::make<expr<T, PartRank>>(handle);
    }

    template <int PartRank, bool may_count_from_end, class... Subscripts>
    expr<T, PartRank> sliced(const Subscripts&... subscripts) const {
        // NOLINTNEXTLINE(*-avoid-c-arrays)
        const gpuvec_subscript list[] = {detail::to_subscript<may_count_from_end>(subscripts)...};
        return part<PartRank>(gpuvec_part, &list[0], std::int32_t{sizeof...(Subscripts)});
    }
};

template <detail::device_value X> expr(X&&) -> expr<detail::element_of<X>, detail::rank_of<X>>;

} // namespace gpu
