#include "files/npy_header.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace gpuvec {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
/// All that version 1 can hold. Only an array of records needs more than a few hundred.
constexpr std::size_t max_npy_header_bytes = 65535;

/// Without its byte order. NumPy has no bfloat16, and ml_dtypes saves its own as two raw bytes.
std::string npy_code(Type type) {
    if (type == Type::boolean) return "b1";
    if (type == Type::bf16) return "V2";
    if (is_integer(type)) return text(is_signed(type) ? "i" : "u", size_of(type));
    return text(is_complex(type) ? "c" : "f", size_of(type));
}

/// Reads the Python dictionary that is the header's text.
class NpyDictionary {
public:
    NpyDictionary(std::string_view caller, std::string_view source)
        : caller_(caller), rest_(source) {}

    NpyHeader parse() {
        std::set<std::string_view> keys;
        expect('{');
        items_until('}', [&] {
            const std::string_view key = quoted();
            expect(':');
            if (!keys.insert(key).second) refuse("each key once");
            if (key == "descr") read_type();
            else if (key == "fortran_order") header_.is_fortran_order = truth();
            else if (key == "shape") read_shape();
            else refuse("no key but descr, fortran_order and shape");
        });
        if (keys.size() != 3) refuse("the keys descr, fortran_order and shape");
        if (skip_spaces(); !rest_.empty()) refuse("nothing after the dictionary");
        return header_;
    }

private:
    [[noreturn]] void refuse(std::string_view wanted) const {
        fail(GPUVEC_FILE_ERROR, caller_, ": its header is damaged: expected ", wanted);
    }

    void skip_spaces() {
        rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
    }

    bool accept(std::string_view token) {
        skip_spaces();
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    void expect(char token) {
        if (!accept({&token, 1})) refuse({&token, 1});
    }

    template <class Item> void items_until(char end, const Item& item) {
        while (!accept({&end, 1})) {
            item();
            if (!accept(",")) return expect(end);
        }
    }

    /// Only of printable ASCII, since a message may show it.
    std::string_view quoted() {
        const char quote = accept("\"") ? '"' : accept("'") ? '\'' : '\0';
        const std::string_view inside = rest_.substr(0, rest_.find(quote));
        if (quote == '\0' || inside.size() == rest_.size() ||
            std::ranges::any_of(inside, [](char letter) { return letter < ' ' || letter > '~'; }))
            refuse("a string");
        rest_.remove_prefix(inside.size() + 1);
        return inside;
    }

    bool truth() {
        if (accept("True")) return true;
        if (!accept("False")) refuse("True or False");
        return false;
    }

    void read_shape() {
        expect('(');
        items_until(')', [this] {
            const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(),
                                                      header_.extents.emplace_back());
            if (error != std::errc{}) refuse("a size");
            rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
            accept("L"); // from Python 2
        });
    }

    void read_type() {
        if (accept("["))
            fail(GPUVEC_INVALID_ARGUMENT, caller_, ": it holds records; save each field by itself");
        const std::string_view descr = quoted();
        const std::string_view code =
            descr.substr(std::min(descr.size(), descr.find_first_not_of("<>|=")));
        header_.is_big_endian = descr.starts_with('>');
        for (std::size_t index = 1; index < type_table.size(); ++index)
            if (header_.type = static_cast<Type>(index); code == npy_code(header_.type)) return;
        if (code.starts_with('O'))
            fail(GPUVEC_INVALID_ARGUMENT, caller_,
                 ": it holds Python objects; save an array of numbers");
        fail(GPUVEC_INVALID_ARGUMENT, caller_, ": its type, '", descr.substr(0, 32),
             "', is no element type; convert it with NumPy's astype");
    }

    std::string_view caller_;
    std::string_view rest_;
    NpyHeader header_;
};

/// Fewer at the end of the file.
std::string next_bytes(std::istream& file, std::size_t count) {
    std::string bytes(count, '\0');
    file.read(bytes.data(), static_cast<std::streamsize>(count));
    bytes.resize(static_cast<std::size_t>(file.gcount()));
    return bytes;
}

} // namespace

NpyHeader read_npy_header(std::string_view caller, std::istream& file) {
    const auto next = [&](std::size_t count) {
        std::string bytes = next_bytes(file, count);
        if (bytes.size() < count)
            fail(GPUVEC_FILE_ERROR, caller, ": it is cut short in its header");
        return bytes;
    };
    const std::string start = next_bytes(file, npy_magic.size());
    if (start.starts_with("PK"))
        fail(GPUVEC_FILE_ERROR, caller, ": it is a .npz archive; unzip it, and load one member");
    if (start != npy_magic)
        fail(GPUVEC_FILE_ERROR, caller,
             start.empty() ? ": it is empty" : ": it is not a .npy file");

    const int version = static_cast<unsigned char>(next(2)[0]);
    if (version < 1 || version > 3)
        fail(GPUVEC_FILE_ERROR, caller, ": its format is version ", version,
             ", and only 1 to 3 are known");
    std::size_t length = 0;
    for (int shift = 0; const char byte : next(version == 1 ? 2 : 4))
        length |= std::size_t{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
    if (length > max_npy_header_bytes)
        fail(GPUVEC_LIMIT_EXCEEDED, caller, ": a header of ", length,
             " bytes is past the limit of ", max_npy_header_bytes);
    return NpyDictionary(caller, next(length)).parse();
}

std::string npy_header(Type type, const Shape& shape) {
    std::string extents;
    for (int axis = -shape.rank; axis < 0; ++axis)
        extents += text(shape[axis], axis < -1 ? ", " : shape.rank == 1 ? "," : "");
    std::string dictionary = text("{'descr': '", size_of(type) == 1 ? "|" : "<", npy_code(type),
                                  "', 'fortran_order': False, 'shape': (", extents, "), }");
    // The elements begin at a multiple of 64 bytes, after the version, the length and a newline.
    dictionary.append(63 - (npy_magic.size() + 4 + dictionary.size()) % 64, ' ') += '\n';
    const std::string version_and_length{1, 0, static_cast<char>(dictionary.size() % 256),
                                         static_cast<char>(dictionary.size() / 256)};
    return text(npy_magic, version_and_length, dictionary);
}

} // namespace gpuvec
