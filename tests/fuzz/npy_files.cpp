// Any file is refused with a message, or gives an array that can be saved and loaded again, whole
// and by rows.
#include "fuzz/harness.hpp"

#include <gpu/c/gpuvec.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <unistd.h>
#include <utility>

namespace {

/// A good header with a few changes, so that most inputs get far into the parser.
std::string file_from(fuzz::Input& input) {
    std::string dictionary = std::string("{'descr': '") + input.among({"<", ">", "|"}) +
                             input.among({"f4", "b1", "c16", "i2", "V2", "O"}) +
                             "', 'fortran_order': " + input.among({"False", "True"}) +
                             ", 'shape': (";
    for (std::size_t axes = input.below(4); axes > 0; --axes)
        dictionary += std::to_string(input.one_in(5) ? input.edge() : input.below(5)) + ", ";
    dictionary += "), }\n";
    const auto version = input.among<char>({1, 2, 3});
    std::string file =
        std::string("\x93NUMPY") + version + '\0' + static_cast<char>(dictionary.size());
    file.append(version == 1 ? 1 : 3, '\0') += dictionary;
    for (std::size_t changes = input.below(3); changes > 0 && !file.empty(); --changes) {
        const std::size_t place = input.below(file.size());
        const std::string letters = input.text(input.below(4));
        file.replace(place, input.one_in(4) ? input.below(9) : letters.size(), letters);
    }
    return file + input.text(300);
}

struct Rows {
    gpuvec_array* array;
    gpuvec_operand operand;
    std::uint64_t first;
};

/// The `rows` are all that the file has, so they fit only from its first.
void check_by_rows(const char* path, Rows rows) {
    gpuvec_layout layout{};
    layout.struct_size = sizeof layout;
    std::array<std::uint64_t, GPUVEC_MAX_AXES> own{}, shape{};
    fuzz::expect(gpuvec_describe_axes(&rows.operand, &layout, own.data(), nullptr) == GPUVEC_OK &&
                     gpuvec_npy_shape(path, layout.type, layout.rank, shape.data()) == GPUVEC_OK &&
                     std::equal(own.begin(), own.begin() + layout.rank, shape.begin()),
                 "a file has the shape of what it loads as", gpuvec_last_error());

    const gpuvec_status wanted = layout.rank == 0 ? GPUVEC_SIZE_MISMATCH
                                 : rows.first > 0 ? GPUVEC_OUT_OF_RANGE
                                                  : GPUVEC_OK;
    fuzz::expect(gpuvec_read_npy_rows(path, rows.first, rows.array) == wanted,
                 "rows are read only from within the file", gpuvec_last_error());
    const auto fill = [](const char* draft, void* user) {
        const Rows& given = *static_cast<const Rows*>(user);
        return gpuvec_write_npy_rows(draft, given.first, &given.operand);
    };
    fuzz::expect(gpuvec_save_npy_by_rows(path, layout.type, layout.rank, shape.data(), fill,
                                         &rows) == wanted,
                 "rows are written only within the file", gpuvec_last_error());
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string path =
        std::filesystem::temp_directory_path() / ("gpuvec-fuzz-" + std::to_string(getpid()));
    fuzz::Input input(data, size);
    const std::uint64_t first_row = input.one_in(4) ? input.edge() : 0;
    std::ofstream(path, std::ios::binary) << file_from(input);

    const auto load = [&path](gpuvec_array** array) {
        return gpuvec_load_npy(nullptr, path.c_str(), GPUVEC_ANY, GPUVEC_ANY, array);
    };
    gpuvec_array* first = nullptr;
    gpuvec_array* second = nullptr;
    if (const gpuvec_status status = load(&first); status == GPUVEC_OK) {
        gpuvec_operand loaded{GPUVEC_OPERAND_ARRAY, 0, {}};
        loaded.as.array = first;
        check_by_rows(path.c_str(), {first, loaded, first_row});
        fuzz::expect(load(&second) == GPUVEC_OK, "what is saved by rows can be loaded",
                     gpuvec_last_error());
        gpuvec_array_destroy(std::exchange(second, nullptr));
        fuzz::expect(gpuvec_save_npy(path.c_str(), &loaded) == GPUVEC_OK &&
                         load(&second) == GPUVEC_OK,
                     "what loads can be saved and loaded", gpuvec_last_error());
    } else {
        fuzz::expect(status == GPUVEC_FILE_ERROR || status == GPUVEC_INVALID_ARGUMENT ||
                         status == GPUVEC_LIMIT_EXCEEDED,
                     "a bad file is refused before anything is allocated", gpuvec_last_error());
    }
    gpuvec_array_destroy(first);
    gpuvec_array_destroy(second);
    std::filesystem::remove(path);
    return 0;
}
