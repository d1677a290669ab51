// Files here are spelled out from NumPy's description of the format. tests/interop has NumPy's own.
#include "support/check.hpp"

#include <gpu/complex.hpp>
#include <gpu/npy.hpp>

#include <fstream>
#include <random>

using namespace test;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

class Folder {
public:
    Folder() { fs::create_directory(path_); }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    fs::path operator/(const fs::path& name) const { return path_ / name; }
    auto entries() const { return std::distance(fs::directory_iterator(path_), {}); }

    fs::path with(const std::string& bytes) const {
        std::ofstream(path_ / "given.npy", std::ios::binary) << bytes;
        return path_ / "given.npy";
    }

private:
    fs::path path_ =
        fs::temp_directory_path() / ("gpuvec-" + std::to_string(std::random_device()()));
};

std::string header(const std::string& dictionary, char version = 1) {
    return "\x93NUMPY"s + version + '\0' + static_cast<char>(dictionary.size()) +
           std::string(version == 1 ? 1 : 3, '\0') + dictionary;
}

std::string header(const std::string& descr, const std::string& order, const std::string& shape) {
    return header("{'descr': '" + descr + "', 'fortran_order': " + order + ", 'shape': " + shape +
                  ", }\n");
}

std::string content_of(const fs::path& path) {
    return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

} // namespace

TEST_CASE("a .npy file loads alike in any version, order and byte order") {
    const Folder folder;
    const std::string rows = "\1\0\2\0\3\0\4\0\5\0\6\1"s;
    for (const std::string& file : {
             header("<i2", "False", "(2, 3)") + rows,
             header(">i2", "False", "(2, 3)") + "\0\1\0\2\0\3\0\4\0\5\1\6"s,
             header("<i2", "True", "(2L, 3L)") + "\1\0\4\0\2\0\5\0\3\0\6\1"s,
             header(R"({"shape":(2,3,),"fortran_order":False,"descr":"=i2"}  )", 2) + rows,
             header("{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3)}\n", 3) + rows +
                 "more",
         }) {
        const gpu::matrix<i16> loaded = gpu::load_npy<i16, 2>(folder.with(file));
        CHECK(loaded.cols() == 3);
        CHECK_ELEMENTS(loaded, i16, 1, 2, 3, 4, 5, 262);
    }
    const auto cube = folder.with(header("|u1", "True", "(2, 3, 2)") + "abcdefghijkl");
    const std::vector<u8> letters = gpu::load_npy<u8, 3>(cube).to_host();
    CHECK(std::string(letters.begin(), letters.end()) == "agciekbhdjfl");
    const auto complex = folder.with(header(">c8", "False", "()") + "\x3F\x80\0\0\xC0\0\0\0"s);
    CHECK(gpu::load_npy<std::complex<float>, 0>(complex).get() == std::complex<float>(1, -2));
    const auto flags = folder.with(header("|b1", "False", "(3,)") + "\0\1\7"s);
    CHECK(gpu::sum(gpu::load_npy<bool>(flags)).get() == 2);
    CHECK(gpu::load_npy<float, 2>(folder.with(header("<f4", "True", "(0, 4)"))).cols() == 4);
}

TEST_CASE("a saved .npy file has its elements at a multiple of 64 bytes, row after row") {
    const Folder folder;
    const fs::path path = folder / u8"gr\u00F6\u00DFe.npy";
    const gpu::matrix<u8> m{{1, 2, 3}, {4, 5, 6}};
    gpu::save_npy(path, gpu::transpose(m));
    std::string dictionary = "{'descr': '|u1', 'fortran_order': False, 'shape': (3, 2), }";
    dictionary.resize(117, ' ');
    CHECK(content_of(path) == header(dictionary + '\n') + "\1\4\2\5\3\6");

    gpu::save_npy(path, gpu::expand_dims(m, 1));
    CHECK(content_of(path).find("'shape': (2, 1, 3), }") != std::string::npos);
    gpu::save_npy(path, gpu::sum(m));
    CHECK(gpu::load_npy<i64, 0>(path).get() == 21);
    gpu::save_npy(path, gpu::vector<double>());
    CHECK(gpu::load_npy<double>(path).empty());
    gpu::save_npy(path, gpu::cast<gpu::bfloat16>(m.row(1)));
    CHECK_ELEMENTS(gpu::cast<int>(gpu::load_npy<gpu::bfloat16>(path)), int, 4, 5, 6);
    CHECK(folder.entries() == 1);
}

TEST_CASE("a .npy file of several chunks keeps its order" * doctest::test_suite("large")) {
    const Folder folder;
    constexpr std::size_t size = 5'000'011;
    gpu::save_npy(folder / "long.npy", gpu::iota<i64>(size) * 3);
    const bool is_same = gpu::load_npy<i64>(folder / "long.npy").to_host() ==
                         table<i64>(size, [](std::size_t i) { return 3 * i; });
    CHECK(is_same);
}

TEST_CASE("a bad .npy file is refused by its cause, before anything is allocated") {
    const Folder folder;
    const Meter meter;
    const auto load = [&](const std::string& bytes) {
        return gpu::load_npy<float>(folder.with(bytes));
    };
    CHECK_ERROR(gpu::load_npy<float>(folder / "absent.npy"), file_error, "absent.npy: ");
    CHECK_ERROR(load(""), file_error, "it is empty");
    CHECK_ERROR(load("1,2,3\n4,5,6\n"), file_error, "it is not a .npy file");
    CHECK_ERROR(load(header("{}", 4)), file_error, "version 4");
    CHECK_ERROR(load("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s), limit_exceeded, "a header of 4294967295");
    CHECK_ERROR(load(header("{'descr': '<f4'}")), file_error, "expected the keys");
    CHECK_ERROR(load(header("<f4", "False", "(-1,)")), file_error, "expected a size");
    CHECK_ERROR(load(header("<f8", "False", "(0,)")), invalid_argument, "is double, not float");
    CHECK_ERROR(load(header("<f4", "False", "(0, 1)")), invalid_argument, "rank is 2, not 1");
    CHECK_ERROR(load(header("|O", "False", "(1,)")), invalid_argument, "Python objects");
    CHECK_ERROR(load(header("<f4", "False", "(1000000000000,)")), file_error,
                "claims 4000000000000");
    CHECK_ERROR(load(header("<f4", "False", "(4611686018427387904,)")), limit_exceeded, "2^56");
    const std::string whole = header("<f4", "False", "(1,)") + "1234";
    for (std::size_t size = 6; size < whole.size(); ++size)
        CHECK_ERROR(load(whole.substr(0, size)), file_error, "cut short");
    CHECK(meter.allocations() == 0);
}

TEST_CASE("a save that fails leaves the old file, and nothing beside it") {
    const Folder folder;
    const fs::path path = folder.with("old");
    const gpu::vector<int> v{1, 2};
    CHECK_ERROR(gpu::save_npy(path, gpu::gather(v, v)), out_of_range, "2");
    CHECK_ERROR(gpu::graph([&] { gpu::save_npy(path, v); }), invalid_argument, "gpu::save_npy");
    CHECK_ERROR(gpu::save_npy(folder / "absent" / "v.npy", v), file_error, "v.npy: ");
    CHECK_ERROR(gpu::save_npy(folder / ".", v), file_error, "not a regular file");
    CHECK(content_of(path) == "old");
    CHECK(folder.entries() == 1);
}

#ifndef _WIN32
TEST_CASE("a save keeps a file's permissions, and a link to it") {
    const Folder folder;
    const fs::path path = folder.with("old");
    const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(path, private_file);
    fs::create_symlink(path.filename(), folder / "link");
    gpu::save_npy(folder / "link", gpu::iota<int>(2));
    CHECK_ELEMENTS(gpu::load_npy<int>(path), int, 0, 1);
    CHECK(fs::status(path).permissions() == private_file);
    CHECK(fs::is_symlink(folder / "link"));

    fs::remove(path);
    fs::create_symlink("link", folder / "second link");
    gpu::save_npy(folder / "second link", gpu::iota<int>(1));
    CHECK_ELEMENTS(gpu::load_npy<int>(path), int, 0);
    fs::create_symlink("cycle", folder / "cycle");
    CHECK_ERROR(gpu::save_npy(folder / "cycle", gpu::iota<int>(1)), file_error, "cycle: ");
    fs::create_symlink("absent/../detour", folder / "detour");
    CHECK_ERROR(gpu::save_npy(folder / "detour", gpu::iota<int>(1)), file_error, "detour: ");
}
#endif
