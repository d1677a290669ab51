// Solves a tridiagonal system for each row, by Thomas's algorithm: one recurrence down the unknowns
// and one back.
#include <gpu/gpu.hpp>

#include <iostream>

namespace {

using Matrix = gpu::matrix<float>;

/// below[i] * x[i - 1] + diagonal[i] * x[i] + above[i] * x[i + 1] = right[i], along each row.
Matrix solve(const Matrix& below, const Matrix& diagonal, const Matrix& above,
             const Matrix& right) {
    const auto eliminate = [](const auto& last, const auto& row) {
        const auto& [last_above, last_right] = last;
        const auto& [a, b, c, d] = row;
        const auto pivot = b - a * last_above;
        return std::tuple{c / pivot, (d - a * last_right) / pivot};
    };
    const auto substitute = [](const auto& next, const auto& row) {
        return std::get<1>(row) - std::get<0>(row) * next;
    };
    const auto reduced =
        gpu::recur(std::tie(below, diagonal, above, right), std::tuple{0.0F, 0.0F}, eliminate);
    return gpu::recur(reduced, 0.0F, substitute, gpu::backward);
}

} // namespace

int main() try {
    constexpr std::size_t systems = 4096, unknowns = 512;
    gpu::rng random(3);
    const auto draw = [&random] { return random.uniform<float>(systems, unknowns); };
    const Matrix below = -draw(), diagonal = 2 + draw(), above = -draw(), expected = draw();
    const Matrix right = below * gpu::shift(expected, 0, 1) + diagonal * expected +
                         above * gpu::shift(expected, 0, -1);

    const float error = gpu::max(gpu::abs(solve(below, diagonal, above, right) - expected)).get();
    std::cout << systems << " systems of " << unknowns << " unknowns on " << gpu::default_device()
              << ", off by at most " << error << '\n';
    return error < 1e-5F ? 0 : 1;
} catch (const gpu::error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
