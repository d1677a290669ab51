#include "cuda/codegen/draws.hpp"

#include "cuda/codegen/part_keys.hpp"
#include "types/op.hpp"

namespace gpuvec::cuda::ptx {
namespace {

void extend(Values& values, const Values& more) {
    values.insert(values.end(), more.begin(), more.end());
}

} // namespace

Values Generator::block(const Value& number) const {
    return paste(key_of(PartName::draw_block, 0, type), {number}, type, per_block(), {keys});
}

Value Generator::draw(const Value& position) const {
    return paste(key_of(PartName::by_constant, draw_of(type), Type::u64), {position}, type, 1,
                 {keys})[0];
}

Values Generator::neighbours(const Value& position, int count) const {
    Values draws;
    if (count < per_block()) {
        for (int item = 0; item < count; ++item) draws.push_back(draw(position + item));
        return draws;
    }
    const int blocks = count / per_block();
    const Value number = block_at(position), low = convert(Type::u32, position);
    draws = variables(type, count);
    const Block anywhere = [&] {
        Values made;
        for (int index = 0; index < blocks; ++index) extend(made, block(number + index));
        assign(draws, made);
        when(~((low & (per_block() - 1)) == 0), [&] {
            extend(made, block(number + blocks));
            shift_down(made, low, per_block());
            assign(draws, made);
        });
    };
    // The counters then differ only in their low words, so the first rounds share products.
    const Block aligned = [&] {
        Values made;
        for (int index = 0; index < blocks; ++index) extend(made, block(number | index));
        assign(draws, made);
    };
    if (blocks == 1) anywhere();
    else when((low & (count - 1)) == 0, aligned, anywhere);
    return draws;
}

DrawStream::DrawStream(Generator generator, const Value& position)
    : generator_(generator), number_(generator.block_at(position)),
      early_(convert(Type::u32, position)), ahead_(generator.block(number_)) {}

Value DrawStream::next(int round) {
    const int index = round % generator_.per_block();
    if (index == 0) {
        now_ = variables(generator_.type, generator_.per_block());
        assign(now_, ahead_);
        assign(number_, number_ + 1);
        assign(ahead_, generator_.block(number_));
        extend(now_, ahead_);
        shift_down(now_, early_, generator_.per_block());
    }
    return now_.at(static_cast<std::size_t>(index));
}

} // namespace gpuvec::cuda::ptx
