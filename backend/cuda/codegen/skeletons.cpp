// All that a specialised kernel does round its program.
#include "cuda/codegen/skeletons.hpp"

#include "cuda/codegen/arguments.hpp"
#include "cuda/codegen/body.hpp"
#include "cuda/codegen/part_keys.hpp"
#include "cuda/codegen/reducer.hpp"
#include "cuda/codegen/row_team.hpp"
#include "cuda/codegen/traced/parts.hpp"
#include "cuda/common/staged.hpp"

#include <numeric>

namespace gpuvec::cuda::ptx {
namespace {

class Skeletons {
public:
    explicit Skeletons(const Signature& signature)
        : signature_(signature), skeleton_(signature.skeleton()), offsets_(signature),
          word_(bits_of(signature.combiner.type)), tile_(block_index()) {
        when(is_set(offsets_.order + offsetof(Order, is_backwards)),
             [this] { assign(tile_, variable(Type::u32, {Type::u32, "%nctaid.x"}) + ~tile_); });
    }

    KernelShape write() const {
        if (skeleton_.prefetched_bytes > 0) prefetch_ahead();
        paste(key_of(PartName::wait), {});
        switch (signature_.epilogue) {
        case Epilogue::store: store_all(); break;
        case Epilogue::reduce: reduce(); break;
        case Epilogue::lines: reduce_lines(); break;
        case Epilogue::segments: reduce_segments(); break;
        case Epilogue::select: select(); break;
        case Epilogue::rows: hold_rows(); break;
        case Epilogue::traced: call_own_function(); break;
        case Epilogue::scan_tiles: feed(PartName::scan_tiles); break;
        case Epilogue::scan_each: feed(PartName::scan_each); break;
        case Epilogue::top: feed(PartName::top); break;
        case Epilogue::sort_tiles: feed(PartName::sort_tiles); break;
        case Epilogue::nth: feed(PartName::nth); break;
        }
        return {specialised_name, offsets_.end, skeleton_.threads, skeleton_.min_blocks,
                skeleton_.shared_bytes > 0};
    }

private:
    Value order(Type type, std::size_t offset) const {
        return argument(type, offsets_.order + offset);
    }

    Combiner combiner_of(std::size_t value) const {
        return value == 0 ? signature_.combiner : signature_.siblings[value - 1];
    }
    std::uint32_t reduction_key(PartName name, std::size_t value = 0) const {
        return key_of(name, combiner_of(value).reduction, combiner_of(value).type);
    }

    void prefetch_ahead() const {
        const Value is_early =
            block_index() < order(Type::u32, offsetof(Order, prefetching_blocks));
        when(is_early & (thread_index() < warp_threads), [&] {
            const Value ahead =
                convert(Type::i64, tile_) + order(Type::i64, offsetof(Order, ahead));
            for (std::size_t index = 0; index < signature_.clauses.size(); ++index) {
                if (!signature_.clauses[index].is_prefetchable()) continue;
                const std::size_t own = offsets_.of_clause[index][own_index];
                const int size = size_of(signature_.clauses[index].type);
                if (signature_.epilogue == Epilogue::rows) {
                    prefetch_rows(own, size, ahead);
                    continue;
                }
                const auto bytes = skeleton_.tile_size() * size;
                paste(key_of(PartName::prefetch),
                      {(argument(Type::u64, own) & -packet_bytes) + ahead * bytes, bytes});
            }
        });
    }

    /// Unless the rows of that array have gaps, or are all one.
    void prefetch_rows(std::size_t array, int element_bytes, const Value& tile) const {
        const Value down = argument(Type::i64, array + offsetof(Tiled, down));
        when(down == argument(Type::i64, offsetof(RowExtent, length)) * element_bytes, [&] {
            const Value bytes = down * signature_.rows.rows();
            paste(key_of(PartName::prefetch),
                  {(argument(Type::u64, array) + tile * bytes) & -packet_bytes,
                   convert(Type::i32, bytes) & -packet_bytes});
        });
    }

    void hold_rows() const {
        const RowTeam team(signature_);
        run_body(signature_, offsets_, team.tile(tile_), std::bind_front(&RowTeam::reduce, &team));
    }

    void call_own_function() const {
        const TracedParts parts(signature_, offsets_);
        if (parts.shape().form == TracedJob::Form::sort) merge_tiles(parts);
        else if (recurs(parts.shape().form)) recur_in_tiles(parts);
        else combine_in_tree(parts);
    }

    /// The part is a whole kernel, with a gap wherever it reads its source.
    void feed(PartName reader) const {
        const auto read = [this](int items, const Values& place) {
            const ThreadTile tile = ThreadTile::spaced(items, place[0], place[1], place[2]);
            return run_body(signature_, offsets_, tile)[0];
        };
        Kernel::current().splice(key_of(reader, 0, signature_.combiner.type), word_,
                                 offsets_.epilogue, read);
    }

    ThreadTile own_tile() const {
        if (signature_.has_spans)
            return ThreadTile::span_of_rectangle(skeleton_.items, tile_, signature_.has_planes);
        if (signature_.is_2d)
            return ThreadTile::of_rectangle(skeleton_.items, tile_, signature_.has_planes);
        return ThreadTile::span(skeleton_.items << skeleton_.levels,
                                convert(Type::i64, tile_) * skeleton_.threads +
                                    convert(Type::i64, thread_index()),
                                signature_.epilogue == Epilogue::store);
    }

    void store_all() const {
        const ThreadTile tile = own_tile();
        const auto run = [this](const ThreadTile& own) { run_body(signature_, offsets_, own); };
        when(~tile.is_empty(), [&] { skeleton_.levels == 0 ? run(tile) : tile.in_turns(run); });
    }

    /// The items of each staged value. Those that are no elements hold anything.
    std::vector<Values> staged(const ThreadTile& tile) const {
        std::vector<Values> all;
        for (const Clause& clause : signature_.clauses)
            if (clause.kind == Kind::stage) all.push_back(variables(clause.type, tile.items()));
        const int width = skeleton_.unrolled_items;
        repeat(tile.items() / width, [&](const Value& turn) {
            // Registers cannot be indexed, so the earlier turns' items move down.
            for (const Values& items : all)
                assign({items.begin(), items.end() - width}, {items.begin() + width, items.end()});
            const ThreadTile part = tile.part(width, turn * width);
            when(~part.is_empty(), [&] {
                for (auto to = all.begin();
                     const Values& items : run_body(signature_, offsets_, part)) {
                    assign({to->end() - width, to->end()}, items);
                    ++to;
                }
            });
        });
        return all;
    }

    /// Whether it sums a comparison's results, which need no 64-bit additions within a thread.
    bool counts() const {
        const std::uint16_t source = signature_.clauses.back().operands[0];
        return signature_.siblings.empty() &&
               signature_.combiner == Combiner{Reduction::wide_sum, Type::i32} &&
               source != Clause::constant && signature_.clauses[source].kind == Kind::operation &&
               info(signature_.clauses[source].op).result == Result::mask;
    }

    /// Of each staged value.
    std::vector<Values> accumulators_of(const ThreadTile& tile) const {
        const Value first_index =
            argument(Type::i64, offsets_.epilogue + offsetof(ReduceEpilogue, first_index));
        std::vector<Values> all;
        while (all.size() <= signature_.siblings.size())
            all.push_back(Reducer(combiner_of(all.size())).identity());
        when(~tile.is_empty(), [&] {
            const std::vector<Values> items = skeleton_.unrolled_items == skeleton_.items
                                                  ? run_body(signature_, offsets_, tile)
                                                  : staged(tile);
            const auto of_items = [&](const Value& count) {
                for (std::size_t value = 0; value < all.size(); ++value)
                    assign(all[value],
                           Reducer(combiner_of(value))
                               .of_items(items[value], count, first_index + tile.first()));
            };
            const Block whole = [&] {
                if (!counts()) return of_items(skeleton_.items);
                assign(all[0], {std::accumulate(items[0].begin(), items[0].end(), Value(0)), 0});
            };
            when(tile.is_whole(), whole, [&] { of_items(tile.room()); });
        });
        return all;
    }

    void reduce() const {
        const ThreadTile all = own_tile();
        const auto in_turn = [&](const Value& turn) {
            return accumulators_of(all.part(skeleton_.items, turn * skeleton_.items))[0];
        };
        const std::vector<Values> own =
            signature_.siblings.empty()
                ? std::vector<Values>{Reducer(signature_.combiner)
                                          .in_turns(skeleton_.levels, in_turn)}
                : accumulators_of(all);
        for (std::size_t value = 0; value < own.size(); ++value) {
            const Reducer reducer(combiner_of(value));
            const Value results =
                argument(Type::u64, offsets_.epilogue + value * sizeof(ReduceEpilogue) +
                                        offsetof(ReduceEpilogue, accumulators));
            if (value > 0) barrier();
            reducer.store_of_block(own[value], skeleton_.threads,
                                   results + convert(Type::u64, tile_) * reducer.bytes());
        }
    }

    void reserve_tiles(int count, Type word) const {
        Kernel::current().reserve_shared(count * skeleton_.threads * skeleton_.items *
                                         size_of(word));
    }

    /// Whether that value is the one before it.
    bool stages_again(std::size_t value) const {
        std::vector<std::uint16_t> sources;
        for (const Clause& clause : signature_.clauses)
            if (clause.kind == Kind::stage) sources.push_back(clause.operands[0]);
        return sources[value] == sources[value - 1] && sources[value] != Clause::constant;
    }

    void reduce_lines() const {
        reserve_tiles(1, word_);
        for (std::size_t value = 0; const Values& items : staged(own_tile())) {
            if (value == 0 || !stages_again(value)) {
                if (value > 0) barrier();
                paste(key_of(PartName::stage_lines, skeleton_.items, word_), items, {}, 0, {0});
            }
            paste(reduction_key(PartName::reduce_lines, value), {tile_, skeleton_.items}, {}, 0,
                  {0, offsets_.epilogue + value * sizeof(LineEpilogue)});
            ++value;
        }
    }

    void reduce_segments() const {
        reserve_tiles(1, word_);
        // Loaded first, so that they arrive while the program runs.
        const Value owned =
            argument(Type::u64, offsets_.epilogue + offsetof(SegmentEpilogue, first_owned)) +
            convert(Type::u64, tile_) * sizeof(std::int64_t);
        const Values inputs{tile_, skeleton_.tile_size(), load(Type::i64, {owned}),
                            load(Type::i64, {owned, sizeof(std::int64_t)})};
        paste(key_of(PartName::stage_segments, skeleton_.items, word_), staged(own_tile())[0]);
        paste(reduction_key(PartName::reduce_segments), inputs, {}, 0,
              {offsets_.order, offsets_.epilogue});
    }

    void select() const {
        const Type word = skeleton_.items == Staged<ops::u64>::items ? Type::u64 : Type::u32;
        int count = 0;
        for (Values& items : staged(own_tile())) {
            for (Value& item : items) item = convert(word, item);
            items.emplace_back(count++);
            paste(key_of(PartName::stage_selection, skeleton_.items, word), items);
        }
        Kernel::current().reserve_shared(count * Staged<ops::u32>::bytes + epilogue_workspace);
        paste(key_of(PartName::select, skeleton_.items, word), {tile_}, {}, 0,
              {0, offsets_.epilogue});
    }

    const Signature& signature_;
    Skeleton skeleton_;
    ArgumentOffsets offsets_;
    Type word_;  ///< of the values that are reduced
    Value tile_; ///< the number of the block's
};

} // namespace
} // namespace gpuvec::cuda::ptx

std::string gpuvec::cuda::ptx_of(const Signature& signature, const ptx::PartSet& parts) {
    ptx::Kernel kernel(parts); // NOLINT(misc-const-correctness): the skeleton adds to it
    ptx::KernelShape shape = ptx::Skeletons(signature).write();
    if (parts.architecture < 80 && shape.min_blocks * shape.threads > 1024)
        shape.min_blocks = 0; // Turing holds too few threads
    return kernel.module(shape);
}
