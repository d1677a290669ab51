#include "cuda/codegen/row_team.hpp"

#include "cuda/codegen/arguments.hpp"

namespace gpuvec::cuda::ptx {
namespace {

Value over(const Value& value, int power_of_two) { return value >> shift_over(power_of_two); }

/// As RowShape::with_gaps.
Value with_gaps(const Value& bytes) { return bytes + over(bytes, 128) * 16; }

} // namespace

RowTeam::RowTeam(const Signature& signature)
    : signature_(signature), shape_(signature.rows), row_(over(thread_, shape_.team)),
      col_(thread_ & (shape_.team - 1)) {}

ThreadTile RowTeam::tile(const Value& number) const {
    return ThreadTile::of_row(
        shape_, convert(Type::u64, number) * shape_.rows() + convert(Type::u64, row_), col_);
}

std::vector<RowTeam::Sibling> RowTeam::siblings_of(std::size_t begin, std::size_t end) const {
    std::vector<Sibling> siblings;
    int offset = signature_.staged_bytes();
    for (std::size_t index = begin; index < end; ++index) {
        std::size_t wanted = 0;
        for (const Clause& clause : signature_.clauses)
            if (clause.kind == Kind::field && clause.operands[0] == index)
                wanted = std::max(wanted, number(clause.op) + size_of(clause.type));
        siblings.push_back({Reducer(signature_.clauses[index].combiner(), wanted), offset});
        offset += shape_.rows() * shape_.chunks() * siblings.back().reducer.bytes();
    }
    return siblings;
}

Address RowTeam::accumulator(const Sibling& sibling, const Value& index) const {
    return {shared_ + index * sibling.reducer.bytes(), sibling.offset, "shared"};
}

void RowTeam::stage(const Values& items) const {
    const Type word = items[0].type;
    const Value first = shared_ + with_gaps((row_ * shape_.width + col_) * size_of(word));
    for (int index = 0; const Value& item : items)
        store({first, RowShape::with_gaps(index++ * shape_.team * size_of(word)), "shared"}, word,
              {&item, 1});
}

void RowTeam::reduce_shares(std::span<const Sibling> siblings, Type word) const {
    const int share = shape_.share, in_chunk = shape_.shares() / shape_.chunks();
    const Value length = argument(Type::i32, offsetof(RowExtent, length));
    const Value start = (thread_ & (shape_.shares() - 1)).as(Type::i32) * share;
    const Value chunk_start = start & -(in_chunk * share);
    std::vector<Values> own;
    for (const Sibling& sibling : siblings) own.push_back(sibling.reducer.identity());
    const auto of_share = [&](const Value& count) {
        const Value first = shared_ + with_gaps(thread_ * (share * size_of(word)));
        const int per_packet = std::min(share, packet_bytes / size_of(word));
        Values values = variables(word, share);
        for (int index = 0; index < share; index += per_packet)
            load(std::span(values).subspan(index, per_packet), word,
                 {first, RowShape::with_gaps(index * size_of(word)), "shared"});
        values.resize(std::max(share, reductions::group_size), Value(values[0]));
        for (auto to = own.begin(); const Sibling& sibling : siblings)
            assign(*to++, sibling.reducer.of_items(values, count, convert(Type::i64, start)));
    };
    // Only the warp at the end of a row pays for counting its elements.
    const Block last = [&] {
        when(start < length, [&] { of_share(shape_.fills_shares ? share : length - start); });
    };
    when(chunk_start < length, [&] {
        if (shape_.fills_shares || shape_.chunks() == 1) last();
        else when(chunk_start + in_chunk * share <= length, [&] { of_share(share); }, last);
        for (auto each = own.begin(); const Sibling& sibling : siblings)
            sibling.reducer.across_warp(*each++, in_chunk);
    });
    when((thread_ & (in_chunk - 1)) == 0, [&] {
        for (auto each = own.begin(); const Sibling& sibling : siblings)
            sibling.reducer.write(accumulator(sibling, over(thread_, in_chunk)), *each++);
    });
}

/// One warp runs it, and leaves each row's accumulator in the place of its first chunk's.
void RowTeam::join_chunks(std::span<const Sibling> siblings) const {
    const int chunks = shape_.chunks(), all = shape_.rows() * chunks;
    for (const Sibling& sibling : siblings) {
        const Values own = sibling.reducer.read(accumulator(sibling, thread_ & (all - 1)));
        sibling.reducer.across_warp(own, chunks);
        emit("bar.warp.sync", -1);
        when((thread_ < all) & ((thread_ & (chunks - 1)) == 0),
             [&] { sibling.reducer.write(accumulator(sibling, thread_), own); });
    }
}

std::vector<Values> RowTeam::reduce_alone(std::span<const Sibling> siblings, Values items) const {
    items.resize(std::max(shape_.width, reductions::group_size), Value(items[0]));
    std::vector<Values> found;
    for (const Sibling& sibling : siblings)
        found.push_back(sibling.reducer.of_items(items, shape_.items, variable(Type::i64, 0)));
    return found;
}

std::vector<Values> RowTeam::reduce(std::size_t begin, std::size_t end, const Values& items) const {
    std::vector<Sibling> siblings = siblings_of(begin, end);
    if (shape_.team == 1) return reduce_alone(siblings, items);
    // The moments of floats begin with their wide sum, so a mean beside a variance is free.
    const auto index_of = [&](Reduction reduction) {
        const auto clauses = std::span(signature_.clauses).subspan(begin, end - begin);
        return std::ranges::find(clauses, Combiner{reduction, Type::f32}, &Clause::combiner) -
               clauses.begin();
    };
    const auto sum = index_of(Reduction::wide_sum), moments = index_of(Reduction::moments);
    std::vector<Sibling> sources = siblings;
    if (std::max(sum, moments) < std::ssize(siblings)) {
        sources[sum] = siblings[moments];
        siblings.erase(siblings.begin() + sum);
    }
    stage(items);
    barrier();
    when(thread_ < shape_.rows() * shape_.shares(),
         [&] { reduce_shares(siblings, items[0].type); });
    barrier();
    if (shape_.chunks() > 1) {
        when(thread_ < warp_threads, [&] { join_chunks(siblings); });
        barrier();
    }
    std::vector<Values> found;
    found.reserve(sources.size());
    for (const Sibling& sibling : sources)
        found.push_back(sibling.reducer.read(accumulator(sibling, row_ * shape_.chunks())));
    return found;
}

} // namespace gpuvec::cuda::ptx
