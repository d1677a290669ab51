// The skeleton of a reduction or a scan with a user's operator, in the order that
// algorithms/traced/halving.hpp defines. It is Blelloch's: each aligned block's total replaces that
// of its second half, first in a thread's registers, then in shared memory, and then across tiles.
#include "cuda/codegen/part_keys.hpp"
#include "cuda/codegen/traced/parts.hpp"

namespace gpuvec::cuda::ptx {
namespace {

/// Polls for other tiles' totals compete with their loads, so a tile sleeps before each.
constexpr int first_wait_ns = 1000, later_wait_ns = 150;

class Tree {
public:
    explicit Tree(const TracedParts& parts)
        : parts_(parts), shape_(parts.shape()), types_(parts.types_of(TracedJob::operand)),
          groups_(shape_.steps / shape_.items), spacing_(shape_.are_rows ? 1 : shape_.lines),
          nodes_{0, traced_threads + (shape_.has_chunks ? shape_.lines * warp_threads : 0)},
          thread_(thread_index()),
          group_(shape_.are_rows ? thread_ & (groups_ - 1) : thread_ >> log2_of(spacing_)),
          line_in_tile_(shape_.are_rows ? thread_ >> log2_of(groups_) : thread_ & (spacing_ - 1)),
          own_node_(Planes::address_of(thread_)) {
        // Tiles wait for those of earlier chunks, so those come first.
        const Value strips = work(offsetof(LineWork, strips)), block = block_index();
        chunk_ = !shape_.has_chunks   ? variable(Type::u32, 0)
                 : shape_.is_one_line ? block
                                      : block / strips;
        first_line_ = shape_.is_one_line
                          ? variable(Type::i64, 0)
                          : convert(Type::i64, block - chunk_ * strips) * shape_.lines;
        line_ = first_line_ + convert(Type::i64, line_in_tile_);
        const Value position =
            convert(Type::i64, chunk_) * shape_.steps + convert(Type::i64, group_) * shape_.items;
        has_line_ = line_ < parts.work(Type::i64, offsetof(LineWork, lines));
        const Value left = parts.work(Type::i64, offsetof(LineWork, length)) - position;
        room_ = choose(has_line_, convert(Type::i32, minimum(left, shape_.steps)), -shape_.steps);
        inner_ = parts.work(Type::i64, offsetof(LineWork, inner));
        first_ = first_of_line(parts, line_) + (shape_.are_rows ? position : position * inner_);
    }

    void write() const {
        const std::vector<Values> totals = sweep_items(parts_.read(TracedJob::operand, own_tile()));
        const Values total = sweep_groups(totals[1]);
        if (shape_.has_chunks) sweep_chunks(total);
        if (reduces()) store_total(total);
        else store_items(scan_items(totals, before_thread()));
    }

private:
    /// The combination of some elements, of which there may be none.
    struct Prefix {
        Values value;
        Value exists; ///< nothing, if it surely does
    };

    bool reduces() const { return shape_.form == TracedJob::Form::reduce; }
    Value work(std::size_t offset) const { return parts_.work(Type::u32, offset); }

    ThreadTile own_tile() const {
        if (!shape_.are_rows)
            return ThreadTile::spaced(shape_.items, first_, inner_,
                                      items_within(room_, 1, shape_.items));
        // With no branch round the loads, the compiler sees which fields are the same for all
        // items.
        const Value is_busy = Value(0) < room_;
        return ThreadTile::between(shape_.items, choose(is_busy, first_, 0),
                                   choose(is_busy, first_ + convert(Type::i64, room_), 1));
    }

    /// A scan never uses the total of a block that passes the end of its line.
    Values join(const Values& left, const Values& right, const Value& has_right) const {
        const Values both = parts_.call(left, right, has_right);
        return reduces() || !parts_.takes_anything() ? choose(has_right, both, left) : both;
    }

    Values extend(const Prefix& prefix, const Values& more, const Value& wanted) const {
        if (prefix.exists.name.empty()) return parts_.call(prefix.value, more, wanted);
        return choose(prefix.exists, parts_.call(prefix.value, more, wanted & prefix.exists), more);
    }

    // ---- Up the tree

    /// As a heap: entry 1 is the thread's total, and the items come last.
    std::vector<Values> sweep_items(const std::vector<Values>& items) const {
        std::vector<Values> heap(items.size());
        heap.insert(heap.end(), items.begin(), items.end());
        for (std::size_t node = items.size(); node-- > 1;)
            heap[node] =
                join(heap[2 * node], heap[2 * node + 1], first_item_of(2 * node + 1) < room_);
        return heap;
    }

    Value first_item_of(std::size_t node) const {
        while (std::cmp_less(node, shape_.items)) node *= 2;
        return static_cast<int>(node) - shape_.items;
    }

    /// The last thread of a line gets the tile's total.
    Values sweep_groups(const Values& own) const {
        Values total = copy_of(own);
        if (groups_ == 1) return total;
        nodes_.write(total, own_node_);
        repeat(log2_of(groups_), [&](const Value& level) {
            barrier();
            const Value half = Value(1) << level;
            when(((group_ + 1) & (half * 2 - 1)) == 0, [&] {
                const Values left = nodes_.read(types_, own_node_ - half * (4 * spacing_));
                assign(total, join(left, total, Value(0) < room_ + (half - 1) * shape_.items));
                nodes_.write(total, own_node_);
            });
        });
        if (!shape_.has_chunks) barrier();
        return total;
    }

    /// Where a line's entries for one level begin.
    Value entries_of(const Value& line, const Value& level) const {
        const Value chunks = work(offsetof(LineWork, chunks));
        const Value upper = work(offsetof(LineWork, upper_entries));
        const Value all = convert(Type::i64, chunks + upper * work(offsetof(LineWork, levels)));
        const Value lower =
            choose(level == 0, variable(Type::u32, 0), chunks + upper * (level - 1));
        return parts_.work(Type::i64, offsetof(LineWork, progress)) +
               (line * all + convert(Type::i64, lower)) * entry_bytes(shape_.words);
    }

    Value entry_at(const Value& entries, const Value& index) const {
        return entries + convert(Type::i64, index) * entry_bytes(shape_.words);
    }

    static void post(const Value& entry, const Values& total) {
        for (int offset = 0; const Value& word : to_words(total))
            paste(key_of(PartName::post), {entry + std::exchange(offset, offset + 8), word});
    }

    Values await(const Value& entry) const {
        const Values words = variables(Type::u32, shape_.words);
        loop([&] {
            Value is_posted = variable(Type::u32, 1);
            for (int offset = 0; const Value& word : words) {
                const Values found =
                    paste(key_of(PartName::peek), {entry + std::exchange(offset, offset + 8)},
                          Type::u32, 2);
                assign(word, found[0]);
                is_posted = is_posted & found[1];
            }
            const Value must_wait = is_posted == 0;
            when(must_wait, [] { paste(key_of(PartName::back_off), {later_wait_ns}); });
            return must_wait;
        });
        return from_words(words, types_);
    }

    /// In shared memory, the totals that a line needs from other tiles.
    static Value found_for(const Value& line_in_tile, const Value& index) {
        return Planes::address_of(line_in_tile * warp_threads + index + traced_threads);
    }

    /// No tile passes on a running total, whose grouping would depend on timing. Each posts its
    /// own, and the last of 32 posts theirs, and so on. A warp takes one level of one line.
    void sweep_chunks(const Values& total) const {
        when((group_ == groups_ - 1) & has_line_,
             [&] { post(entry_at(entries_of(line_, variable(Type::u32, 0)), chunk_), total); });
        if (!reduces()) paste(key_of(PartName::back_off), {first_wait_ns});
        const Value task = variable(Type::u32, thread_ >> log2_of(warp_threads));
        const Value tasks = work(offsetof(LineWork, levels)) * shape_.lines;
        while_loop([&] { return task < tasks; },
                   [&] {
                       sweep_level(task & (shape_.lines - 1), task >> log2_of(shape_.lines));
                       assign(task, task + traced_threads / warp_threads);
                   });
        barrier();
    }

    void sweep_level(const Value& line_in_tile, const Value& level) const {
        const Value line = first_line_ + convert(Type::i64, line_in_tile);
        const Value shift = level * level_bits, index = chunk_ >> shift;
        const Value digit = index & (warp_threads - 1), lane = thread_ & (warp_threads - 1);
        Value is_last = ((chunk_ + 1) & ((Value(warp_threads) << shift) - 1)) == 0;
        if (reduces()) is_last = is_last | (chunk_ + 1 == work(offsetof(LineWork, chunks)));
        const Value count = choose(is_last, digit + 1, digit);
        const Value is_needed = reduces() ? is_last : ~(count == 0);
        when(is_needed & (line < parts_.work(Type::i64, offsetof(LineWork, lines))), [&] {
            const Values total = zeros(types_);
            when(lane < count, [&] {
                assign(total, await(entry_at(entries_of(line, level), index - digit + lane)));
            });
            repeat(level_bits, [&](const Value& turn) {
                const Value half = Value(1) << turn;
                const Values left = shuffled(total, "up", half);
                when(((lane + 1) & (half * 2 - 1)) == 0,
                     [&] { assign(total, join(left, total, lane + 1 - half < count)); });
            });
            when(is_last & (lane == warp_threads - 1), [&] {
                post(entry_at(entries_of(line, level + 1), index >> level_bits), total);
                if (reduces()) nodes_.write(total, found_for(line_in_tile, level));
            });
            if (reduces()) return;
            // The blocks before this tile end where its digit, cut off below a set bit, says.
            const Value size = (lane + 1) & ~lane;
            when((digit & (Value(0) - size)) == lane + 1,
                 [&] { nodes_.write(total, found_for(line_in_tile, shift + highest_bit(size))); });
        });
    }

    // ---- Down the tree

    Prefix start() const {
        if (shape_.staged[TracedJob::start] == 0)
            return {zeros(types_), variable(Type::boolean, 0)};
        return {copy_of(parts_.read(TracedJob::start, ThreadTile::single())[0]), {}};
    }

    /// With one block for each set bit of `blocks`, the highest first.
    void extend_by_blocks(const Prefix& prefix, const Value& blocks,
                          const std::function<Value(const Value&)>& address_of) const {
        const Value left = variable(Type::u32, blocks);
        while_loop([&] { return ~(left == 0); },
                   [&] {
                       const Value bit = highest_bit(left);
                       assign(left, left - (Value(1) << bit));
                       const Values block = nodes_.read(types_, address_of(bit));
                       assign(prefix.value, extend(prefix, block, Value(0) < room_));
                       if (!prefix.exists.name.empty()) assign(prefix.exists, 1);
                   });
    }

    Prefix before_thread() const {
        Prefix prefix = start();
        if (shape_.has_chunks) {
            const Value before_tile = found_for(line_in_tile_, warp_threads - 1);
            when(group_ == 0, [&] {
                extend_by_blocks(prefix, chunk_,
                                 [&](const Value& bit) { return found_for(line_in_tile_, bit); });
                nodes_.write(prefix.value, before_tile);
            });
            barrier();
            assign(prefix.value, nodes_.read(types_, before_tile));
            if (!prefix.exists.name.empty()) assign(prefix.exists, ~(chunk_ == 0));
        }
        if (groups_ > 1)
            extend_by_blocks(prefix, group_, [&](const Value& bit) {
                return own_node_ - ((group_ & ((Value(1) << bit) - 1)) + 1) * (4 * spacing_);
            });
        return prefix;
    }

    std::vector<Values> scan_items(const std::vector<Values>& heap, const Prefix& before) const {
        const auto items = static_cast<std::size_t>(shape_.items);
        std::vector<Prefix> prefixes(2 * items, before);
        for (std::size_t node = 1; node < items; ++node) {
            prefixes[2 * node] = prefixes[node];
            prefixes[2 * node + 1] = {
                extend(prefixes[node], heap[2 * node], first_item_of(2 * node + 1) <= room_), {}};
        }
        std::vector<Values> finished;
        for (std::size_t node = items; node < 2 * items; ++node)
            finished.push_back(parts_.finish(
                shape_.form == TracedJob::Form::exclusive_scan ? prefixes[node].value
                : node % 2 == 0                                ? prefixes[node + 1].value
                                : extend(prefixes[node], heap[node], first_item_of(node) < room_)));
        return finished;
    }

    // ---- Storing

    void store_total(const Values& of_tile) const {
        Value is_end = (group_ == groups_ - 1) & has_line_;
        if (shape_.has_chunks) is_end = is_end & (chunk_ + 1 == work(offsetof(LineWork, chunks)));
        when(is_end, [&] {
            const Value top = work(offsetof(LineWork, levels)) - 1;
            const Values total =
                shape_.has_chunks ? nodes_.read(types_, found_for(line_in_tile_, top)) : of_tile;
            parts_.write(ThreadTile::single(line_),
                         {parts_.finish(extend(start(), total, is_end))});
        });
    }

    void store_items(const std::vector<Values>& finished) const {
        const int width = shape_.are_rows ? std::min(groups_, warp_threads) : 1;
        if (width == 1 || shape_.items == 1)
            return parts_.write(ThreadTile::spaced(shape_.items, first_, inner_,
                                                   items_within(room_, 1, shape_.items)),
                                finished);
        // The threads of a row trade items, so that neighbours store neighbours.
        const Value place = (thread_ & (width - 1)).as(Type::i32),
                    back = place * (shape_.items - 1);
        const ThreadTile tile = ThreadTile::spaced(shape_.items, first_ - convert(Type::i64, back),
                                                   variable(Type::i64, width),
                                                   items_within(room_ + back, width, shape_.items));
        const auto padded = [](const Value& entry) {
            return Planes::address_of(entry + (entry >> 5));
        };
        const Value own = padded(thread_ * shape_.items),
                    taken = padded(thread_ * shape_.items - back);
        const Planes traded{4 * nodes_.entries * shape_.words, 0};
        for (std::size_t field = 0; field < finished[0].size(); ++field) {
            std::vector<Values> words;
            words.reserve(finished.size());
            for (const Values& item : finished) words.push_back(to_words({item[field]}));
            for (std::size_t word = 0; word < words[0].size(); ++word) {
                for (int item = 0; const Values& each : words)
                    traded.write({each[word]}, own, item++);
                emit("bar.warp.sync", -1);
                for (int entry = 0; Values & each : words) {
                    each[word] = traded.read({Type::u32}, taken, entry + entry / 32)[0];
                    entry += width;
                }
                emit("bar.warp.sync", -1);
            }
            Values items;
            for (const Values& each : words)
                items.push_back(from_words(each, {finished[0][field].type})[0]);
            tile.write(parts_.output(field), items);
        }
    }

    const TracedParts& parts_;
    const TracedShape& shape_;
    const Types& types_;
    int groups_;  ///< the threads of a line
    int spacing_; ///< between those
    Planes nodes_;
    Value thread_, group_, line_in_tile_, own_node_;
    Value chunk_, first_line_, line_, has_line_, inner_;
    Value first_; ///< the index of the thread's first item
    Value room_;  ///< the elements of the line from there on, up to a tile's. It may be negative
};

} // namespace

void combine_in_tree(const TracedParts& parts) { Tree(parts).write(); }

} // namespace gpuvec::cuda::ptx
