// Another library, with a CUB of its own and the very scan that gpuvec has.
#include <thrust/device_vector.h>
#include <thrust/scan.h>

unsigned last_of_own_scan(unsigned size) {
    thrust::device_vector<unsigned> ones(size, 1);
    thrust::inclusive_scan(ones.begin(), ones.end(), ones.begin());
    return ones.back();
}
