#include "cuda/codegen/thread_tile.hpp"

#include "cuda/codegen/arguments.hpp"
#include "cuda/codegen/part_keys.hpp"

namespace gpuvec::cuda::ptx {
namespace {

Value field(const Array& array, std::size_t offset) {
    return argument(Type::u64, array.argument + offset);
}

/// How the items of a contiguous array lie in words, and those in the widest packets.
struct Packing {
    Packing(Type type, int items)
        : per_word(std::clamp(4 / size_of(type), 1, items)),
          word(per_word == 1                   ? type
               : per_word * size_of(type) == 4 ? Type::u32
                                               : Type::u16),
          bytes(std::min(items * size_of(type), packet_bytes)),
          per_packet(static_cast<std::size_t>(bytes / size_of(word))) {}

    int per_word;
    Type word;
    int bytes;
    std::size_t per_packet;
};

/// Each digit of the selector picks a byte, from 4 on of the second operand. With 8 more it spreads
/// that byte's sign.
Value permuted(const Value& a, const Value& b, int selector) {
    return instruction(Type::i32, "prmt.b32", a, b, selector);
}

Values packed(const Values& items, Type type, int per_word) {
    Values words;
    for (int index = 0; const Value& item : items) {
        const int place = index++ % per_word;
        if (place == 0) words.push_back(item);
        else if (size_of(type) == 2) words.back() = permuted(words.back(), item, 0x5410);
        else words.back() = permuted(words.back(), item, 0x3210 + ((4 - place) << 4 * place));
    }
    return words;
}

} // namespace

Value Loaded::item(int index) const {
    const Value& word = words.at(static_cast<std::size_t>(index / per_word));
    if (per_word == 1) return word;
    // Not with bfe, which ptxas 13.0 folds wrongly into a conversion from unsigned.
    int selector = 0;
    for (int digit = 0, first = index % per_word * size_of(type); digit < 4; ++digit) {
        const int filler = is_signed(type) ? 8 + first + size_of(type) - 1 : 4;
        selector |= (digit < size_of(type) ? first + digit : filler) << 4 * digit;
    }
    return permuted(word, 0, selector);
}

ThreadTile ThreadTile::span(int items, const Value& number, bool may_begin_early) {
    ThreadTile tile;
    tile.items_ = items;
    tile.may_begin_early_ = may_begin_early;
    tile.first_ = number * items;
    if (may_begin_early) tile.first_ = tile.first_ + argument(Type::i64, offsetof(Extent, origin));
    tile.end_ = argument(Type::i64, offsetof(Extent, size));
    return tile;
}

ThreadTile ThreadTile::between(int items, const Value& first, const Value& end) {
    ThreadTile tile;
    tile.items_ = items;
    tile.first_ = first;
    tile.end_ = end;
    return tile;
}

ThreadTile ThreadTile::single(const Value& element) {
    return between(1, element.as(Type::i64), {});
}

ThreadTile ThreadTile::of_rectangle(int items, const Value& tile, bool has_planes) {
    const Values corner =
        paste(key_of(PartName::corner), {tile, items, has_planes ? 1 : 0}, Type::u64, 4, {0});
    ThreadTile own;
    own.items_ = items;
    own.first_ = variable(Type::i32, 0);
    own.end_ = convert(Type::i32, corner[3]);
    if (has_planes) own.plane_ = corner[0];
    own.row_ = corner[1];
    own.col_ = corner[2];
    return own;
}

ThreadTile ThreadTile::span_of_rectangle(int items, const Value& tile, bool has_planes) {
    ThreadTile own = of_rectangle(1, tile, has_planes);
    own.items_ = items;
    own.col_ = own.col_ * items;
    own.row_length_ = argument(Type::i64, offsetof(Tiling2D, line_length));
    own.end_ = own.end_ * convert(Type::i32, minimum(own.row_length_ - own.col_, items));
    return own;
}

ThreadTile ThreadTile::of_row(const RowShape& shape, const Value& row, const Value& col) {
    const Value last = argument(Type::u64, offsetof(RowExtent, rows)) - 1;
    const Value length = argument(Type::u32, offsetof(RowExtent, length));
    ThreadTile own;
    own.items_ = shape.items;
    own.first_ = variable(Type::i32, 0);
    own.end_ = choose(col + (shape.items - 1) * shape.team < length, shape.items, shape.items - 1);
    own.held_ = &shape;
    own.has_row_ = row <= last;
    own.row_ = choose(own.has_row_, row, last);
    own.col_ = convert(Type::u64, col);
    return own;
}

ThreadTile ThreadTile::spaced(int items, const Value& first, const Value& step,
                              const Value& wanted) {
    ThreadTile own;
    own.items_ = items;
    own.first_ = first;
    own.step_ = step;
    own.wanted_ = wanted;
    return own;
}

void ThreadTile::in_turns(const std::function<void(const ThreadTile&)>& body) const {
    const Value turns = convert(Type::u64, argument(Type::u32, offsetof(Tiling2D, turns)));
    ThreadTile tile = *this;
    tile.plane_ = variable(Type::u64, plane_ * turns);
    const Value planes = argument(Type::u64, offsetof(Tiling2D, planes));
    const Value end = choose(tile.plane_ + turns < planes, tile.plane_ + turns, planes);
    loop([&] {
        body(tile);
        assign(tile.plane_, tile.plane_ + 1);
        return tile.plane_ < end;
    });
}

ThreadTile ThreadTile::part(int items, const Value& skipped) const {
    ThreadTile tile = *this;
    tile.items_ = items;
    tile.first_ = first_ + convert(first_.type, skipped);
    return tile;
}

Value ThreadTile::position(int item) const {
    const Value first = first_ + argument(Type::i64, offsetof(Extent, first_position));
    return item == 0 ? first : first + (is_spaced() ? step_ * item : item);
}

Value ThreadTile::is_empty() const {
    const Value is_late = end_ <= first_;
    return may_begin_early_ ? is_late | (first_ <= -items_) : is_late;
}

Value ThreadTile::is_whole() const {
    const Value ends_in_time = first_ + items_ <= end_;
    return may_begin_early_ ? ends_in_time & ~(first_ < 0) : ends_in_time;
}

Value ThreadTile::room() const {
    return choose(end_ < first_ + items_, convert(Type::i32, end_ - first_), items_);
}

Elements ThreadTile::elements() const {
    if (is_spaced()) return {wanted_};
    if (held_ ? held_->fills_items : items_ == 1) return {};
    const Value bits = (Value(1) << room()) - 1;
    if (held_) return {bits, static_cast<std::size_t>(items_ - 1)};
    if (!may_begin_early_) return {bits};
    const Value early = choose(first_ < 0, Value(0) - convert(Type::i32, first_), 0);
    return {bits >> early << early};
}

Value ThreadTile::start_of(const Array& contiguous) const {
    if (is_span_of_row()) return addresses(contiguous)[0];
    return field(contiguous, offsetof(Contiguous, address)) + first_ * size_of(contiguous.type);
}

Values ThreadTile::pitched_addresses(const Array& array) const {
    const Value down = field(array, offsetof(Pitched, down));
    const Value across = field(array, offsetof(Pitched, across));
    const Value width = field(array, offsetof(Pitched, width));
    const auto divided = [&array](const Value& position) {
        return paste(key_of(PartName::row_and_column), {position}, Type::u64, 2, {array.argument});
    };
    // Whole rows, which keep a first item that is no element from being negative.
    const Value lift = is_spaced() ? choose(first_ < 0, step_, 0) : variable(Type::i64, 0);
    const Values place = divided(position() + lift * width);
    const Values by = is_spaced() ? divided(step_) : Values{0, 1};
    Values each{field(array, offsetof(Pitched, address)) + (place[0] - lift) * down +
                place[1] * across};
    const Value in_row = down * by[0] + across * by[1], into_next = in_row + down - width * across;
    const Value room = width - by[1];
    for (Value col = place[1]; std::ssize(each) < items_;) {
        const Value stays = col < room;
        each.push_back(each.back() + choose(stays, in_row, into_next));
        col = choose(stays, col + by[1], col - room);
    }
    return each;
}

Values ThreadTile::addresses(const Array& array) const {
    if (array.way == Way::pitched) return pitched_addresses(array);
    const bool is_tiled = array.way >= Way::along;
    const Value step =
        array.way == Way::contiguous ? size_of(array.type)
        : array.way == Way::along
            ? size_of(array.type) * held_->team
            : field(array, is_tiled ? offsetof(Tiled, item_step) : offsetof(Strided, step));
    Values each{field(array, 0) + convert(Type::i64, first_) * step};
    if (is_tiled)
        each[0] = each[0] + row_ * field(array, offsetof(Tiled, down)) +
                  col_ * field(array, offsetof(Tiled, across));
    if (!plane_.name.empty())
        each[0] = each[0] + plane_ * field(array, offsetof(Tiled, plane_step));
    const Value to_next = is_spaced() ? step_ * step : step;
    while (std::ssize(each) < items_) each.push_back(each.back() + to_next);
    return each;
}

void ThreadTile::read_packets(const Array& array, const Loaded& to, bool passes) const {
    const Packing packing(array.type, items_);
    Address from{start_of(array), 0,
                 passes && packing.bytes == packet_bytes ? "global.cs" : "global"};
    for (std::size_t word = 0; word < to.words.size(); word += packing.per_packet) {
        load({&to.words[word], packing.per_packet}, packing.word, from);
        from.offset += packing.bytes;
    }
}

/// Elements of up to a word are cut from the whole packets round them, since loading them one by
/// one would be slower than memory.
void ThreadTile::read_realigned(const Array& array, const Loaded& to) const {
    const Packing packing(array.type, items_);
    const Value start = start_of(array);
    const Value early = convert(Type::u32, start) & (packing.bytes - 1);
    Values around = variables(Type::u32, static_cast<int>(to.words.size() + packing.per_packet));
    Address from{start & -packing.bytes};
    for (std::size_t word = 0; word < around.size(); word += packing.per_packet) {
        load({&around[word], packing.per_packet}, Type::u32, from);
        from.offset += packing.bytes;
    }
    shift_down(around, early >> 2, packing.bytes / 4);
    for (std::size_t word = 0; word < to.words.size(); ++word)
        if (to.per_word == 1) assign(to.words[word], around[word]);
        else emit("shf.r.wrap.b32", to.words[word], around[word], around[word + 1], early * 8);
}

void ThreadTile::read_each(const Array& array, const Loaded& to, const Elements& guards) const {
    const Values from = addresses(array);
    const Values items = to.per_word == 1 ? to.words : variables(Type::i32, items_);
    for (std::size_t item = 0; item < items.size(); ++item) {
        if (!guards.are_all()) assign(items[item], 0);
        load({&items[item], 1}, array.type, {from[item]}, guards.has(item));
    }
    if (to.per_word > 1) assign(to.words, packed(items, array.type, to.per_word));
}

std::vector<Loaded> ThreadTile::read(std::span<const Array> arrays, bool pass) const {
    std::vector<Loaded> loaded;
    for (const Array& array : arrays) {
        const int per_word =
            array.way == Way::contiguous && !is_spaced() ? Packing(array.type, items_).per_word : 1;
        loaded.push_back(
            {array.type, per_word, variables(compute_type_of(array.type), items_ / per_word)});
    }
    const auto each_array = [&](const auto& read_one) {
        for (std::size_t index = 0; index < arrays.size(); ++index)
            read_one(arrays[index], loaded[index]);
    };
    const Block aligned = [&] {
        each_array([&](const Array& array, const Loaded& to) {
            if (array.way == Way::contiguous) read_packets(array, to, pass);
            else read_each(array, to, {});
        });
    };
    const auto can_realign = [](const Array& array) {
        return array.way == Way::contiguous && size_of(array.type) <= 4;
    };
    const Block inner = [&] {
        each_array([&](const Array& array, const Loaded& to) {
            if (can_realign(array)) read_realigned(array, to);
            else read_each(array, to, {});
        });
    };
    const Block checked = [&] {
        const Elements guards = elements();
        each_array([&](const Array& array, const Loaded& to) { read_each(array, to, guards); });
    };
    const Block unaligned = [&] {
        if (items_ < 8 || std::ranges::none_of(arrays, can_realign)) checked();
        else when(~(first_ < items_) & (first_ + 2 * items_ <= end_), inner, checked);
    };
    if (held_ || is_spaced()) checked();
    else if (items_ == 1 || arrays.empty()) aligned();
    else if (is_2d()) when(is_whole(), aligned, checked);
    else when(is_whole() & is_set(offsetof(Extent, is_aligned)), aligned, unaligned);
    return loaded;
}

Loaded ThreadTile::read_run(const Array& array, int reach) const {
    const bool is_in_packets = (!is_2d() || is_span_of_row()) && size_of(array.type) <= 4;
    const int per_packet = is_in_packets ? packet_bytes / size_of(array.type) : 1;
    ThreadTile run = *this;
    run.items_ = static_cast<int>(blocks_for(items_ + reach, per_packet)) * per_packet;
    const int per_word = is_in_packets ? 4 / size_of(array.type) : 1;
    const Loaded to{array.type, per_word,
                    variables(compute_type_of(array.type), run.items_ / per_word)};
    const Value first = is_span_of_row() ? col_.as(Type::i64) : first_;
    const Value end = (is_span_of_row() ? row_length_ : end_) + reach;
    const Block checked = [&] {
        const Values from = run.addresses(array);
        const Values items = per_word == 1 ? to.words : variables(Type::i32, run.items_);
        for (std::size_t item = 0; item < items.size(); ++item) {
            assign(items[item], 0);
            load({&items[item], 1}, array.type, {from[item]},
                 (first + item).as(bits_of(first.type)) < end);
        }
        if (per_word > 1) assign(to.words, packed(items, array.type, per_word));
    };
    const int margin = is_in_packets ? per_packet : 0;
    when(
        ~(first < margin) & (first + (run.items_ + margin) <= end),
        [&] { is_in_packets ? run.read_realigned(array, to) : run.read_each(array, to, {}); },
        checked);
    return to;
}

void ThreadTile::write(const Array& array, const Values& values) const {
    const auto write_each = [&](const Elements& guards) {
        const Values to = addresses(array);
        for (std::size_t item = 0; item < to.size(); ++item)
            store({to[item]}, array.type, {&values[item], 1}, guards.has(item));
    };
    const Block checked = [&] { write_each(elements()); };
    if (held_ && array.way == Way::fixed)
        return store({addresses(array)[0]}, array.type, {values.data(), 1}, has_row_ & (col_ == 0));
    if (held_) return when(has_row_, checked);
    if (is_spaced()) return checked();
    if (items_ == 1) return write_each({});
    if (array.way != Way::contiguous && !is_span_of_row())
        return when(is_whole(), [&] { write_each({}); }, checked);

    const Packing packing(array.type, items_);
    Address to{start_of(array)};
    const Block aligned = [&] {
        const Values words = packed(values, array.type, packing.per_word);
        for (std::size_t word = 0; word < words.size(); word += packing.per_packet) {
            store(to, packing.word, {&words[word], packing.per_packet});
            to.offset += packing.bytes;
        }
    };
    when(is_whole() & ((convert(Type::u32, to.base) & (packing.bytes - 1)) == 0), aligned, checked);
}

} // namespace gpuvec::cuda::ptx
