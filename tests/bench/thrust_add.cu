// examples/add.cpp, written with Thrust. Only its compile time is measured.
#include <thrust/device_vector.h>
#include <thrust/transform.h>

#include <iostream>

int main() {
    thrust::device_vector<int> a{1, 2, 3, 4, 5}, b{10, 20, 30, 40, 50}, c(5);
    thrust::transform(a.begin(), a.end(), b.begin(), c.begin(), cuda::std::plus<int>{});
    for (const int element : c) std::cout << element << ' ';
}
