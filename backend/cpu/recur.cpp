// A recurrence takes many lines in step, so that each operation of its function is one short loop.
#include "cpu/function.hpp"
#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

namespace gpuvec::cpu {
namespace {

/// The lines that go together: neighbours along the inner axis, for each of a few outer positions.
struct Bundles {
    explicit Bundles(const Lines& lines)
        : cols(std::min<std::int64_t>(lines.inner, 256)),
          outers(std::clamp<std::int64_t>(128 / lines.inner, 1, lines.outer)),
          steps(std::min({block_size / cols, std::int64_t{64}, lines.length})),
          across(blocks_for(lines.inner, cols)), count(blocks_for(lines.outer, outers) * across) {}

    std::int64_t cols, outers, steps, across, count;
};

/// One thread's tile: a row of lines for each step, and the state from before the first.
class Recurrence {
public:
    Recurrence(const TracedJob& job, const Host& host, const Bundles& bundles)
        : job_(job), host_(host), bundles_(bundles), width_(bundles.cols * bundles.outers),
          outputs_(steps_of_kind(job.parts[TracedJob::finish], Kind::output)),
          states_(words_for(steps_of_kind(job.parts[TracedJob::start], Kind::stage),
                            (bundles.steps + 1) * width_, arena_)),
          operands_(words_for(steps_of_kind(job.parts[TracedJob::operand], Kind::stage),
                              bundles.steps * width_, arena_)),
          gathered_(words_for(outputs_, block_size, arena_)),
          plans_{for_one_thread(job.parts[TracedJob::operand], block_size),
                 for_one_thread(job.parts[TracedJob::start], width_), bound_function()},
          operand_(plans_[0], host), start_(plans_[1], host), function_(plans_[2], host) {}

    void run(std::int64_t bundle) {
        const auto [outer, length, inner, unused] = job_.lines;
        first_outer_ = bundle / bundles_.across * bundles_.outers;
        first_col_ = bundle % bundles_.across * bundles_.cols;
        outers_ = std::min(bundles_.outers, outer - first_outer_);
        cols_ = std::min(bundles_.cols, inner - first_col_);
        const std::int64_t first_line = first_outer_ * inner + first_col_, lines = outers_ * cols_;
        start_.run_some(0, first_line, lines);
        for (std::size_t field = 0; const Words& state : states_)
            std::memcpy(state.data, start_.staged(field++, 0, first_line), lines * state.bytes);
        for (std::int64_t done = 0; done < length; done += steps_) {
            steps_ = std::min(bundles_.steps, length - done);
            first_step_ = goes_forward() ? done : length - done - steps_;
            read();
            for (std::int64_t step = 0; step < steps_; ++step)
                function_.run_some(0, step * width_, lines);
            if (stores_each()) write();
            for (const Words& state : states_)
                std::memcpy(state.data, state.from(steps_ * width_).data, lines * state.bytes);
        }
        if (!stores_each()) write_last(first_line, lines);
    }

private:
    bool goes_forward() const { return job_.form != TracedJob::Form::recur_backward; }
    bool stores_each() const { return job_.form != TracedJob::Form::last_state; }

    Plan bound_function() const {
        std::vector<Words> parameters = states_, results;
        parameters.insert(parameters.end(), operands_.begin(), operands_.end());
        for (const Words& state : states_) results.push_back(state.from(width_));
        return bound(job_.parts[TracedJob::function], parameters, results, width_);
    }

    /// Calls `visit(first, count, for_each)` for each stretch of the tile that is contiguous in the
    /// arrays. `for_each(move)` calls `move(index in the stretch, index in the tile)`.
    template <class Visit> void for_each_stretch(const Visit& visit) const {
        const auto [unused, length, inner, first_index] = job_.lines;
        const std::int64_t together = cols_ == inner ? steps_ : 1;
        for (std::int64_t outer = 0; outer < outers_; ++outer) {
            for (std::int64_t first = 0; first < steps_; first += together) {
                const auto for_each = [&](const auto& move) {
                    for (std::int64_t step = first, index = 0; step < first + together; ++step) {
                        const std::int64_t row = goes_forward() ? step : steps_ - 1 - step;
                        for (std::int64_t col = 0; col < cols_; ++col)
                            move(index++, row * width_ + outer * cols_ + col);
                    }
                };
                visit(((first_outer_ + outer) * length + first_step_ + first) * inner + first_col_,
                      together * cols_, for_each);
            }
        }
    }

    void read() const {
        for_each_stretch([this](std::int64_t first, std::int64_t count, const auto& for_each) {
            operand_.run_some(0, first, count);
            for (std::size_t field = 0; const Words to : operands_) {
                const Words from{
                    static_cast<std::byte*>(const_cast<void*>(operand_.staged(field++, 0, first))),
                    to.bytes};
                for_each([to, from](std::int64_t source, std::int64_t slot) {
                    to.set(slot, from, source);
                });
            }
        });
    }

    void write() const {
        for_each_stretch([this](std::int64_t first, std::int64_t count, const auto& for_each) {
            for (std::size_t field = 0; const Step& output : outputs_) {
                const Words to = gathered_[field], from = states_[field++].from(width_);
                for_each([to, from](std::int64_t index, std::int64_t slot) {
                    to.set(index, from, slot);
                });
                store(output, first, to, count);
            }
        });
    }

    void write_last(std::int64_t first_line, std::int64_t lines) const {
        const std::vector<Step> kept = steps_of_kind(job_.parts[TracedJob::finish], Kind::stage);
        for (std::size_t field = 0; field < kept.size(); ++field) {
            const Step& parameter = job_.parts[TracedJob::finish].steps[kept[field].operands[0]];
            store(outputs_[field], first_line, states_[number(parameter.op)], lines);
        }
    }

    void store(const Step& output, std::int64_t first, const Words& from,
               std::int64_t count) const {
        host_.kernels.store[number(output.type)](
            reinterpret_cast<void*>(output.address(first)), // NOLINT(*-no-int-to-ptr)
            from.data, nullptr, nullptr, count, output.stride);
    }

    Arena arena_;
    const TracedJob& job_;
    const Host& host_;
    const Bundles& bundles_;
    std::int64_t width_;
    std::vector<Step> outputs_;
    std::vector<Words> states_, operands_, gathered_;
    std::array<Plan, 3> plans_;
    Schedule operand_, start_, function_;
    // Of the tile in hand.
    std::int64_t first_outer_ = 0, first_col_ = 0, first_step_ = 0;
    std::int64_t outers_ = 0, cols_ = 0, steps_ = 0;
};

} // namespace

void recur(const TracedJob& job, const Host& host) {
    const Bundles bundles(job.lines);
    const auto work = [&](int /*part*/, std::int64_t begin, std::int64_t end) {
        Recurrence recurrence(job, host, bundles);
        for (std::int64_t bundle = begin; bundle < end; ++bundle) recurrence.run(bundle);
    };
    in_parts(bundles.count == 1 ? 1 : parts_for(job.size, 8), bundles.count, work, 1);
}

} // namespace gpuvec::cpu
