// A caller of the wrapper: C++14, with no other header or library.
#include "averager.hpp"

#include <iostream>

int main() {
    Averager averager(2);
    averager.add({1, 10});
    averager.add({3, 30});
    try {
        averager.add({1, 2, 3});
    } catch (const std::runtime_error& error) {
        std::cerr << "skipped a frame: " << error.what() << '\n';
    }
    const std::vector<float> mean = averager.mean();
    std::cout << mean[0] << ' ' << mean[1] << '\n'; // 2 20
}
