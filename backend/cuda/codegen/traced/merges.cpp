// The skeleton of a sort by a user's comparator: a merge sort on merge paths. One kernel sorts
// tiles, finds the splits of a pass, or merges.
//
// A comparator that is no strict order can make the paths of neighbours cross, so that some
// elements would go twice and others never. Each merge checks for that, and is then left out.
#include "cuda/codegen/arguments.hpp"
#include "cuda/codegen/traced/parts.hpp"

namespace gpuvec::cuda::ptx {
namespace {

class Merges {
public:
    explicit Merges(const TracedParts& parts)
        : parts_(parts), shape_(parts.shape()), types_(parts.types_of(TracedJob::operand)),
          slots_{0, shape_.steps + shape_.items + 1}, starts_{4 * shape_.words * slots_.entries, 0},
          thread_(thread_index().as(Type::i32)), size_(argument(Type::i64, offsetof(Extent, size))),
          run_tiles_(parts.work(Type::u32, offsetof(MergeWork, run_tiles))),
          splits_(parts.work(Type::i64, offsetof(MergeWork, splits))),
          is_confused_(parts.work(Type::i64, offsetof(MergeWork, is_confused))) {}

    void write() const {
        when(
            parts_.work(Type::u32, offsetof(MergeWork, finds_splits)) == 0,
            [this] { merge_tile(); }, [this] { find_splits(); });
    }

private:
    /// Two runs, of which the second begins where the first ends.
    struct Runs {
        Value begin, middle, end;
    };
    using Read = std::function<Values(const Value&)>;

    Value overtakes(const Values& later, const Values& earlier, const Value& wanted = {}) const {
        return ~(parts_.call(later, earlier, wanted)[0] == 0);
    }

    /// Where the first run goes on, once the results before `index` have been taken.
    Value split_at(const Runs& runs, const Value& index, const Read& read) const {
        const Value low = maximum(runs.begin, index - (runs.end - runs.middle));
        const Value high = minimum(index, runs.middle), opposite = runs.middle + index - 1;
        while_loop([&] { return low < high; },
                   [&] {
                       const Value half = (low + high) >> 1;
                       const Value is_past = overtakes(read(opposite - half), read(half));
                       assign(high, choose(is_past, half, high));
                       assign(low, choose(is_past, low, half + 1));
                   });
        return low;
    }

    Values element(const Value& index, const Value& guard = {}) const {
        Values fields = zeros(types_);
        for (std::size_t field = 0; field < fields.size(); ++field)
            load({&fields[field], 1}, types_[field],
                 {parts_.input(field) + index * size_of(types_[field])}, guard);
        return fields;
    }

    Value first_of(const Value& tile) const { return convert(Type::i64, tile) * shape_.steps; }
    Value count_from(const Value& first) const { return minimum(size_ - first, shape_.steps); }

    Runs runs_of(const Value& tile) const {
        const Value begin = first_of(tile & ~(run_tiles_ * 2 - 1)), run = first_of(run_tiles_);
        return {begin, minimum(begin + run, size_), minimum(begin + run * 2, size_)};
    }

    /// A pair of threads takes the two ends of a tile.
    void find_splits() const {
        const Value number = block_index() * traced_threads + thread_;
        const Value last = parts_.work(Type::u32, offsetof(MergeWork, tiles)) - 1;
        const Value tile = minimum(number >> 1, last), is_end = (thread_ & 1) == 1;
        const Value first = first_of(tile), count = count_from(first);
        const Value split = split_at(runs_of(tile), choose(is_end, first + count, first),
                                     [this](const Value& index) { return element(index); });
        const Value taken = (split - shuffled({split}, "bfly", 1)[0]).as(Type::u64);
        store({splits_ + convert(Type::i64, number) * 8}, Type::i64, {&split, 1},
              number >> 1 <= last);
        const Value yes = variable(Type::u32, 1);
        store({is_confused_}, Type::u32, {&yes, 1}, is_end & ~(taken <= count));
    }

    void merge_tile() const {
        const Value first = first_of(block_index()), count = convert(Type::i32, count_from(first));
        const Value middle = load_runs(first, count);
        const Value own = minimum(thread_ * shape_.items, count), sorts = run_tiles_ == 0;
        barrier();
        when(sorts, [&] {
            sort_items(own, count);
            barrier();
        });
        const Value team = choose(sorts, 2, traced_threads);
        loop([&] {
            const Value begin = minimum((thread_ & (Value(0) - team)) * shape_.items, count);
            const Value half = (team >> 1) * shape_.items;
            merge_items({begin, choose(sorts, minimum(begin + half, count), middle),
                         minimum(begin + half * 2, count)},
                        own, ~(((thread_ + 1) & (team - 1)) == 0));
            assign(team, team * 2);
            return team <= traced_threads;
        });
        const Value slot = Planes::address_of(thread_);
        std::vector<Values> items;
        items.reserve(static_cast<std::size_t>(shape_.items));
        for (int item = 0; item < shape_.items; ++item)
            items.push_back(slots_.read(types_, slot, item * traced_threads));
        parts_.write(
            ThreadTile::spaced(shape_.items, first + convert(Type::i64, thread_),
                               variable(Type::i64, traced_threads),
                               items_within(count - thread_, traced_threads, shape_.items)),
            items);
    }

    /// The tile's share of each run, into shared memory. Returns the size of the first.
    Value load_runs(const Value& first, const Value& count) const {
        const Value left = variable(Type::i64, first), right = variable(Type::i64, first);
        const Value middle = variable(Type::i32, count);
        when(~(run_tiles_ == 0), [&] {
            const Value splits = splits_ + convert(Type::i64, block_index()) * 16;
            const Value begin = load(Type::i64, {splits}), end = load(Type::i64, {splits, 8});
            when(load(Type::u32, {is_confused_}) == 0, [&] {
                assign(left, begin);
                assign(middle, convert(Type::i32, end - begin));
                assign(right, runs_of(block_index()).middle + first - end);
            });
        });
        std::vector<Values> items;
        items.reserve(static_cast<std::size_t>(shape_.items));
        for (int item = 0; item < shape_.items; ++item) {
            const Value index = thread_ + item * traced_threads;
            items.push_back(element(choose(index < middle, left, right) + convert(Type::i64, index),
                                    index < count));
        }
        const Value slot = Planes::address_of(thread_);
        for (int item = 0; const Values& each : items)
            slots_.write(each, slot, item++ * traced_threads);
        return middle;
    }

    /// By exchanges of neighbours, which are stable.
    void sort_items(const Value& own, const Value& count) const {
        const Value slot = Planes::address_of(thread_ * shape_.items), room = count - own;
        std::vector<Values> items;
        items.reserve(static_cast<std::size_t>(shape_.items));
        for (int item = 0; item < shape_.items; ++item)
            items.push_back(slots_.read(types_, slot, item));
        repeat((shape_.items + 1) / 2, [&](const Value& /*round*/) {
            for (const std::size_t first : {1, 2}) {
                for (std::size_t item = first; item < items.size(); item += 2) {
                    const Value exists = Value(item) < room;
                    const Value swaps = exists & overtakes(items[item], items[item - 1], exists);
                    const Values low = choose(swaps, items[item], items[item - 1]);
                    assign(items[item], choose(swaps, items[item - 1], items[item]));
                    assign(items[item - 1], low);
                }
            }
        });
        for (int item = 0; const Values& each : items) slots_.write(each, slot, item++);
    }

    /// In shared memory. The thread's results begin at `own`.
    void merge_items(const Runs& runs, const Value& own, const Value& has_neighbour) const {
        const Value split = split_at(runs, own, [this](const Value& index) {
            return slots_.read(types_, Planes::address_of(index));
        });
        const Value middle = Planes::address_of(runs.middle), end = Planes::address_of(runs.end);
        Value left = Planes::address_of(split), right = middle + (own - split) * 4;
        starts_.write({left}, Planes::address_of(thread_));
        Values earlier = slots_.read(types_, left), later = slots_.read(types_, right);
        std::vector<Values> items;
        while (std::ssize(items) < shape_.items) {
            const Value has_left = left < middle, has_right = right < end;
            const Value takes_right =
                has_right & (~has_left | overtakes(later, earlier, has_left & has_right));
            items.push_back(choose(takes_right, later, earlier));
            const Value next = choose(takes_right, right, left) + 4;
            const Values head = slots_.read(types_, next);
            left = choose(takes_right, left, next);
            right = choose(takes_right, next, right);
            earlier = choose(takes_right, earlier, head);
            later = choose(takes_right, head, later);
        }
        barrier();
        const Value next_start = starts_.read({Type::u32}, Planes::address_of(thread_), 1)[0];
        const Value crosses = has_neighbour & ~(next_start == minimum(left, middle));
        when(~instruction(Type::boolean, "bar.red.or.pred", 0, crosses), [&] {
            const Value slot = Planes::address_of(thread_ * shape_.items);
            for (int item = 0; const Values& each : items) slots_.write(each, slot, item++);
        });
        barrier();
    }

    const TracedParts& parts_;
    const TracedShape& shape_;
    const Types& types_;
    Planes slots_;  ///< a tile, and room for reading past its end
    Planes starts_; ///< where each thread has begun in the first run
    Value thread_, size_, run_tiles_, splits_, is_confused_;
};

} // namespace

void merge_tiles(const TracedParts& parts) { Merges(parts).write(); }

} // namespace gpuvec::cuda::ptx
