#include "cuda/transfer/host_transform.hpp"

#include "base/arena.hpp"
#include "base/log.hpp"
#include "base/rounding.hpp"
#include "cuda/common/intrinsics.hpp"
#include "cuda/runtime/range.hpp"
#include "exec/run.hpp"

namespace gpuvec::cuda {
namespace {

static_assert((GPUVEC_MAX_HOST_INPUTS + 1) * Cut::unit * size_of(Type::c128) <=
              Cut::max_slot_bytes);

std::int64_t bytes_per_position(const HostJob& job) {
    std::int64_t bytes = 0;
    for (const HostArray& array : job.arrays) bytes += array.element_bytes;
    return bytes;
}

/// In a slot, on the host as on the device, a chunk's inputs lie in a row and its output follows.
class Pipeline {
public:
    Pipeline(const HostJob& job, StagingPipeline& pipeline, Stream& stream)
        : job_(job), pipeline_(pipeline), stream_(stream),
          work_(static_cast<cudaStream_t>(stream.native())), device_(pipeline.device()),
          position_bytes_(bytes_per_position(job)), cut_(job.plan.size, position_bytes_) {}

    void run() {
        // With nothing to overlap, a kernel that reaches across the bus is done sooner than copies.
        const bool in_place = cut_.chunks == 1;
        trace(device_.facts().id, ": host_transform of ", cut_.size, " elements in ", cut_.chunks,
              in_place ? " pinned chunk, in place" : " pinned chunks", ", threads: ", cut_.threads);
        if (!in_place) {
            slots_ = Buffer::allocate(device_, cut_.slots * cut_.slot_bytes);
            // The other streams may touch that memory only once its allocation has run.
            check(cudaStreamSynchronize(work_), waiting, device_);
        }
        pipeline_.run(cut_,
                      {[this](const Chunk& chunk) { fill(chunk); },
                       [this](const Chunk& chunk) { return queue(chunk); },
                       [this](const Chunk& chunk) { drain(chunk); }, waiting},
                      work_);
    }

private:
    const HostArray& output() const { return job_.arrays.back(); }

    static void* elements_of(const HostArray& array, const Chunk& chunk) {
        return global_pointer<std::byte>(array.address) + chunk.first * array.element_bytes;
    }

    static std::int64_t padded(const Chunk& chunk) {
        return blocks_for(chunk.count, Cut::unit) * Cut::unit;
    }
    std::int64_t output_offset(const Chunk& chunk) const {
        return padded(chunk) * (position_bytes_ - output().element_bytes);
    }

    cudaStream_t queue(const Chunk& chunk) const {
        if (!slots_) {
            compute(chunk, chunk.pinned);
            return work_;
        }
        std::byte* slot = slots_->address() + chunk.slot * cut_.slot_bytes;
        const std::int64_t offset = output_offset(chunk);
        check(cudaMemcpyAsync(slot, chunk.pinned, offset, cudaMemcpyHostToDevice, pipeline_.up()),
              uploading, device_);
        hand_over(chunk, pipeline_.up(), work_);
        compute(chunk, slot);
        hand_over(chunk, work_, pipeline_.down());
        check(cudaMemcpyAsync(chunk.pinned + offset, slot + offset,
                              chunk.count * output().element_bytes, cudaMemcpyDeviceToHost,
                              pipeline_.down()),
              downloading, device_);
        return pipeline_.down();
    }

    void fill(const Chunk& chunk) const {
        std::byte* to = chunk.pinned;
        for (const HostArray& input : job_.arrays.first(job_.arrays.size() - 1)) {
            std::memcpy(to, elements_of(input, chunk), chunk.count * input.element_bytes);
            to += padded(chunk) * input.element_bytes;
        }
    }

    void hand_over(const Chunk& chunk, cudaStream_t from, cudaStream_t to) const {
        check(cudaEventRecord(chunk.event, from), waiting, device_);
        check(cudaStreamWaitEvent(to, chunk.event, 0), waiting, device_);
    }

    void compute(const Chunk& chunk, const std::byte* slot) const {
        Arena arena;
        Plan plan(&arena);
        plan = job_.plan;
        plan.size = chunk.count;
        plan.first_position = chunk.first;
        for (Step& step : plan.steps)
            if (step.touches_memory()) step.bits = step.address(chunk.first);
        for (const HostArray& array : job_.arrays) {
            for (const std::uint32_t index : array.steps)
                plan.steps[index].bits = reinterpret_cast<std::uintptr_t>(slot) +
                                         (job_.plan.steps[index].bits - array.address);
            slot += padded(chunk) * array.element_bytes;
        }
        const Current<Stream> callers(&stream_); // this may be another thread
        run_listed(plan, device_);
    }

    void drain(const Chunk& chunk) const {
        std::memcpy(elements_of(output(), chunk), chunk.pinned + output_offset(chunk),
                    chunk.count * output().element_bytes);
    }

    const HostJob& job_;
    StagingPipeline& pipeline_;
    Stream& stream_;
    cudaStream_t work_;
    Device& device_;
    std::int64_t position_bytes_;
    Cut cut_;
    Ref<Buffer> slots_; ///< null if the kernel works in place
};

} // namespace

void transform(const HostJob& job, StagingPipeline& pipeline, Stream& stream) {
    const ProfilerRange range("host_transform", job.plan.size);
    Pipeline(job, pipeline, stream).run();
}

} // namespace gpuvec::cuda
