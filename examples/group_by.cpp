// Drops the bad rows of a table of trades, groups the rest by symbol, and lists the symbols with
// the most turnover.
#include <gpu/gpu.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <limits>

namespace {

struct Trades {
    gpu::vector<int> symbol;
    gpu::vector<double> price;
    gpu::vector<int> volume;
};

/// About one price in a hundred is missing, and one volume in a hundred is zero.
Trades random_trades(std::size_t n) {
    constexpr double missing = std::numeric_limits<double>::quiet_NaN();
    gpu::rng random(7);
    const auto symbol = random.integers<int>(n, 0, 500);
    const auto price = (20 + symbol % 97) * gpu::exp(0.02 * random.normal(n));
    return {symbol, gpu::where(random.uniform(n) < 0.01, missing, price),
            random.integers<int>(n, 0, 100)};
}

} // namespace

int main() try {
    const gpu::device device = gpu::default_device();
    const Trades trades = random_trades(std::size_t{1} << (device.is_gpu() ? 26 : 20));

    const auto [symbol, price, volume] = gpu::select(trades.volume > 0 && !gpu::isnan(trades.price),
                                                     trades.symbol, trades.price, trades.volume);
    const auto groups = gpu::group_by(symbol);
    const gpu::vector<double> turnover = groups.sum(price * volume);
    const gpu::vector<double> mean_price = turnover / groups.sum(volume);
    const gpu::vector<double> high = groups.max(price);
    const auto leaders = gpu::top_k(turnover, 5);

    std::cout << symbol.size() << " good trades in " << groups.size() << " symbols on " << device
              << std::fixed << std::setprecision(2) << "\nsymbol      "
              << gpu::gather(groups.keys(), leaders.indices) << "\nturnover    " << leaders.values
              << "\nmean price  " << gpu::gather(mean_price, leaders.indices) << "\nhigh        "
              << gpu::gather(high, leaders.indices) << '\n';

    // The leader's turnover again, without grouping.
    const int leader = groups.keys()[leaders.indices[0]];
    const double expected = gpu::sum(gpu::where(symbol == leader, price * volume, 0.0)).get();
    return std::abs(gpu::max(turnover).get() - expected) < 1e-9 * expected ? 0 : 1;
} catch (const gpu::error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
