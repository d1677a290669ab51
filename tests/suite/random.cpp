// Seeded random expressions, over every type, placement and size of program.
#include "support/check.hpp"
#include "support/dynamic.hpp"

#include <random>

using namespace test;

namespace {

constexpr std::size_t period = 23;

class Generator {
public:
    Generator(unsigned seed, std::size_t size)
        : random_(seed), size_(size), narrow_(seed % 3 == 0), aligned_(seed % 2 == 0) {}

    /// Every operation is used by the result, and many more than once.
    Term program(int operations) {
        std::vector<Term> made{leaf()};
        std::vector<Term> unused;
        for (int count = 0; count < operations; ++count) {
            const auto operand = [&] {
                if (unused.empty() || below(3) == 0)
                    return below(3) == 0 ? made[below(made.size())] : leaf();
                Term term = unused.back();
                unused.pop_back();
                return term;
            };
            made.push_back(operation(operand));
            unused.push_back(made.back());
        }
        // Floats become integers first, so that one NaN cannot hide every other term.
        Term result = unused.back();
        unused.pop_back();
        for (const Term& term : unused)
            result = apply_term(GPUVEC_OP_BIT_XOR, GPUVEC_I32, {term, result});
        return result;
    }

    Placement placement() {
        if (aligned_) return {};
        return {below(18), std::array<std::int64_t, 6>{1, 1, 1, 2, -1, -3}[below(6)]};
    }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }

    int type() {
        int chosen = 0;
        do chosen = all_types[below(all_types.size())];
        while (narrow_ && size_of(chosen) == 8);
        return chosen;
    }

    Value value(int of_type) {
        const std::vector<Value> edges = edge_values(of_type);
        if (below(4) == 0) return edges[below(edges.size())];
        const auto number = static_cast<Integer>(below(2001)) - 1000;
        return is_floating(of_type) ? make_real(of_type, static_cast<long double>(number) / 37)
                                    : make_value(of_type, number);
    }

    Term leaf() {
        const int of_type = type();
        switch (below(8)) {
        case 0:
        case 1: return host_term(value(of_type));
        case 2: return device_scalar_term(value(of_type));
        case 3: return position_term(period, size_);
        default: break;
        }
        if (arrays_.size() >= 12) return arrays_[below(arrays_.size())];
        std::vector<Value> values;
        for (std::size_t i = 0; i < period; ++i) values.push_back(value(of_type));
        return arrays_.emplace_back(array_term(values, size_, placement()));
    }

    /// Only those with one right answer, and which cannot see the sign of a NaN.
    static bool is_exact(const OpRow& op) {
        return allowed_ulps(op.number) == 0 && op.number != GPUVEC_OP_SIGNBIT &&
               op.number != GPUVEC_OP_COPYSIGN;
    }

    Term operation(const auto& operand) {
        const int of_type = type();
        if (below(6) == 0 || of_type == GPUVEC_BOOL)
            return convert_term(below(2) == 0 ? GPUVEC_CAST : GPUVEC_SATURATE, operand(), of_type);
        const OpRow* op = nullptr;
        do op = &all_ops()[below(below(2) == 0 ? 4 : all_ops().size())];
        while (!op->accepts(of_type) || !is_exact(*op));
        std::vector<Term> operands;
        for (std::size_t place = 0; place < op->arity; ++place) operands.push_back(operand());
        const bool shifts =
            op->number == GPUVEC_OP_SHIFT_LEFT || op->number == GPUVEC_OP_SHIFT_RIGHT;
        if (shifts && is_floating(operands[1].type()))
            operands[1] = convert_term(GPUVEC_CAST, operands[1], GPUVEC_I8);
        return apply_term(op->number, of_type, operands);
    }

    std::mt19937_64 random_;
    std::size_t size_;
    bool narrow_;
    bool aligned_;
    std::vector<Term> arrays_;
};

void check_programs(unsigned count, int fewest, int most) {
    const std::array<std::size_t, 7> sizes{1, 5, 16, 67, 1024, 2049, large_size()};
    for (unsigned seed = 0; seed < count; ++seed) {
        INFO("seed ", seed);
        const std::size_t size = sizes[seed % sizes.size()];
        Generator generator(seed, size);
        const Term result =
            generator.program(fewest + static_cast<int>(seed / sizes.size()) % (most - fewest + 1));
        CHECK(mismatch(result, size, 0, generator.placement()) == "");
    }
}

} // namespace

TEST_CASE("short random expressions match the reference") { check_programs(3000, 1, 8); }

TEST_CASE("long random expressions match the reference") { check_programs(600, 9, 70); }

TEST_CASE("random expressions too large for one kernel match the reference") {
    check_programs(21, 900, 902);
}
