#include "files/npy.hpp"

#include "command/graph.hpp"
#include "exec/evaluate.hpp"
#include "exec/transfer.hpp"
#include "files/npy_header.hpp"
#include "files/replacement.hpp"
#include "memory/axes.hpp"

#include <cerrno>

namespace gpuvec {
namespace {

std::filesystem::path native_path(std::string_view utf8) {
    return std::u8string(utf8.begin(), utf8.end());
}

/// Calls `move` with the index of each chunk's first element, their count, and room for them.
template <class Move> void in_file_chunks(std::int64_t size, Type type, const Move& move) {
    std::vector<char> bytes;
    const auto with_room = [&](std::int64_t first, std::int64_t count) {
        bytes.resize(static_cast<std::size_t>(count * size_of(type)));
        move(first, count, bytes);
    };
    in_chunks(size, type, with_room, 16 << 20);
}

template <int width> void reverse_each(std::vector<char>& bytes) {
    for (auto number = bytes.begin(); number != bytes.end(); number += width)
        std::reverse(number, number + width);
}

void swap_byte_order(std::vector<char>& bytes, Type type) {
    with_bits_of(part_of(type), [&bytes](auto bits) { reverse_each<sizeof bits>(bytes); });
}

Shape shape_in(std::string_view caller, const NpyHeader& header, std::optional<int> rank) {
    const std::size_t axes = header.extents.size();
    if (rank && std::cmp_not_equal(*rank, axes))
        fail(GPUVEC_INVALID_ARGUMENT, caller, ": its rank is ", axes, ", not ", *rank,
             "; give the rank after the type, as in load_npy<T, ", axes, ">");
    return axes == 0 ? Shape{} : Shape::checked(caller, header.extents);
}

} // namespace

View load_npy(std::string_view path, std::optional<Type> type, std::optional<int> rank,
              Device& device) {
    require_not_recording("gpu::load_npy");
    const std::string caller = text("gpu::load_npy: ", path);
    std::error_code error;
    // First, since opening a pipe may wait for ever.
    const std::uintmax_t file_bytes = file_size(native_path(path), error);
    if (error) fail(GPUVEC_FILE_ERROR, caller, ": ", error.message());
    std::ifstream file(native_path(path), std::ios::binary);
    if (!file) fail(GPUVEC_FILE_ERROR, caller, ": ", std::generic_category().message(errno));

    const NpyHeader header = read_npy_header(caller, file);
    if (type && *type != header.type)
        fail(GPUVEC_INVALID_ARGUMENT, caller, ": its type is ", name_of(header.type), ", not ",
             name_of(*type), "; load it as that, then convert it");
    const Shape shape = shape_in(caller, header, rank);
    const std::int64_t needed = shape.size * size_of(header.type);
    const std::int64_t held = static_cast<std::int64_t>(file_bytes) - file.tellg();
    if (held < needed)
        fail(GPUVEC_FILE_ERROR, caller, ": it is cut short: its header claims ", needed,
             " bytes of elements, and it has ", held);

    const bool is_transposed = header.is_fortran_order && shape.rank > 1;
    View stored =
        View::allocate(device, header.type, is_transposed ? reversed_axes(shape).shape : shape);
    in_file_chunks(shape.size, header.type, [&](auto first, auto count, std::vector<char>& bytes) {
        if (!file.read(bytes.data(), std::ssize(bytes)))
            fail(GPUVEC_FILE_ERROR, caller, ": reading failed before the last element");
        if (header.is_big_endian) swap_byte_order(bytes, header.type);
        upload(stored.part(first, count), bytes.data());
    });
    if (!is_transposed) return stored;
    return evaluate(*make_leaf(mapped(stored, reversed_axes(stored.shape))), header.type, device);
}

void save_npy(std::string_view path, const Node& value, Device& device) {
    require_not_recording("gpu::save_npy");
    Replacement file(text("gpu::save_npy: ", path), native_path(path));
    file.write(npy_header(value.type, value.shape));
    in_file_chunks(value.shape.size, value.type,
                   [&](auto first, auto count, std::vector<char>& bytes) {
                       download(bytes.data(), value, first, count, device);
                       file.write({bytes.data(), bytes.size()});
                   });
    file.commit();
}

} // namespace gpuvec
