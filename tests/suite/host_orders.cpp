// Host copies in either order, and between element types. tests/interop has Eigen and OpenCV.
#include "support/check.hpp"

using namespace test;

TEST_CASE("column_major reads and writes host memory column after column") {
    const std::vector<int> columns{1, 4, 2, 5, 3, 6};
    const std::vector<i16> padded{1, 4, -1, 2, 5, -1, 3, 6, -1};
    const gpu::pitch_bytes pitch(3 * sizeof(i16));
    gpu::matrix<int> m(columns, 2, 3, gpu::column_major);
    CHECK_ELEMENTS(m, int, 1, 2, 3, 4, 5, 6);
    CHECK(gpu::equal(m, gpu::matrix<int>(columns.data(), 2, 3, gpu::column_major)).get());
    CHECK(gpu::equal(m, gpu::matrix<int>(padded.data(), 2, 3, pitch, gpu::column_major)).get());

    std::vector<int> back(6);
    m.copy_to(back, gpu::column_major);
    CHECK(back == columns);
    (m * 2).copy_to(back.data(), 6, gpu::column_major);
    CHECK(back == std::vector{2, 8, 4, 10, 6, 12});
    std::vector<i16> padded_back(9, -1);
    gpu::cast<i16>(m).copy_to(padded_back.data(), pitch, gpu::column_major);
    CHECK(padded_back == padded);

    const auto before = m + 0;
    m.assign(back, gpu::column_major);
    m.block(0, 1, 2, 2).assign(padded.data(), pitch, gpu::column_major);
    CHECK_ELEMENTS(m, int, 2, 1, 2, 8, 4, 5);
    CHECK_ELEMENTS(before, int, 1, 2, 3, 4, 5, 6);
    CHECK_ERROR(m.assign(padded, gpu::column_major), size_mismatch, "9");
}

TEST_CASE("host copies convert to a type that can hold the elements") {
    const std::vector<u8> bytes{1, 2, 0, 3, 255, 0};
    const gpu::matrix<float> m(bytes.data(), 2, 2, gpu::pitch_bytes(3));
    CHECK_ELEMENTS(m, float, 1, 2, 3, 255);
    CHECK_ELEMENTS(gpu::matrix<i16>(bytes.data(), 1, 3), i16, 1, 2, 0);

    std::vector<double> wide(4);
    (m / 2).copy_to(wide);
    CHECK(wide == std::vector{0.5, 1.0, 1.5, 127.5});
    m.col(1).copy_to(wide.data() + 1, 2);
    CHECK(wide == std::vector{0.5, 2.0, 255.0, 127.5});
    m.block(0, 0, 2, 1).copy_to(wide.data(), gpu::pitch_bytes(3 * sizeof(double)));
    CHECK(wide == std::vector{1.0, 2.0, 255.0, 3.0});
    CHECK_ERROR(m.copy_to(wide.data(), 3), size_mismatch, "has 3 elements and the value 4");
}
