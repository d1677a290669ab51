// Eigen's and OpenCV's matrices go in and out in one line. Their own indexing is the reference.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <Eigen/Core>
#include <doctest/doctest.h>
#include <gpu/gpu.hpp>
#include <opencv2/core.hpp>

namespace {

template <class T, class Table> void check_equal(const gpu::matrix<T>& ours, const Table& theirs) {
    REQUIRE(std::cmp_equal(ours.rows(), theirs.rows()));
    REQUIRE(std::cmp_equal(ours.cols(), theirs.cols()));
    for (Eigen::Index row = 0; row < theirs.rows(); ++row)
        for (Eigen::Index col = 0; col < theirs.cols(); ++col)
            CHECK(ours(row, col) == theirs(row, col));
}

/// `part` is some of `whole`, and only that changes.
template <class Whole, class Part> void check_both_ways(Whole& whole, Part part) {
    for (int index = 0; index < whole.size(); ++index) whole.data()[index] = 1.0F + float(index);
    const float total = whole.sum();
    const gpu::matrix<float> same = part;
    const gpu::matrix<double> wider = part;
    check_equal(same, part);
    check_equal(wider, part);

    (wider * 2).copy_to(part);
    check_equal(gpu::matrix<float>(same * 2), part);
    CHECK(whole.sum() == total + gpu::sum(same).get());

    gpu::matrix<float> assigned;
    assigned = part;
    check_equal(assigned, part);
    same.copy_to(part);
    assigned.block(0, 0, part.rows(), part.cols()) = part;
    check_equal(assigned, part);
    assigned = 0;
    assigned.assign(part);
    check_equal(assigned, part);
    CHECK(whole.sum() == total);
}

using ByRows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

} // namespace

TEST_CASE_TEMPLATE("Eigen's matrices and their parts", Whole, Eigen::MatrixXf, ByRows) {
    using Gaps = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    Whole e(5, 7);
    check_both_ways(e, Eigen::Ref<Whole>(e));
    check_both_ways(e, e.block(1, 2, 3, 4));
    check_both_ways(e, e.block(1, 2, 1, 4));
    check_both_ways(e, e.block(1, 2, 3, 1));
    check_both_ways(e, e.block(1, 2, 0, 4));
    check_both_ways(e, e.transpose());
    check_both_ways(e, e.row(2));
    check_both_ways(e, e.col(3));
    check_both_ways(e, e.diagonal());
    check_both_ways(e, Eigen::Map<Whole, 0, Gaps>(e.data(), 3, 3, Gaps(10, 2)));
    Whole flat(1, 4);
    check_both_ways(flat, Eigen::Ref<Whole>(flat));

    const gpu::vector<float> row = e.row(2);
    CHECK(row[3] == e(2, 3));
    row.slice(0, 5).copy_to(e.col(0));
    CHECK(e(4, 0) == row[4]);
    const gpu::matrix whole = e;
    CHECK_THROWS_WITH(gpu::transpose(whole).copy_to(e),
                      "copy_to: shapes differ: the host's is 5 x 7 and the device's 7 x 5");
}

TEST_CASE("a region of a cv::Mat, with its channels side by side") {
    cv::Mat picture(6, 8, CV_8UC3);
    cv::randu(picture, 0, 100);
    const cv::Mat before = picture.clone();
    cv::Mat part = picture(cv::Rect(2, 1, 4, 3));

    const gpu::matrix<float> levels(part.ptr<uchar>(), part.rows, part.cols * part.channels(),
                                    gpu::pitch_bytes(part.step[0]));
    CHECK(levels(2, 3 * 1 + 2) == part.at<cv::Vec3b>(2, 1)[2]);
    gpu::saturate<uchar>(levels * 2).copy_to(part.ptr<uchar>(), gpu::pitch_bytes(part.step[0]));

    cv::Mat expected = before.clone();
    expected(cv::Rect(2, 1, 4, 3)) *= 2;
    CHECK(cv::norm(picture, expected) == 0);
}
