#include "cuda/codegen/row_team.hpp"

#include "cuda/codegen/arguments.hpp"

namespace gpuvec::cuda::ptx {
namespace {

Value over(const Value& value, int power_of_two) { return value >> shift_over(power_of_two); }

/// As RowShape::with_gaps.
Value with_gaps(const Value& bytes) { return bytes + over(bytes, 128) * 16; }

} // namespace

RowTeam::RowTeam(const Signature& signature)
    : shape_(signature.rows), accumulators_(signature.staged_bytes()),
      row_(over(thread_, shape_.team)), col_(thread_ & (shape_.team - 1)) {}

ThreadTile RowTeam::tile(const Value& number) const {
    return ThreadTile::of_row(
        shape_, convert(Type::u64, number) * shape_.rows() + convert(Type::u64, row_), col_);
}

void RowTeam::stage(const Values& items) {
    if (std::exchange(staged_, items[0].name) == items[0].name) return;
    const Type word = items[0].type;
    const Value first = shared_ + with_gaps((row_ * shape_.width + col_) * size_of(word));
    for (int index = 0; const Value& item : items)
        store({first, RowShape::with_gaps(index++ * shape_.team * size_of(word)), "shared"}, word, {&item, 1});
}

Values RowTeam::of_share(const Reducer& reducer, Type word) const {
    const Value start = (thread_ & (shape_.shares() - 1)).as(Type::i32) * shape_.share;
    const Value left = argument(Type::i32, offsetof(RowExtent, length)) - start;
    const Values own = reducer.identity();
    when(Value(0) < left, [&] {
        const Value first = shared_ + with_gaps(thread_ * (shape_.share * size_of(word)));
        const int per_packet = std::min(shape_.share, packet_bytes / size_of(word));
        Values values = variables(word, shape_.share);
        for (int index = 0; index < shape_.share; index += per_packet)
            load(std::span(values).subspan(index, per_packet), word,
                 {first, RowShape::with_gaps(index * size_of(word)), "shared"});
        values.resize(std::max(shape_.share, reductions::group_size), Value(values[0]));
        assign(own, reducer.of_items(values, shape_.fills_shares ? shape_.share : left,
                                     convert(Type::i64, start)));
    });
    return own;
}

Address RowTeam::accumulator(const Reducer& reducer, const Value& index) const {
    return {shared_ + index * reducer.bytes(), accumulators_, "shared"};
}

Values RowTeam::reduce(Combiner combiner, const Values& items) {
    const Reducer reducer(combiner);
    const int chunks = shape_.chunks(), in_chunk = shape_.shares() / chunks;
    stage(items);
    barrier();
    when(thread_ < shape_.rows() * shape_.shares(), [&] {
        const Values own = of_share(reducer, bits_of(combiner.type));
        reducer.across_warp(own, in_chunk);
        when((thread_ & (in_chunk - 1)) == 0,
             [&] { Reducer::write(accumulator(reducer, over(thread_, in_chunk)), own); });
    });
    barrier();
    if (chunks > 1) {
        const int all = shape_.rows() * chunks;
        when(thread_ < warp_threads, [&] {
            const Values own = reducer.read(accumulator(reducer, thread_ & (all - 1)));
            reducer.across_warp(own, chunks);
            emit("bar.warp.sync", -1);
            when((thread_ < all) & ((thread_ & (chunks - 1)) == 0),
                 [&] { Reducer::write(accumulator(reducer, thread_), own); });
        });
        barrier();
    }
    return reducer.read(accumulator(reducer, row_ * chunks));
}

} // namespace gpuvec::cuda::ptx
