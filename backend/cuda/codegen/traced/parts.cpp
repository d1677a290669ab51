#include "cuda/codegen/traced/parts.hpp"

#include "cuda/codegen/body.hpp"

namespace gpuvec::cuda::ptx {

TracedParts::TracedParts(const Signature& signature, const ArgumentOffsets& offsets)
    : signature_(signature), offsets_(offsets) {
    for (std::size_t part = 0, next = 0; part < TracedJob::part_count; bounds_[++part] = next)
        while (std::ssize(types_[part]) < shape().staged[part])
            if (const Clause& clause = signature.clauses[next++]; clause.kind == Kind::stage)
                types_[part].push_back(clause.type);
}

std::vector<Values> TracedParts::run(TracedJob::Part part, const ThreadTile& tile,
                                     const Values& parameters) const {
    std::vector<Values> items(static_cast<std::size_t>(tile.items()));
    for (const Values& field :
         run_clauses(signature_, offsets_, tile, {bounds_[part], bounds_[part + 1]}, parameters))
        for (std::size_t item = 0; item < items.size(); ++item) items[item].push_back(field[item]);
    return items;
}

std::vector<Values> TracedParts::read(TracedJob::Part part, const ThreadTile& tile) const {
    return run(part, tile, {});
}

Values TracedParts::call(Values first, const Values& second, const Value& wanted) const {
    first.insert(first.end(), second.begin(), second.end());
    const auto results = [&] { return run(TracedJob::function, ThreadTile::single(), first)[0]; };
    if (takes_anything() || wanted.name.empty()) return results();
    Values guarded = zeros(types_[TracedJob::function]);
    when(wanted, [&] { assign(guarded, results()); });
    return guarded;
}

Values TracedParts::finish(const Values& result) const {
    return run(TracedJob::finish, ThreadTile::single(), result)[0];
}

Value TracedParts::input(std::size_t field) const {
    std::size_t stage = 0;
    while (signature_.clauses[stage].kind != Kind::stage || field-- > 0) ++stage;
    return argument(Type::u64,
                    offsets_.of_clause[signature_.clauses[stage].operands[0]][own_index]);
}

Array TracedParts::output(std::size_t field) const {
    const std::size_t index = bounds_.back() + field;
    return {signature_.clauses[index].type, signature_.clauses[index].way,
            offsets_.of_clause[index][own_index]};
}

void TracedParts::write(const ThreadTile& tile, const std::vector<Values>& finished) const {
    for (std::size_t field = 0; field < finished[0].size(); ++field) {
        Values items;
        for (const Values& item : finished) items.push_back(item[field]);
        tile.write(output(field), items);
    }
}

bool TracedParts::takes_anything() const {
    return std::none_of(&signature_.clauses[bounds_[TracedJob::function]],
                        &signature_.clauses[bounds_[TracedJob::finish]], [](const Clause& clause) {
                            return clause.kind == Kind::gather || clause.kind == Kind::loop;
                        });
}

bool TracedParts::is_short() const {
    return bounds_[TracedJob::finish] - bounds_[TracedJob::function] <= 48;
}

Values zeros(const Types& types) {
    Values fields;
    for (const Type type : types) fields.push_back(variable(type, 0));
    return fields;
}

Values copy_of(const Values& fields) {
    Values copies;
    for (const Value& field : fields) copies.push_back(variable(field.type, field));
    return copies;
}

Values choose(const Value& condition, const Values& if_true, const Values& if_false) {
    Values chosen;
    for (std::size_t field = 0; field < if_true.size(); ++field)
        chosen.push_back(choose(condition, if_true[field], if_false[field]));
    return chosen;
}

Values to_words(const Values& fields) {
    Values words;
    for (const Value& field : fields) {
        const Values own = size_of(field.type) == 4 ? Values{field} : variables(Type::u32, 2);
        if (own.size() == 2)
            emit("mov.b64", {Type::u64, text("{", own[0], ",", own[1], "}")}, field);
        words.insert(words.end(), own.begin(), own.end());
    }
    return words;
}

Values from_words(const Values& words, const Types& types) {
    Values fields;
    for (auto word = words.begin(); const Type type : types) {
        fields.push_back(size_of(type) == 4
                             ? *word
                             : instruction(type, "mov.b64", text("{", word[0], ",", word[1], "}")));
        word += size_of(type) / 4;
    }
    return fields;
}

Values shuffled(const Values& fields, std::string_view mode, const Value& distance) {
    Values words = to_words(fields);
    for (Value& word : words)
        word = instruction(Type::u32, text("shfl.sync.", mode, ".b32"), word, distance,
                           mode == "up" ? 0 : 31, -1);
    Types types;
    for (const Value& field : fields) types.push_back(field.type);
    return from_words(words, types);
}

Values Planes::read(const Types& types, const Value& address, int entries_on) const {
    Values words;
    Address from{address, offset + 4 * entries_on, "shared"};
    for (const Type type : types)
        for (int word = 0; word < size_of(type) / 4; ++word, from.offset += 4 * entries)
            words.push_back(load(Type::u32, from));
    return from_words(words, types);
}

void Planes::write(const Values& fields, const Value& address, int entries_on) const {
    Address to{address, offset + 4 * entries_on, "shared"};
    for (const Value& word : to_words(fields)) {
        store(to, Type::u32, {&word, 1});
        to.offset += 4 * entries;
    }
}

Value items_within(const Value& room, int spacing, int items) {
    const Value used = convert(Type::i32, minimum(maximum(room, 0), spacing * items));
    return (Value(1) << ((used + (spacing - 1)) >> log2_of(spacing))) - 1;
}

Value first_of_line(const TracedParts& parts, const Value& line) {
    const Value length = parts.work(Type::i64, offsetof(LineWork, length));
    if (parts.shape().are_rows) return line * length;
    const Value inner = parts.work(Type::i64, offsetof(LineWork, inner));
    const Value first_of_plane = (line.as(Type::u64) / inner).as(Type::i64) * inner;
    return first_of_plane * length + (line - first_of_plane);
}

} // namespace gpuvec::cuda::ptx
