// A sort by a user's comparator. The merges of a pass go in step, so that one call of the
// comparator serves many.
#include "cpu/function.hpp"
#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

namespace gpuvec::cpu {
namespace {

struct MergePass {
    std::span<const Words> from, to;
    std::int64_t size, width; ///< the second is of the runs that it merges
};

class Merger {
public:
    static constexpr std::int64_t max_merges = 32;

    Merger(const TracedJob& job, const Host& host)
        : heads_(room_for_heads(job)),
          verdicts_(words_for(steps_of_kind(job.parts[TracedJob::function], Kind::stage),
                              max_merges, arena_)),
          plan_(bound(job.parts[TracedJob::function], heads_, verdicts_, max_merges)),
          less_(plan_, host) {}

    /// So many pairs of runs, which are all of one size.
    void merge(const MergePass& pass, std::int64_t first_pair, std::int64_t pairs) const {
        const std::int64_t first = first_pair * 2 * pass.width;
        const std::int64_t length = std::min(2 * pass.width, pass.size - first);
        const std::int64_t middle = std::min(pass.width, length);
        const std::size_t fields = pass.from.size();
        const auto* overtakes = reinterpret_cast<const std::uint32_t*>(verdicts_[0].data);
        std::array<std::int64_t, max_merges> taken{}; // from the first run
        for (std::int64_t done = 0; done < length; ++done) {
            for (std::size_t field = 0; field < fields; ++field) {
                const Words later = heads_[field], earlier = heads_[fields + field];
                const Words from = pass.from[field].from(first);
                for (std::int64_t pair = 0; pair < pairs; ++pair) {
                    const std::int64_t right = std::min(middle + done - taken[pair], length - 1);
                    later.set(pair, from, pair * length + right);
                    earlier.set(pair, from, pair * length + taken[pair]);
                }
            }
            less_.run_some(0, 0, pairs);
            for (std::int64_t pair = 0; pair < pairs; ++pair) {
                const bool takes_later = (middle + done - taken[pair] < length) &
                                         ((taken[pair] == middle) | (overtakes[pair] != 0));
                for (std::size_t field = 0; field < fields; ++field)
                    pass.to[field].set(first + pair * length + done,
                                       heads_[takes_later ? field : fields + field], pair);
                taken[pair] += takes_later ? 0 : 1;
            }
        }
    }

private:
    std::vector<Words> room_for_heads(const TracedJob& job) {
        std::vector<Step> fields = steps_of_kind(job.parts[TracedJob::operand], Kind::stage);
        const std::vector<Step> again = fields;
        fields.insert(fields.end(), again.begin(), again.end());
        return words_for(fields, max_merges, arena_);
    }

    Arena arena_;
    std::vector<Words> heads_, verdicts_;
    Plan plan_;
    Schedule less_;
};

Words words_at(const Step& array) {
    return {reinterpret_cast<std::byte*>(array.bits), // NOLINT(performance-no-int-to-ptr)
            size_of(array.type)};
}

} // namespace

void merge_sort(const TracedJob& job, const Host& host) {
    const Plan& operand = job.parts[TracedJob::operand];
    const std::vector<Step> outputs = steps_of_kind(job.parts[TracedJob::finish], Kind::output);
    Arena arena;
    std::vector<Words> from, to, spare = words_for(outputs, job.size, arena);
    for (const Step& stage : steps_of_kind(operand, Kind::stage))
        from.push_back(words_at(operand.steps[stage.operands[0]]));
    for (const Step& output : outputs) to.push_back(words_at(output));
    if (std::bit_width(static_cast<std::uint64_t>(job.size - 1)) % 2 == 0) to.swap(spare);

    for (std::int64_t width = 1; width < job.size; width *= 2) {
        const MergePass pass{from, to, job.size, width};
        const std::int64_t whole = job.size / (2 * width);
        const auto work = [&](int /*part*/, std::int64_t begin, std::int64_t end) {
            const Merger merger(job, host);
            for (std::int64_t first = begin, pairs = 0; first < end; first += pairs) {
                pairs =
                    std::clamp<std::int64_t>(std::min(end, whole) - first, 1, Merger::max_merges);
                merger.merge(pass, first, pairs);
            }
        };
        in_parts(parts_for(job.size, 16), blocks_for(job.size, 2 * width), work, 1);
        from = to;
        to.swap(spare);
    }
}

} // namespace gpuvec::cpu
