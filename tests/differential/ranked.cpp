#include "differential/ranked.hpp"

#include <complex>

namespace test::ranked {
namespace {

template <class Handle> Tracked track(Handle* handle, const Cells& cells, bool is_array) {
    Cells places{cells.shape, table<i64>(cells.values.size(), [](auto i) { return i; })};
    return {adopt(handle, {}), places, std::make_shared<std::vector<i64>>(cells.values), is_array};
}

std::string as_text(const Place& place) {
    return doctest::StringMaker<Place>::convert(place).c_str();
}

} // namespace

void require(gpuvec_status status) {
    if (status != GPUVEC_OK) throw std::runtime_error(gpuvec_last_error());
}

Tracked tracked(gpuvec_expr* expr, const Cells& cells) { return track(expr, cells, false); }
Tracked tracked(gpuvec_array* array, const Cells& cells) { return track(array, cells, true); }

Cells Tracked::cells() const {
    Cells found = places;
    for (i64& value : found.values) value = store->at(static_cast<std::size_t>(value));
    return found;
}

Program::Program(u64 seed)
    : dice(seed), type(dice.any_of({GPUVEC_U8, GPUVEC_I16, GPUVEC_I32, GPUVEC_I64, GPUVEC_F32,
                                    GPUVEC_F32, GPUVEC_F64, GPUVEC_C64, GPUVEC_C128, GPUVEC_F16})),
      room(dice.one_in(gpu::default_device().is_gpu() ? 16 : 100)
               ? 2 * static_cast<i64>(large_size())
               : dice.between(1, 1500)) {}

Place Program::any_shape() {
    Place shape(1 + dice.below(dice.one_in(4) ? 8 : 4), 1);
    for (i64& extent : shape) {
        const i64 most = room / size_of_shape(shape);
        extent = dice.one_in(6) ? 1 : dice.between(1, std::min<i64>(most, dice.one_in(3) ? 70 : 5));
    }
    i64& longest = shape[dice.below(shape.size())];
    if (room > 1500) longest *= room / size_of_shape(shape);
    if (dice.one_in(30)) longest = 0;
    return shape;
}

gpuvec_operand Program::number(i64 value) const {
    const auto real = static_cast<double>(value);
    return {
        GPUVEC_OPERAND_VALUE, is_complex(type) ? GPUVEC_C128 : GPUVEC_F64, {.z = {real, -real}}};
}

Tracked Program::array(const Cells& cells, int of_type) {
    const bool has_parts = of_type == 0 && is_complex(type);
    std::vector<double> host;
    for (const i64 value : cells.values) {
        host.push_back(static_cast<double>(value));
        if (has_parts) host.push_back(-host.back());
    }
    const std::vector<u64> extents(cells.shape.begin(), cells.shape.end());
    const Tracked wide =
        given_by<gpuvec_array>(cells, gpuvec_array_create, nullptr,
                               has_parts ? GPUVEC_C128 : GPUVEC_F64, cells.rank(), extents.data());
    require(gpuvec_write(array_of(wide.term), host.data(), cells.values.size(), 0));
    return given_by<gpuvec_array>(cells, gpuvec_array_from, nullptr, of_type == 0 ? type : of_type,
                                  wide);
}

Tracked Program::fitting(const Place& shape) {
    std::vector<std::int32_t> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    if (dice.one_in(3)) std::swap(order[dice.below(order.size())], order[dice.below(order.size())]);
    Place larger(shape.size());
    std::vector<gpuvec_subscript> inner;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const i64 margin = dice.one_in(2) ? 0 : 1;
        larger[order[axis]] = shape[axis] + margin;
        inner.push_back({GPUVEC_RANGE, margin, GPUVEC_OPEN, 1});
    }
    const auto rank = static_cast<std::int32_t>(shape.size());
    Tracked value = array(Cells::of(larger, [this](const Place&) { return dice.between(0, 9); }));
    const Cells places = Cells::of(shape, [&](const Place& place) {
        Place from(place.size());
        for (std::size_t axis = 0; axis < place.size(); ++axis)
            from[order[axis]] = place[axis] + inner[axis].first;
        return value.places.at(from);
    });
    const Tracked turned = given_by<gpuvec_array>({}, gpuvec_array_arrange, array_of(value.term),
                                                  GPUVEC_PERMUTE, order.data(), rank);
    value.term =
        given_by<gpuvec_array>({}, gpuvec_array_part, array_of(turned.term), inner.data(), rank)
            .term;
    value.places = places;
    return value;
}

void verify(const Tracked& value) {
    const Cells expected = value.cells();
    gpuvec_layout layout{};
    layout.struct_size = sizeof layout;
    std::array<u64, GPUVEC_MAX_AXES> extents{};
    require(gpuvec_describe_axes(value, &layout, extents.data(), nullptr));
    if (const Place shape(extents.begin(), extents.begin() + layout.rank); shape != expected.shape)
        throw std::runtime_error("the shape is " + as_text(shape) + ", not " +
                                 as_text(expected.shape));
    std::vector<std::complex<double>> found(expected.values.size());
    const Tracked wide = given_by({}, gpuvec_convert, GPUVEC_CAST, GPUVEC_C128, value);
    require(gpuvec_read(wide, 0, found.size(), found.data()));
    for (std::size_t i = 0; i < found.size(); ++i) {
        const auto real = static_cast<double>(expected.values[i]);
        if (found[i] != std::complex(real, is_complex(layout.type) ? -real : 0))
            throw std::runtime_error("element " + std::to_string(i) + " of " +
                                     as_text(expected.shape) + " is " + printed(found[i]) +
                                     ", not " + printed(real));
    }
}

std::string run_program(u64 seed) {
    std::string names;
    try {
        Program program(seed);
        program.pool = {program.fitting(program.any_shape()), program.fitting(program.any_shape())};
        for (i64 left = program.dice.between(2, program.room > 1500 ? 5 : 14); left > 0; --left) {
            const Statement statement = program.dice.pick(
                program.dice.one_in(2) ? moving_statements() : computing_statements());
            (names += ' ') += statement.name;
            statement.run(program);
            if (program.dice.one_in(3)) verify(program.pool.back());
            // Later statements take values that have an axis, and that they can afford.
            if (const Tracked last = program.pool.back();
                last.rank() == 0 || size_of_shape(last.shape()) > 4 * program.room) {
                verify(last);
                program.pool.pop_back();
            }
        }
        for (const Tracked& value : program.pool) verify(value);
        return {};
    } catch (const std::exception& error) {
        return "seed " + std::to_string(seed) + ", after" + names + ": " + error.what();
    }
}

} // namespace test::ranked
