#include "cuda/discover.hpp"

namespace gpuvec::cuda {

Discovery discover() {
    Discovery found;
    found.versions = "not built";
    found.problem =
        "this build has no CUDA backend; install the CUDA Toolkit and build with -Dcuda=enabled";
    return found;
}

} // namespace gpuvec::cuda
