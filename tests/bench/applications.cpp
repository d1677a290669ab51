// Twelve programs as a user writes them. applications.py has their peers, and compares the
// checksums. The formulas of the first eight are those of NPBench.
#include "checksums.hpp"

#include <gpu/image.hpp>
#include <gpu/linalg.hpp>

namespace bench {
namespace {

using gpu::along;
using gpu::newaxis;
using gpu::per_row;
using gpu::range;
using gpu::shape;
using gpu::whole;

const range inside(1, -1), after(2, {}), before({}, -2);

void heat_3d() {
    const int n = size_for(256, 48);
    gpu::array<double, 3> a = noise<double>(shape{n, n, n}, 1), b = a;
    const auto sweep = [](auto& to, const auto& u) {
        const auto centre = u(inside, inside, inside);
        to(inside, inside, inside) =
            centre + 0.125 * (u(after, inside, inside) + u(before, inside, inside) +
                              u(inside, after, inside) + u(inside, before, inside) +
                              u(inside, inside, after) + u(inside, inside, before) - 6 * centre);
    };
    measure("heat_3d", a, [&] {
        for (int round = 0; round < 10; ++round) {
            sweep(b, a);
            sweep(a, b);
        }
    });
}

void hdiff() {
    const int n = size_for(768, 64), depth = size_for(160, 16);
    const auto u = noise<double>(shape{n + 4, n + 4, depth}, 1);
    const auto coefficient = noise<double>(shape{n, n, depth}, 2);
    gpu::array<double, 3> out;
    measure("hdiff", out, [&] {
        const auto laplacian = 4 * u(inside, inside) - (u(after, inside) + u(before, inside) +
                                                        u(inside, after) + u(inside, before));
        const auto limited = [](const auto& flux, const auto& slope) {
            return gpu::where(flux * slope > 0, 0.0, flux);
        };
        const range core(2, -2);
        const auto down = limited(gpu::diff(laplacian(whole, inside), along(0)),
                                  gpu::diff(u(inside, core), along(0)));
        const auto across = limited(gpu::diff(laplacian(inside, whole), along(1)),
                                    gpu::diff(u(core, inside), along(1)));
        out =
            u(core, core) - coefficient * (gpu::diff(down, along(0)) + gpu::diff(across, along(1)));
    });
}

void cavity_flow() {
    const int n = size_for(201, 41);
    const double h = 2.0 / (n - 1), dt = 1e-4, viscosity = 0.1;
    gpu::matrix<double> u(n, n), v(n, n), p(n, n), source(n - 2, n - 2);
    const auto core = [](const auto& f) { return f(inside, inside); };
    const auto dx = [h](const auto& f) { return (f(inside, after) - f(inside, before)) / (2 * h); };
    const auto dy = [h](const auto& f) { return (f(after, inside) - f(before, inside)) / (2 * h); };
    const auto around = [](const auto& f) {
        return f(inside, after) + f(inside, before) + f(after, inside) + f(before, inside);
    };
    const auto advanced = [&](const auto& f, const auto& gradient) {
        const auto carried =
            core(u) * (core(f) - f(inside, before)) + core(v) * (core(f) - f(before, inside));
        return core(f) +
               dt * (viscosity * (around(f) - 4 * core(f)) / (h * h) - carried / h - gradient);
    };
    gpu::graph steps([&] {
        for (int step = 0; step < 10; ++step) {
            source = (dx(u) + dy(v)) / dt - dx(u) * dx(u) - 2 * dy(u) * dx(v) - dy(v) * dy(v);
            for (int round = 0; round < 50; ++round) {
                p(inside, inside) = (around(p) - h * h * source) / 4;
                p(whole, -1).assign(p(whole, -2));
                p(0, whole).assign(p(1, whole));
                p(whole, 0).assign(p(whole, 1));
                p(-1, whole) = 0;
            }
            gpu::tie(u(inside, inside), v(inside, inside)) =
                std::tuple{advanced(u, dx(p)), advanced(v, dy(p))};
            u(-1, whole) = 1;
        }
    });
    measure("cavity_flow", p, [&] { steps.replay(); });
}

void azimint_hist() {
    const int n = size_for(1 << 26, 1 << 20);
    const auto radius = noise<double>(shape{n}, 1), data = noise<double>(shape{n}, 2);
    gpu::vector<double> means;
    measure("azimint_hist", means, [&] {
        means = gpu::histogram(radius, data, 1000, 0, 1) / gpu::histogram(radius, 1000, 0, 1);
    });
}

void softmax() {
    const auto x = noise<float>(shape{size_for(1 << 19, 1 << 13), 512}, 1);
    gpu::matrix<float> shares;
    measure("softmax", shares, [&] {
        const auto powers = gpu::exp(x - gpu::max(x, per_row));
        shares = powers / gpu::sum(powers, per_row);
    });
}

void nbody() {
    const int n = size_for(8192, 512);
    const double dt = 0.01;
    const gpu::vector<double> mass = noise<double>(shape{n}, 1) / n;
    gpu::vector<double> x = noise<double>(shape{n}, 2), y = noise<double>(shape{n}, 3),
                        z = noise<double>(shape{n}, 4), vx(n), vy(n), vz(n), energies(3);
    const auto apart = [](const auto& along_one) {
        return along_one(newaxis, whole) - along_one(whole, newaxis);
    };
    measure("nbody", energies, [&] {
        for (int step = 0; step < 3; ++step) {
            const auto dx = apart(x), dy = apart(y), dz = apart(z);
            const auto inverse = gpu::rsqrt(dx * dx + dy * dy + dz * dz + 0.01);
            const auto near = mass(newaxis, whole) * inverse, pull = near * inverse * inverse;
            const auto [ax, ay, az, potential] =
                gpu::sum(std::tuple{dx * pull, dy * pull, dz * pull, near}, per_row);
            energies.slice(step, 1) =
                gpu::sum(mass * (vx * vx + vy * vy + vz * vz - potential)) / 2;
            gpu::tie(vx, vy, vz) = std::tuple{vx + dt * ax, vy + dt * ay, vz + dt * az};
            gpu::tie(x, y, z) = std::tuple{x + dt * vx, y + dt * vy, z + dt * vz};
        }
    });
}

void spmv() {
    const int n = size_for(1 << 23, 1 << 16);
    const gpu::vector<int> lengths = 1 + gpu::cast<int>(32 * noise<double>(shape{n}, 1));
    const gpu::vector<int> offsets = gpu::concat(0, gpu::inclusive_scan<int>(lengths));
    const int entries = offsets.back();
    // Each row's entries are neighbours, from the diagonal on.
    const gpu::vector<int> columns =
        gpu::repeat(gpu::iota<int>(n) - offsets.slice(0, n), lengths) + gpu::iota<int>(entries);
    const auto values = noise<double>(shape{entries}, 2), x = noise<double>(shape{n + 32}, 3);
    gpu::vector<double> product;
    measure("spmv", product,
            [&] { product = gpu::segment_sum(values * gpu::gather(x, columns), offsets); });
}

void conv2d_bias() {
    const int batch = size_for(32, 2), side = size_for(128, 32), channels = 64, kept = side - 2;
    const auto x = noise<float>(shape{batch, side, side, channels}, 1);
    const auto weights = noise<float>(shape{3, 3, channels, channels}, 2);
    const auto bias = noise<float>(shape{channels}, 3);
    gpu::matrix<float> out;
    measure("conv2d_bias", out, [&] {
        // The three pixels of a window's row are neighbours in memory.
        const auto runs = gpu::windows(gpu::reshape(x, shape{batch, side, side * channels}),
                                       3 * channels, channels);
        const auto patches = gpu::moveaxis(gpu::windows(runs, 3, along(1)), -1, -2);
        out = gpu::matmul(gpu::reshape(patches, batch * kept * kept, 9 * channels),
                          gpu::reshape(weights, 9 * channels, channels)) +
              bias(newaxis, whole);
    });
}

void image_pipeline() {
    const int rows = size_for(4320, 135), cols = size_for(7680, 240);
    const gpu::array<std::uint8_t, 3> image =
        gpu::cast<std::uint8_t>(256 * noise<float>(shape{rows, cols, 3}, 1));
    const gpu::affine turn{{0.875, 0.0625, 0}, {-0.0625, 0.875, 0}};
    const auto clamp = gpu::boundary::clamp;
    gpu::matrix<bool> mask;
    measure("image", mask, [&] {
        const gpu::array<float, 3> blurred = gpu::gaussian_filter(image, 2, along(0, 1), clamp);
        const gpu::matrix<float> grey = 0.299F * blurred(whole, whole, 0) +
                                        0.587F * blurred(whole, whole, 1) +
                                        0.114F * blurred(whole, whole, 2);
        const auto edges = gpu::hypot(gpu::sobel(grey, 0, clamp), gpu::sobel(grey, 1, clamp));
        const auto warped =
            gpu::saturate<std::uint8_t>(gpu::floor(4 * gpu::warp_affine(edges, turn, clamp)));
        const auto smooth = gpu::median_filter(warped, 5, clamp);

        const gpu::vector<double> shares =
            gpu::bincount(smooth, 256) / static_cast<double>(smooth.size());
        const auto below = gpu::inclusive_scan(shares),
                   moment = gpu::inclusive_scan(shares * gpu::iota<int>(256));
        const auto gap = gpu::sum(shares * gpu::iota<int>(256)) * below - moment;
        mask = smooth > gpu::argmax(gap * gap / (below * (1 - below) + 1e-9));
    });
}

/// Squared, less each point's own squared length, which changes no order.
auto distances(const gpu::matrix<float>& points, const gpu::matrix<float>& others) {
    return gpu::as_row(gpu::sum(others * others, per_row)) -
           2 * gpu::matmul(points, gpu::transpose(others));
}

void nearest() {
    const auto points = noise<float>(shape{size_for(100'000, 5000), 32}, 1);
    const auto queries = noise<float>(shape{size_for(2048, 64), 32}, 2);
    gpu::matrix<float> found;
    measure("nearest", found, [&] {
        found = gpu::top_k(distances(queries, points), 16, per_row, gpu::ascending).values;
    });
}

void kmeans() {
    const int count = 64;
    const auto points = noise<float>(shape{size_for(1'000'000, 20'000), 32}, 1);
    gpu::matrix<float> centres;
    measure("kmeans", centres, [&] {
        centres = points(range(0, count));
        for (int round = 0; round < 10; ++round) {
            const gpu::vector<std::int64_t> labels =
                gpu::argmin(distances(points, centres), per_row);
            centres = 0;
            gpu::scatter_add(centres, labels, points, 0);
            centres /= gpu::as_column(gpu::cast<float>(gpu::bincount(labels, count)));
        }
    });
}

/// Of a * exp(-b * t) to eight samples at each pixel.
void gauss_newton() {
    const int pixels = size_for(1 << 21, 1 << 14), times = 8;
    const auto rate = 0.5F + noise<float>(shape{1, pixels}, 1);
    const gpu::matrix<float> samples =
        2 * gpu::exp(-rate * gpu::index<float>(shape{times, 1}, 0) / 4) +
        noise<float>(shape{times, pixels}, 2) / 50;
    gpu::vector<float> rates;
    measure("gauss_newton", rates, [&] {
        rates =
            std::get<1>(gpu::loop(5, std::tuple{1.5F, 1.0F}, [&](auto /*round*/, auto a, auto b) {
                const auto [aa, ab, bb, ra, rb] =
                    gpu::loop(times, std::tuple{0.F, 0.F, 0.F, 0.F, 0.F},
                              [&](auto k, auto xx, auto xy, auto yy, auto rx, auto ry) {
                                  const auto t = gpu::cast<float>(k) / 4;
                                  const auto x = gpu::exp(-b * t);
                                  const auto y = -a * t * x;
                                  const auto r = samples.row(k) - a * x;
                                  return std::tuple{xx + x * x, xy + x * y, yy + y * y, rx + r * x,
                                                    ry + r * y};
                              });
                const auto determinant = aa * bb - ab * ab;
                return std::tuple{a + (bb * ra - ab * rb) / determinant,
                                  b + (aa * rb - ab * ra) / determinant};
            }));
    });
}

} // namespace

void run_applications() {
    heading("Applications, whose peers are in applications.py");
    for (const auto program : {heat_3d, hdiff, cavity_flow, azimint_hist, softmax, nbody, spmv,
                               conv2d_bias, image_pipeline, nearest, kmeans, gauss_newton})
        attempt("an application", program);
}

} // namespace bench
