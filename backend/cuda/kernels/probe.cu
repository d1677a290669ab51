// Compiled twice under the name GPUVEC_PROBE: with PTX, and without.
namespace gpuvec::cuda {

static __global__ void nothing() {}

const void* GPUVEC_PROBE() { return reinterpret_cast<const void*>(nothing); }

} // namespace gpuvec::cuda
