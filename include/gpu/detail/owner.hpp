// What the arrays that own their elements have in common, for every rank.
#pragma once

#include <gpu/detail/indexed.hpp>

namespace gpu {

/// The type of gpu::uninitialized.
struct uninitialized_t {
    /// Explicit, so that `{}` never means this tag.
    explicit uninitialized_t() = default;
};
/// Asks for elements with unspecified values, which saves a pass over memory.
inline constexpr uninitialized_t uninitialized{};

namespace detail {

/// Bare braces are a shape only where they could be no list of elements.
template <int Rank> using braced_shape = std::conditional_t<(Rank > 2), shape<Rank>, void>;

/// `Self` is the public class. It can tell `x = f()` from `x = std::move(y)`: both call its
/// operator= that takes a value. The result of `f` *is* that parameter, whereas `y` reaches it
/// through the move constructor, which takes note.
template <class Self, class T, int Rank> class owner : public indexed<T, const T, Rank> {
    using base = indexed<T, const T, Rank>;

public:
    // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): `Self` inherits these

    /// Zeros.
    template <std::same_as<gpu::shape<Rank>> Shape = braced_shape<Rank>>
    explicit owner(const Shape& extents) : owner(extents, T{}) {}
    /// Every element is `value`.
    template <std::same_as<gpu::shape<Rank>> Shape = braced_shape<Rank>>
    owner(const Shape& extents, element_value<T> value) : owner(extents, uninitialized) {
        this->write(T(value), 0);
    }
    /// The elements are unset.
    template <std::same_as<gpu::shape<Rank>> Shape = braced_shape<Rank>>
    owner(const Shape& extents, uninitialized_t /*tag*/) : base(base::create(extents.data())) {}

    /// From a host range, in which the last axis runs fastest, or with gpu::column_major the first.
    template <range_of<T> Range, std::same_as<gpu::shape<Rank>> Shape = braced_shape<Rank>,
              std::same_as<column_major_t>... Order>
    owner(const Range& host, const Shape& extents, Order... /*order*/)
        : owner(extents, uninitialized) {
        if constexpr (sizeof...(Order) > 0) this->upload_columns(host);
        else this->upload(std::begin(host), std::end(host), 0);
    }
    /// The same from the elements at `host`.
    template <class Pointer, std::same_as<gpu::shape<Rank>> Shape = braced_shape<Rank>,
              std::same_as<column_major_t>... Order>
        requires source_for<std::remove_pointer_t<Pointer>, T> && std::is_pointer_v<Pointer>
    owner(const Pointer& host, const Shape& extents, Order... /*order*/)
        : owner(extents, uninitialized) {
        this->upload_at(host, sizeof...(Order) > 0);
    }

    // NOLINTEND(bugprone-crtp-constructor-accessibility)

    /// Takes the shape of `value`, in place if there is room. A scalar fills the array.
    template <assignable_to<T> X>
        requires(!std::is_base_of_v<Self, X> || std::is_const_v<X>)
    Self& operator=(X&& value) { // NOLINT(*-unconventional-assign-operator)
        if (this->handle_.array || rank_of<X> == 0)
            this->write(std::forward<X>(value), GPUVEC_ASSIGN_RESIZE);
        else this->handle_.array = evaluate<T>(nullptr, to_operand(value));
        return static_cast<Self&>(*this);
    }

    template <needs_cast_or_saturate_to_assign<T> X>
    void operator=(X&&) = delete; // can lose values: use gpu::cast or gpu::saturate

    // Qualified so that it never competes with those of `Self`.
    void operator=(const owner&) const volatile&& = delete;

    /// Trades storage, in O(1).
    void swap(Self& other) noexcept { this->exchange(other); }
    /// Trades storage, in O(1).
    friend void swap(Self& a, Self& b) noexcept { a.swap(b); }

protected:
    // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): `Self` is its only heir
    owner() = default;
    owner(adopt_t /*tag*/, gpuvec_array* handle, int moves = 0) noexcept
        : base(handle), moves_left_(moves) {}
    owner(const owner& other)
        : base(other.recorded_handle() ? evaluate<T>(nullptr, other.operand()) : nullptr) {}
    owner(owner&& other) noexcept : owner(adopt_t{}, other, 0) {}
    owner(adopt_t /*tag*/, owner& other, std::uint32_t flags) noexcept
        : moves_left_(other.moves_left_ < 0 ? -1 : other.moves_left_ - 1) {
        this->move_from(other, flags);
    }
    // NOLINTEND(bugprone-crtp-constructor-accessibility)
    ~owner() = default;

    /// The body of that operator=. It is `volatile` only to lose to the form above for a copy.
    template <class Target>
    static Target& take(volatile Target& target, owner& parameter,
                        std::uint32_t flags = 0) noexcept {
        auto& self = const_cast<Target&>(target);
        owner& own = self;
        own.move_from(parameter, parameter.moves_left_ >= 0 ? flags | GPUVEC_MOVE_RESULT : flags);
        own.moves_left_ = 0;
        return self;
    }

private:
    /// Before it counts as named. A member of a struct of results has one, to get out of that.
    int moves_left_ = 0;
};

} // namespace detail
} // namespace gpu
