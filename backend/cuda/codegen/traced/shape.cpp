#include "cuda/codegen/traced/shape.hpp"

#include "cuda/common/program.hpp"

#include <bit>

namespace gpuvec::cuda {
namespace {

int words_of(const Plan& part) {
    int words = 0;
    for (const Step& stage : steps_of_kind(part, Kind::stage)) words += size_of(stage.type) / 4;
    return words;
}

/// Those that differ from element to element, and so take registers for each item.
int varying_words_of(const Plan& part) {
    int words = 0;
    for (const Step& stage : steps_of_kind(part, Kind::stage))
        if (part.steps[stage.operands[0]].kind != Kind::constant) words += size_of(stage.type) / 4;
    return words;
}

/// How often a part's code can be repeated within so many simple steps, which bounds a compile.
int copies_within(int budget, const Plan& part) {
    int length = 1;
    for (const Step& step : part.steps) {
        const bool is_simple = step.kind == Kind::operation && is_cheap(step.op, step.type);
        if (step.is_computed()) length += is_simple ? 1 : 8;
        if (step.kind == Kind::input) length += 2;
    }
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(budget / length, 1))));
}

/// A program with a loop has one item.
int items_for_operand(const TracedJob& job) {
    const Plan& operand = job.parts[TracedJob::operand];
    return has_loop(operand) ? 1 : copies_within(512, operand);
}

int rounded_up(std::int64_t count, int max) {
    return static_cast<int>(
        std::bit_ceil(static_cast<unsigned>(std::min<std::int64_t>(count, max))));
}

void lay_tree(TracedShape& shape, const TracedJob& job) {
    const bool scans = job.form != TracedJob::Form::reduce;
    const int held = varying_words_of(job.parts[TracedJob::operand]);
    const int length = rounded_up(job.lines.length, 1 << 30);
    shape.items = std::min({held <= 4    ? 16
                            : held <= 6  ? 8
                            : held <= 16 ? 4
                                         : 2,
                            length, items_for_operand(job),
                            copies_within(scans ? 192 : 512, job.parts[TracedJob::function])});
    // Eight neighbouring threads store a whole sector.
    if (shape.are_rows) shape.items = std::min(shape.items, std::max(length / 8, 4));
    const int min_lines = shape.are_rows ? 1 : rounded_up(job.lines.count(), 8);
    shape.steps = std::min(length, shape.items * traced_threads / min_lines);
    shape.lines = traced_threads * shape.items / shape.steps;
    shape.has_chunks = job.lines.length > shape.steps;
    const int nodes = traced_threads + (shape.has_chunks ? shape.lines * warp_threads : 0);
    const int exchanged = scans && shape.are_rows ? traced_threads * shape.items * 33 / 32 : 0;
    shape.shared_bytes = 4 * (nodes * shape.words + exchanged);
}

void lay_recurrence(TracedShape& shape, const TracedJob& job) {
    if (job.form != TracedJob::Form::last_state)
        shape.words = std::max(shape.words, words_of(job.parts[TracedJob::finish]));
    const int max_items = std::min(
        items_for_operand(job),
        static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(16 / shape.words, 1)))));
    shape.steps = rounded_up(job.lines.length, max_items * traced_threads / warp_threads);
    shape.items = std::min(max_items, shape.steps);
    shape.lines = shape.items * traced_threads / shape.steps;
    shape.shared_bytes = 2 * 4 * shape.words * shape.steps * (shape.lines + 1);
}

/// An odd number of items puts those of neighbouring threads in different banks.
void lay_merges(TracedShape& shape, const TracedJob& job) {
    shape.items = std::min({17, std::max(22 / shape.words, 1),
                            copies_within(256, job.parts[TracedJob::function])}) |
                  1;
    shape.lines = 1;
    shape.steps = traced_threads * shape.items;
    shape.shared_bytes = 4 * (shape.words * (shape.steps + shape.items + 1) + traced_threads + 1);
}

} // namespace

TracedShape TracedShape::of(const TracedJob& job) {
    TracedShape shape{.form = job.form,
                      .words = words_of(job.parts[TracedJob::operand]),
                      .are_rows = job.lines.are_rows(),
                      .is_one_line = job.lines.count() == 1};
    for (std::size_t part = 0; part < TracedJob::part_count; ++part)
        shape.staged[part] = static_cast<int>(steps_of_kind(job.parts[part], Kind::stage).size());
    if (job.form == TracedJob::Form::sort) lay_merges(shape, job);
    else if (recurs(job.form)) lay_recurrence(shape, job);
    else lay_tree(shape, job);
    return shape;
}

Plan joined_plan(const TracedJob& job) {
    Plan whole(std::pmr::new_delete_resource());
    whole.size = job.size;
    whole.row_length = job.lines.length;
    for (const Plan& part : job.parts) {
        const auto first = static_cast<std::uint32_t>(whole.steps.size());
        for (Step step : part.steps) {
            for (std::uint32_t& operand : std::span(step.operands).first(step.arity))
                operand += first;
            whole.steps.push_back(step);
        }
        if (part.fault) whole.fault = part.fault;
    }
    return whole;
}

} // namespace gpuvec::cuda
