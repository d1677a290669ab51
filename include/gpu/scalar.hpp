#pragma once

#include <gpu/expr.hpp>

namespace gpu {

/// One value that stays on the device and joins expressions without a wait.
template <class T> class scalar : public detail::readable<T, 0> {
    using base = detail::readable<T, 0>;

public:
    /// Zero.
    scalar() = default;
    scalar(T value) : base(detail::convert<T>(GPUVEC_CAST, value)) {}
    scalar(const scalar& other) : base(detail::convert<T>(GPUVEC_CAST, other)) {}
    scalar(scalar&&) noexcept = default;
    scalar& operator=(scalar other) noexcept {
        base::operator=(std::move(other));
        return *this;
    }
    ~scalar() = default;

    /// Computes `value` now, on its device. Does not wait.
    template <detail::converts_to<T> X>
        requires detail::of_rank<X, 0>
    scalar(const X& value) : base(detail::evaluate<T>(nullptr, detail::to_operand(value))) {}

    template <detail::needs_cast_or_saturate<T> X>
    scalar(const X&) = delete; // can lose values: use gpu::cast or gpu::saturate

    /// Both wait.
    T get() const { return this->element(0); }
    operator T() const { return get(); }

private:
    friend detail::access;

    scalar(detail::adopt_t /*tag*/, gpuvec_expr* handle) noexcept : base(handle) {}
    scalar(detail::adopt_t /*tag*/, gpuvec_array* handle) noexcept : base(handle) {}
};

template <detail::of_rank<0> X> scalar(const X&) -> scalar<detail::element_of<X>>;

} // namespace gpu
