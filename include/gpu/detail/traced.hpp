// Calling a user's function once, with expressions, and handing what it builds to an algorithm.
#pragma once

#include <gpu/convert.hpp>
#include <gpu/detail/apply.hpp>
#include <gpu/detail/fields.hpp>
#include <gpu/op.hpp>

namespace gpu::detail {

template <class... Ts> struct types {};

template <class Function> inline constexpr std::int32_t built_in = 0;
template <std::int32_t op> inline constexpr std::int32_t built_in<combiner<op>> = op;

/// Anything that could be called. Whether it suits is checked later, with a better message.
template <class Function>
concept callable =
    (std::is_class_v<Function> || std::is_function_v<std::remove_pointer_t<Function>>) &&
    !one_or_several<Function> && !records<Function> && axes_in<Function> == 0;

/// std::plus<> and its like, which on tuples work field by field.
template <class Function>
concept by_field = built_in<Function> != 0 || requires { typename Function::is_transparent; };

/// std::plus<float> takes only numbers, so std::plus<> stands in for it on operands of that type.
template <class Function, class T> struct typed {
    using is_transparent = void;

    template <operand A, operand B> auto operator()(const A& a, const B& b) const {
        auto result = Function{}(gpu::cast<T>(a), gpu::cast<T>(b));
        if constexpr (std::is_same_v<element_of<decltype(result)>, bool>) return result;
        else return gpu::cast<T>(result);
    }
};

template <class Function> Function& generic(Function& function) { return function; }
template <template <class> class Function, element T>
    requires std::is_empty_v<Function<T>> && requires { &Function<T>::operator(); } &&
             by_field<Function<void>>
typed<Function<void>, T> generic(Function<T>& /*function*/) {
    return {};
}

/// `function(first, second)`, or if it cannot be called so, nothing.
template <class Function, class First, class Second>
auto call_own(Function& function, const First& first, const Second& second) {
    if constexpr (tuple_of_operands<First> && tuple_of_operands<Second> && by_field<Function>) {
        return [&]<std::size_t... each>(std::index_sequence<each...>) {
            return std::make_tuple(
                detail::call_own(function, std::get<each>(first), std::get<each>(second))...);
        }(std::make_index_sequence<count_in<First>>{});
    } else if constexpr (built_in<Function> != 0) {
        return detail::apply<element_of<First>>(built_in<Function>, first, second);
    } else if constexpr (std::is_invocable_v<Function&, const First&, const Second&>) {
        return function(first, second);
    } else {
        static_assert(
            sizeof(First) == 0,
            "gpu: the function does not compile on two auto parameters, each an expression "
            "or a std::tuple of them; the member of a struct is a[&Struct::member]");
    }
}

/// Whether a function gives `count` expressions or numbers.
template <class Result, int count> constexpr bool gives() {
    if constexpr (one_or_several<Result>) return count_in<Result> == count;
    else return false;
}

// NOLINTBEGIN(*-avoid-c-arrays)

/// The two parameters of a function, like a First and a Second, for use on `values`.
template <class First, class FirstTypes, class Second, class SecondTypes> class trace;
template <class First, class... As, class Second, class... Bs>
class trace<First, types<As...>, Second, types<Bs...>> {
    static constexpr int rank = rank_in<Second>;
    static constexpr std::int32_t size = sizeof...(As) + sizeof...(Bs);

public:
    explicit trace(const Second& values) {
        constexpr std::int32_t numbers[] = {type_number<As>..., type_number<Bs>...};
        constexpr std::int32_t value_count = count_in<Second>;
        check(gpuvec_function_begin(arguments_of(values), value_count, numbers, size, &handle_,
                                    handles_));
        owner_ = access::make<expr<int, 0>>(handle_);
    }
    trace(const trace&) = delete;
    trace& operator=(const trace&) = delete;
    ~trace() {
        for (gpuvec_expr* handle : handles_) gpuvec_expr_release(handle);
    }

    template <class Function> auto call(Function& function) const {
        const auto first = share<First, As...>(handles_);
        const auto second = share<Second, Bs...>(handles_ + sizeof...(As));
        return detail::call_own(function, first, second);
    }

    /// Calls `use` with the function that gives `result`.
    template <class Result, class Use> auto end(const Result& result, const Use& use) const {
        const auto results = arguments_of(result);
        const gpuvec_function function{handle_, handles_, results, size, count_in<Result>};
        return use(&function);
    }

private:
    template <class X, class... Ts> static auto share(gpuvec_expr* const* handles) {
        const auto next = [&handles] {
            check(gpuvec_expr_retain(*handles));
            return *handles++;
        };
        return detail::like_value<X>(
            std::tuple<expr<Ts, rank>...>{access::make<expr<Ts, rank>>(next())...});
    }

    gpuvec_expr* handle_ = nullptr;
    gpuvec_expr* handles_[size] = {};
    expr<int, 0> owner_;
};

// NOLINTEND(*-avoid-c-arrays)

/// Holds each field of `value` to the rules of assigning it to the type in its place.
template <class... Ts, class X> void require_fields(types<Ts...> /*types*/, const X& value) {
    std::apply([](const auto&... fields) { (require_assignable<Ts>(fields), ...); },
               detail::fields_of(value));
}

/// An assignment may round a double to a float, but here that would happen at every step.
template <class X, class T>
inline constexpr bool drops_digits = device_value<X> && inexact<element_of<X>> &&
                                     sizeof(real_of<element_of<X>>) > sizeof(real_of<widened<T>>);

template <class... Ts, class Result> void require_next(types<Ts...> types, const Result& result) {
    static_assert(gives<Result, sizeof...(Ts)>(),
                  "gpu: the function must return one expression for each field of its first "
                  "parameter; several go in a std::tuple");
    if constexpr (gives<Result, sizeof...(Ts)>()) {
        constexpr bool fits = []<class... Xs>(const std::tuple<Xs...>*) {
            return ((assignable_to<Xs, Ts> && !drops_digits<Xs, Ts>) && ...);
        }(static_cast<fields_in<Result>*>(nullptr));
        static_assert(fits, "gpu: the function returns a wider type than it takes; use gpu::cast "
                            "on its result, or start from a value of that type");
        if constexpr (fits) detail::require_fields(types, result);
    }
}

template <class... Xs> types<element_of<Xs>...> types_in(const std::tuple<Xs...>&);
template <class X> using types_of = decltype(detail::types_in(std::declval<fields_in<X>>()));

// ---- The types in which an operator combines

/// That of the elements, unless another that is asked for is wider.
template <class T, class Other> constexpr auto wider_of() {
    if constexpr (fits_in<T, Other> &&
                  (!inexact<T> || sizeof(real_of<T>) <= sizeof(real_of<Other>)))
        return widened<Other>{};
    else if constexpr (std::is_integral_v<T> && sizeof(T) < sizeof(Other))
        return std::int64_t{}; // which keeps the sign of the elements
    else return T{};
}

template <class X, class Function> widened<element_of<X>> taken_by(const Function*);
template <class X, std::int32_t op> widened<combined<void, op, X>> taken_by(const combiner<op>*);
template <class X, class Function, class T>
decltype(wider_of<widened<element_of<X>>, T>()) taken_by(const typed<Function, T>*);

template <class Chosen, class Function, class X, class Init> constexpr auto field_type() {
    using Own = decltype(detail::taken_by<X>(static_cast<Function*>(nullptr)));
    return or_default<Chosen, decltype(wider_of<Own, element_of<Init>>())>{};
}

template <class Chosen, class Function, class... Xs, class... Inits>
auto field_types(const std::tuple<Xs...>& /*x*/, const std::tuple<Inits...>& /*init*/) {
    static_assert(sizeof...(Xs) == sizeof...(Inits),
                  "gpu: the initial value must have one field for each operand");
    return types<decltype(field_type<Chosen, Function, Xs, Inits>())...>{};
}

/// As in C++, arithmetic on narrow integers gives int, and then the operator takes those too.
template <class Result, class... Ts> auto promoted_by(types<Ts...> narrow) {
    if constexpr (gives<Result, sizeof...(Ts)>())
        return []<class... Rs>(types<Rs...>) {
            return types<std::conditional_t<std::is_integral_v<Ts> && sizeof(Ts) < sizeof(int) &&
                                                std::is_same_v<Rs, int>,
                                            int, Ts>...>{};
        }(types_of<Result>{});
    else return narrow;
}

/// Traces `op` for combining the elements of `x`, and gives `use(function, types<Ts...>)`. With no
/// initial value, `x` stands for it.
template <class Chosen, class X, class Init, class Function, class Use>
auto with_operator(const X& x, const Init& init, Function& given, const Use& use) {
    decltype(auto) op = detail::generic(given);
    using Op = std::remove_reference_t<decltype(op)>;
    using Narrow = decltype(detail::field_types<Chosen, Op>(fields_of(x), fields_of(init)));
    using Trial = decltype(std::declval<const trace<X, Narrow, X, Narrow>&>().call(op));
    using Types = std::conditional_t<std::is_void_v<Chosen>,
                                     decltype(detail::promoted_by<Trial>(Narrow{})), Narrow>;
    if constexpr (rank_in<Init> == 0) detail::require_fields(Types{}, init);
    const trace<X, Types, X, Types> traced(x);
    const auto next = traced.call(op);
    detail::require_next(Types{}, next);
    return traced.end(next,
                      [&use](const gpuvec_function* function) { return use(function, Types{}); });
}

/// Traces `less` for comparing the elements of `keys`, and gives `use(function)`.
template <class X, class Function, class Use>
auto with_comparator(const X& keys, Function& given, const Use& use) {
    decltype(auto) less = detail::generic(given);
    const trace<X, types_of<X>, X, types_of<X>> traced(keys);
    // Tuples are compared as a whole, so std::less<> must not go field by field.
    auto whole = [&less](const auto& a, const auto& b) -> decltype(less(a, b)) {
        return less(a, b);
    };
    const auto is_before = traced.call(whole);
    static_assert(
        std::is_same_v<decltype(is_before), const expr<bool>> ||
            std::is_same_v<decltype(is_before), const bool>,
        "gpu: a comparator must return one comparison, such as a < b; join several with && and ||");
    return traced.end(is_before, use);
}

} // namespace gpu::detail
