// Every part and every skeleton of the generated kernels goes through ptxas.
#include "cuda/codegen/skeletons.hpp"
#include "simulated/gpu.hpp"

#include <doctest/doctest.h>

#include <regex>

namespace {

using namespace gpuvec;
using cuda::Epilogue;

constexpr std::array compute_types{Type::i32, Type::u32, Type::f32,
                                   Type::i64, Type::u64, Type::f64};

/// Those of the oldest architecture must also suit the PTX of the oldest driver.
cuda::ptx::PartSet parts() {
    auto found = *std::ranges::find(cuda::ptx::part_sets(), simulated::architecture(),
                                    &cuda::ptx::PartSet::architecture);
    if (found.architecture == 75) found.version = 80;
    return found;
}

struct Trial {
    std::uint32_t add(const gpuvec::Step& step) {
        plan.steps.push_back(step);
        return static_cast<std::uint32_t>(plan.steps.size() - 1);
    }
    std::uint32_t input(Type type, std::int64_t stride = 1, std::int64_t width = 0) {
        return add({.kind = Kind::input,
                    .type = loaded_as(type),
                    .stride = stride,
                    .width = width,
                    .pitch = 2 * width});
    }
    void end(Kind kind, Type type, std::uint32_t value) {
        add({.kind = kind,
             .type = bits_of(type),
             .arity = 1,
             .operands = {value},
             .stride = kind == Kind::output ? 1 : 0});
    }

    void assembles(const Epilogue& epilogue) {
        plan.size = 4096;
        if (epilogue.kind == Epilogue::lines) plan.row_length = 64;
        const auto [cubin, log] =
            simulated::assemble(cuda::ptx_of(cuda::Signed(plan, epilogue).signature, parts()));
        CHECK(log == "");
        CHECK(cubin.starts_with("\177ELF"));
    }

    Plan plan{std::pmr::new_delete_resource()};
};

} // namespace

TEST_SUITE_BEGIN("ptxas gpu");

TEST_CASE("no part has arithmetic that the driver may contract") {
    const std::regex unrounded(R"((add|sub|mul|mad)(\.ftz|\.sat)*\.f(32|64))");
    for (const cuda::ptx::Part& part : parts().parts)
        CHECK(!std::regex_search(part.code.begin(), part.code.end(), unrounded));
    for (const std::string_view function : parts().definitions)
        CHECK(!std::regex_search(function.begin(), function.end(), unrounded));
}

TEST_CASE("every operation assembles, pasted or called") {
    for (const Type type : compute_types) {
        INFO(std::string(name_of(type)));
        Trial trial;
        const std::array inputs{trial.input(type), trial.input(type), trial.input(type)};
        const std::uint32_t constant = trial.add({.type = type});
        // Enough doubles that the kernel grows long, and calls its later operations.
        for (std::size_t index = 0; index < op_limit * (type == Type::f64 ? 4 : 2); ++index) {
            const auto op = static_cast<Op>(index % op_limit);
            if (!has_kernel(op, type)) continue;
            const std::uint32_t second = index >= op_limit ? constant : inputs[1];
            const gpuvec::Step step{Kind::operation,
                                    op,
                                    type,
                                    static_cast<std::uint8_t>(info(op).arity),
                                    {inputs[0], second, inputs[2]}};
            trial.end(Kind::output, step.compute_type(), trial.add(step));
        }
        trial.assembles({Epilogue::store});
    }
}

TEST_CASE("every reduction assembles in each of its skeletons") {
    for (std::size_t index = 0; index < reduction_limit * compute_types.size(); ++index) {
        const Combiner combiner{static_cast<Reduction>(index % reduction_limit),
                                compute_types.at(index / reduction_limit)};
        for (const auto kind : {Epilogue::reduce, Epilogue::lines, Epilogue::segments}) {
            if (!(kind == Epilogue::segments ? reduces_segments : reduces)(combiner.reduction,
                                                                           combiner.type))
                continue;
            INFO(index, " in skeleton ", int{kind});
            Trial trial;
            trial.end(Kind::stage, combiner.type, trial.input(combiner.type));
            trial.assembles({kind, combiner});
        }
    }
}

TEST_CASE("every reduction assembles in rows that are held, and beside a sibling") {
    constexpr std::array lengths{2, 3, 33, 1000, 4096, 9001};
    for (std::size_t index = 0, turn = 0; index < reduction_limit * compute_types.size(); ++index) {
        const Combiner combiner{static_cast<Reduction>(index % reduction_limit),
                                compute_types.at(index / reduction_limit)};
        if (!reduces(combiner.reduction, combiner.type)) continue;
        INFO(index);
        Trial rows, siblings;
        rows.plan.holds_rows = true;
        rows.plan.row_length = lengths.at(turn++ % lengths.size());
        const std::uint32_t accumulator = rows.add({Kind::reduce,
                                                    static_cast<Op>(combiner.reduction),
                                                    combiner.type,
                                                    1,
                                                    {rows.input(combiner.type)}});
        rows.end(Kind::output, combiner.type,
                 rows.add({Kind::field, {}, bits_of(combiner.type), 1, {accumulator}}));
        rows.assembles({Epilogue::rows});
        for (int value = 0; value < 2; ++value)
            siblings.end(Kind::stage, combiner.type, siblings.input(combiner.type));
        siblings.assembles(
            {turn % 2 == 0 ? Epilogue::reduce : Epilogue::lines, combiner, true, {&combiner, 1}});
    }
}

TEST_CASE("every way of reaching memory assembles, for every size of element") {
    for (const Type type : {Type::i8, Type::u16, Type::u32, Type::u64}) {
        for (const auto& [stride, width] : {std::pair{1, 0}, {3, 0}, {0, 0}, {1, 64}, {1, 63}}) {
            INFO(std::string(name_of(type)), " with stride ", stride, " and width ", width);
            Trial map, selection;
            map.end(Kind::output, type, map.input(type, stride, width));
            map.assembles({Epilogue::store});
            selection.end(Kind::stage, Type::u32, selection.input(Type::boolean));
            selection.end(Kind::stage, compute_type_of(type), selection.input(type, stride, width));
            selection.assembles({Epilogue::select});
        }
    }
}

TEST_CASE("every reader assembles round its operand") {
    for (const auto kind : {Epilogue::scan_tiles, Epilogue::scan_each, Epilogue::top,
                            Epilogue::sort_tiles, Epilogue::nth}) {
        for (const Type type : {Type::u32, Type::f32, Type::u64}) {
            if (type == Type::f32 && kind != Epilogue::scan_tiles && kind != Epilogue::nth)
                continue;
            INFO(std::string(name_of(type)), " in skeleton ", int{kind});
            Trial trial;
            const std::array inputs{trial.input(type), trial.input(type, 1, 63)};
            trial.end(Kind::stage, type,
                      trial.add({Kind::operation, Op::add, type, 2, {inputs[0], inputs[1]}}));
            trial.assembles({kind, {{}, type}});
        }
    }
}

TEST_CASE("every skeleton that calls a user's function assembles") {
    using enum TracedJob::Form;
    constexpr std::array fields{Type::f32, Type::u64};
    for (const TracedJob::Form form :
         {reduce, inclusive_scan, exclusive_scan, recur, recur_backward, last_state, sort}) {
        for (const Lines lines : {Lines{1, 100'000, 1}, Lines{50, 3, 1}, Lines{2, 1000, 70}}) {
            if (form == sort && lines.count() > 1) continue;
            INFO(number(form), " with a length of ", lines.length);
            std::array<Trial, TracedJob::part_count> parts;
            auto& [operand, start, function, finish] = parts;
            for (int field = 0; const Type type : fields) {
                const auto parameter = [type](Trial& part, int which) {
                    return part.add({Kind::parameter, static_cast<Op>(which), type});
                };
                operand.end(Kind::stage, type, operand.input(type));
                if (form != inclusive_scan && form != sort)
                    start.end(Kind::stage, type, start.input(type, 0));
                const gpuvec::Step step{
                    Kind::operation,
                    form == sort ? Op::less : Op::add,
                    type,
                    2,
                    {parameter(function, field), parameter(function, field + 2)}};
                if (form != sort || field == 0)
                    function.end(Kind::stage, step.compute_type(), function.add(step));
                finish.end(Kind::stage, type, parameter(finish, field++));
            }
            finish.end(Kind::output, fields[0], 1);
            finish.end(Kind::output, fields[1], 3);
            const std::array plans{operand.plan, start.plan, function.plan, finish.plan};
            const TracedJob job{form, plans, lines, lines.count() * lines.length};
            const auto shape = cuda::TracedShape::of(job);
            Trial{cuda::joined_plan(job)}.assembles(
                {.kind = Epilogue::traced, .traced_shape = &shape});
        }
    }
}

TEST_CASE("a stencil's inputs share their loads, along a span and down a column") {
    for (const Type type : {Type::u8, Type::i16, Type::u32, Type::u64}) {
        for (const auto& [gap, width] : {std::pair{1, 0}, {3, 0}, {256, 0}, {1, 256}}) {
            INFO(std::string(name_of(type)), ", ", gap, " apart");
            Trial trial;
            std::uint32_t sum = trial.input(type, 1, width);
            for (int tap = 1; tap < 12; ++tap) {
                const std::uint32_t next = trial.input(type, 1, width);
                trial.plan.steps[next].bits = std::int64_t{tap} * gap * size_of(type);
                sum = trial.add(
                    {Kind::operation, Op::add, bits_of(compute_type_of(type)), 2, {sum, next}});
            }
            trial.end(Kind::output, type, sum);
            trial.assembles({Epilogue::store});
            CHECK(std::ranges::count(cuda::Signed(trial.plan, {Epilogue::store}).signature.clauses,
                                     cuda::Way::follows, &cuda::Clause::way) == 11);
        }
    }
}

TEST_CASE("coordinates in planes assemble, and gathers at them") {
    Trial trial;
    trial.plan.plane_size = 512;
    const std::uint32_t column =
        trial.add({.kind = Kind::position, .type = Type::i32, .stride = 1, .width = 64});
    const std::uint32_t size = trial.add({.type = Type::u32, .bits = 64});
    const std::uint32_t index = trial.add({Kind::operation, Op::add, Type::u32, 2, {column, size}});
    trial.end(Kind::output, Type::u8,
              trial.add({Kind::gather, known_inside, Type::u8, 2, {index, size}, 0, 1}));
    trial.assembles({Epilogue::store});
}

TEST_SUITE_END();
