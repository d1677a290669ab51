#include "differential/operations.hpp"

#include "support/complex_reference.hpp"

#include <algorithm>
#include <span>

namespace test::differential {
namespace {

using Source = std::function<Term()>;

Term real_part(const Term& term) {
    return is_complex(term.type()) ? apply_term(GPUVEC_OP_REAL, term.type(), {term}) : term;
}

Term with_nans_as(Real replacement, const Term& term) {
    const int type = term.type();
    if (!is_floating(type)) return term;
    const Term is_nan = apply_term(GPUVEC_OP_ISNAN, type, {term});
    return apply_term(GPUVEC_OP_WHERE, type,
                      {is_nan, host_term(make_real(type, replacement)), term});
}

/// The sign and payload of a NaN are unspecified, so nothing may look at them.
Term without_nans(const Term& term) { return with_nans_as(-3, term); }
/// So is what `pow` and `hypot` make of a signalling one.
Term with_quiet_nans(const Term& term) { return with_nans_as(nan, term); }

Term random_conversion(Dice& dice, const Term& operand, int type) {
    if (is_complex(type) || (type == GPUVEC_BOOL && dice.one_in(2)))
        return convert_term(GPUVEC_CAST, operand, type);
    const Term real = real_part(operand);
    if (size_of(real.type()) == size_of(type) && type != GPUVEC_BOOL && dice.one_in(2))
        return with_quiet_nans(convert_term(GPUVEC_BIT_CAST, without_nans(real), type));
    return convert_term(dice.any_of({GPUVEC_CAST, GPUVEC_SATURATE}), real, type);
}

Bytes first_period(const Term& term) {
    return read_bytes(term,
                      std::min<std::size_t>(layout_of(&term.operand).size, term.period.size()));
}

/// As `as_computed`, for an operation in a complex type.
Term rounded_complex(const ComplexOp& op, int type, const std::vector<Term>& operands) {
    Term term = apply_term(op.number, type, operands);
    const Bytes bytes = first_period(term);
    for (std::size_t i = 0; i < bytes.size() / size_of(term.type()); ++i) {
        const auto values = table<Value>(op.arity, [&](auto place) {
            return convert(GPUVEC_CAST, operands[place].at(i), type);
        });
        term.period[i] = value_at(term.type(), bytes, i);
        expect_none(complex_fault(op, values, term.period[i]));
    }
    return term;
}

Term complex_operation(Dice& dice, int type, Rounding rounding, const Source& source) {
    // A real operand would be spared its imaginary zero, which shows in the signs of zeros.
    const auto operand = [&] { return cast(source(), type); };
    if (rounding == Rounding::any && has_complex_reference && dice.one_in(3)) {
        const ComplexOp op = dice.pick(rounded_complex_ops());
        return rounded_complex(op, type, table<Term>(op.arity, [&](auto) {
                                   return op.number == GPUVEC_OP_POLAR ? real_part(source())
                                                                       : operand();
                               }));
    }
    switch (dice.below(6)) {
    case 0:
        return apply_term(GPUVEC_OP_MAKE_COMPLEX, type, {real_part(source()), real_part(source())});
    case 1: return apply_term(GPUVEC_OP_WHERE, type, {real_part(source()), source(), source()});
    case 2:
    case 3: {
        const int op =
            dice.any_of({GPUVEC_OP_NEGATE, GPUVEC_OP_CONJ, GPUVEC_OP_REAL, GPUVEC_OP_IMAG,
                         GPUVEC_OP_ABS2, GPUVEC_OP_ISNAN, GPUVEC_OP_ISINF, GPUVEC_OP_ISFINITE});
        return apply_term(op, type, {operand()});
    }
    default: {
        const int op = dice.any_of({GPUVEC_OP_ADD, GPUVEC_OP_SUBTRACT, GPUVEC_OP_MULTIPLY,
                                    GPUVEC_OP_MULTIPLY, GPUVEC_OP_EQUAL, GPUVEC_OP_NOT_EQUAL});
        return apply_term(op, type, {operand(), operand()});
    }
    }
}

const OpRow& random_op(Dice& dice, int type, Rounding rounding) {
    const bool must_be_exact = rounding == Rounding::exact_only || is_half(type);
    for (;;) {
        const OpRow& op = all_ops()[dice.below(dice.one_in(3) ? 4 : all_ops().size())];
        const bool is_allowed =
            must_be_exact ? allowed_ulps(op.number) == 0 : is_precise_everywhere(op.number);
        if (op.accepts(type) && is_allowed &&
            (type != GPUVEC_BOOL || op.number != GPUVEC_OP_BIT_NOT))
            return op;
    }
}

/// A host number that may be chosen must fit the type. Converted beforehand, it gives the same.
void fit_candidates(int op, int type, std::vector<Term>& operands) {
    if (is_floating(type) || type == GPUVEC_BOOL) return;
    const bool has_condition = op == GPUVEC_OP_WHERE;
    if (!has_condition && !chooses_by_value(op)) return;
    for (Term& term : std::span(operands).subspan(has_condition ? 1 : 0))
        if (term.period.size() == 1 && !is_floating(term.type()))
            term = convert_term(has_condition ? GPUVEC_CAST : GPUVEC_SATURATE, term, type);
}

Term random_operation(Dice& dice, Rounding rounding, const Source& source) {
    const int type = dice.type();
    if (dice.one_in(7)) return random_conversion(dice, source(), type);
    if (is_complex(type)) return complex_operation(dice, type, rounding, source);
    const OpRow& op = random_op(dice, type, rounding);
    std::vector<Term> operands;
    for (std::size_t place = 0; place < op.arity; ++place) operands.push_back(real_part(source()));
    fit_candidates(op.number, type, operands);
    Term& last = operands.back();
    if (op.number == GPUVEC_OP_SIGNBIT || op.number == GPUVEC_OP_COPYSIGN)
        last = without_nans(last);
    if ((op.number == GPUVEC_OP_SHIFT_LEFT || op.number == GPUVEC_OP_SHIFT_RIGHT) &&
        is_floating(last.type()))
        last = cast(last, GPUVEC_I8);
    // It might be masks that are joined by `&`, `|` or `^`, whose `~` is refused.
    if (op.number == GPUVEC_OP_BIT_NOT && last.type() == GPUVEC_I32)
        last = apply_term(GPUVEC_OP_ADD, GPUVEC_I32, {last, number(GPUVEC_I32, 0)});
    if (op.number == GPUVEC_OP_LGAMMA) {
        last = cast(last, type);
        if (std::ranges::any_of(last.period, is_near_zeros_of_lgamma))
            last = apply_term(GPUVEC_OP_ABS, type, {last});
    }
    const Term result = apply_term(op.number, type, operands);
    return allowed_ulps(op.number) > 0 ? as_computed(result, allowed_ulps(op.number)) : result;
}

/// A number in which no NaN or infinity can hide the terms that it is joined with.
Term digest(const Term& term) {
    const Term real = without_nans(real_part(term));
    return convert_term(GPUVEC_BIT_CAST, real, bits_type(real.type()));
}

} // namespace

Term random_formula(Dice& dice, std::size_t count, Rounding rounding,
                    const std::function<Term()>& leaf) {
    std::vector<Term> made;
    std::vector<Term> unused;
    const Source source = [&] {
        if (unused.empty() || dice.one_in(3))
            return !made.empty() && dice.one_in(3) ? dice.pick(made) : leaf();
        Term term = std::move(unused.back());
        unused.pop_back();
        return term;
    };
    while (made.size() < count) {
        made.push_back(random_operation(dice, rounding, source));
        unused.push_back(made.back());
    }
    if (unused.empty()) return leaf();
    Term result = unused.front();
    for (std::size_t place = 1; place < unused.size(); ++place) {
        const Term next = digest(unused[place]), earlier = digest(result);
        const int type = std::max({next.type(), earlier.type(), int{GPUVEC_I32}});
        result = apply_term(GPUVEC_OP_BIT_XOR, type, {next, earlier});
    }
    return result;
}

Term number(int type, Integer value) { return host_term(make_value(type, value)); }

Term cast(const Term& term, int type) {
    return convert_term(GPUVEC_CAST, is_complex(type) ? term : real_part(term), type);
}

Term as_computed(Term term, int ulps) {
    const Bytes bytes = first_period(term);
    const std::size_t size = bytes.size() / size_of(term.type());
    expect_none(difference(bytes, term, ulps));
    for (std::size_t i = 0; i < size; ++i) term.period[i] = value_at(term.type(), bytes, i);
    return term;
}

void expect_none(const std::string& fault) {
    if (!fault.empty()) throw std::runtime_error(fault);
}

} // namespace test::differential
