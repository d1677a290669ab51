#include "cuda/stream.hpp"

#include "base/log.hpp"
#include "cuda/engine.hpp"
#include "cuda/kernels/kernels.hpp"
#include "cuda/replay.hpp"
#include "cuda/runtime/event.hpp"
#include "cuda/runtime/jobs.hpp"
#include "cuda/runtime/range.hpp"
#include "cuda/transfer/host_transform.hpp"
#include "cuda/transfer/transfer.hpp"
#include "ir/any_job.hpp"

namespace gpuvec::cuda {

CudaStream::CudaStream(CudaEngine& engine, cudaStream_t handle, Owner owner)
    : Launcher(engine.context_.device(), engine.limits_, engine.recent_), engine_(engine),
      context_(engine.context_), handle_(handle), owner_(owner),
      owned_(owner == Owner::itself ? handle : nullptr), memory_(context_, engine.pool_, handle) {}

CudaStream::~CudaStream() {
    quietly([this] { scope_.emplace(context_); });
}

void CudaStream::forget_plans() {
    const std::lock_guard lock(vendors_.fourier_mutex);
    vendors_.plans = {};
}

bool CudaStream::try_copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
    // initcheck can take the source of a graph's copy node for unwritten when a kernel wrote it.
    if (target().is_captured) return false;
    const Context::Scope scope(context_);
    const ProfilerRange range("copy", static_cast<std::int64_t>(bytes));
    // Either side may be a pinned chunk.
    check(cudaMemcpyAsync(global_pointer<void>(to), global_pointer<void>(from), bytes,
                          cudaMemcpyDefault, handle_),
          {"copying", GPUVEC_LAUNCH_FAILED}, device());
    return true;
}

void CudaStream::launch(const Single& single) {
    const Context::Scope scope(context_);
    // NOLINTNEXTLINE(*-stringview-data-usage): the names are string literals
    const ProfilerRange range(info(single.op).name.data(), single.job.size);
    std::atomic<CUfunction>& kernel =
        engine_.singles_[number(single.op)][number(single.compute_type)];
    if (!kernel.load()) kernel = context_.load(single_kernel(single.op, single.compute_type));
    context_.launch(kernel, single.blocks(), single_threads, 0, target().stream, &single.job);
}

void CudaStream::launch(const Assembly& assembly) {
    const Context::Scope scope(context_);
    const ProfilerRange range("expression", assembly.program.header.size);
    engine_.interpreters_.launch(assembly, target().stream);
}

bool CudaStream::can_join(const Plan& plan) const { return engine_.specialiser_.can_join(plan); }

bool CudaStream::can_fuse(const Plan& plan) const {
    return engine_.specialiser_.considers(plan) && Signed(plan, {Epilogue::top}).suits_reader();
}

std::int64_t CudaStream::longest_held_line(bool lie_in_rows) const {
    if (!engine_.specialiser_.is_on()) return 0;
    return lie_in_rows ? RowShape::max_length : RowShape::max_column;
}

bool CudaStream::may_admit(TracedJob::Form /*form*/) const { return engine_.specialiser_.is_on(); }

bool CudaStream::admits(const TracedJob& job, bool is_for_keeps) {
    const Context::Scope scope(context_);
    return engine_.specialiser_.admits(job, is_for_keeps);
}

bool CudaStream::launch_specialised(const Plan& plan) {
    if (!engine_.specialiser_.considers(plan)) return false;
    const Context::Scope scope(context_);
    const auto launch = engine_.specialiser_.prepare(plan, storing(plan), this);
    if (!launch) return false;
    const ProfilerRange range("specialised", plan.size);
    engine_.specialiser_.launch(*launch, target().stream);
    return true;
}

Target CudaStream::target() const {
    const Capture* capture = Current<Capture>::get();
    return {capture ? capture->stream : handle_, capture != nullptr};
}

std::unique_ptr<Replay> CudaStream::prepare(std::vector<const RecordedCommand*>&& commands) {
    return std::make_unique<GraphReplay>(context_, engine_.specialiser_, std::move(commands));
}

void CudaStream::run(const Job& job) {
    const Context::Scope scope(context_);
    const ProfilerRange range(job.name(), job.size());
    const Target to = target();
    const Limits& limits = engine_.limits_;
    const Queue queue{device(),
                      context_,
                      to.stream,
                      to.is_captured,
                      limits,
                      engine_.pool_,
                      engine_.interpreters_,
                      engine_.specialiser_,
                      vendors_,
                      job.fault,
                      engine_.multiprocessors_,
                      limits.shared_bytes};
    std::visit(
        [&queue]<class Work>(const Work& work) {
            if constexpr (std::is_same_v<Work, RollingJob>)
                fail(GPUVEC_INTERNAL, "a GPU was given the CPU's job");
            else cuda::run(work, queue);
        },
        job.work);
}

void CudaStream::upload(std::byte* to, const HostRows& host, std::uint64_t bytes) {
    const Context::Scope scope(context_);
    cuda::upload(to, host, static_cast<std::int64_t>(bytes), engine_.pipeline_, handle_);
}

void CudaStream::download(const HostRows& host, const std::byte* from, std::uint64_t bytes) {
    const Context::Scope scope(context_);
    cuda::download(host, from, static_cast<std::int64_t>(bytes), engine_.pipeline_, handle_);
    engine_.specialiser_.load_if_idle();
}

void CudaStream::transform(const HostJob& job) {
    const Context::Scope scope(context_);
    cuda::transform(job, engine_.pipeline_, *this);
}

void CudaStream::start_upload(std::byte* to, const void* pinned, std::uint64_t bytes) {
    start_copy(to, pinned, bytes, cudaMemcpyHostToDevice);
}

void CudaStream::start_download(void* pinned, const std::byte* from, std::uint64_t bytes) {
    start_copy(pinned, from, bytes, cudaMemcpyDeviceToHost);
}

void CudaStream::start_copy(void* to, const void* from, std::uint64_t bytes, cudaMemcpyKind kind) {
    const Context::Scope scope(context_);
    const bool goes_up = kind == cudaMemcpyHostToDevice;
    const Purpose& purpose = goes_up ? uploading : downloading;
    const ProfilerRange range(goes_up ? "upload" : "download", static_cast<std::int64_t>(bytes));
    if (is_tracing())
        trace(device().facts().id, ": ", purpose.name, " ", bytes_text(bytes), " without a wait");
    check(cudaMemcpyAsync(to, from, bytes, kind, handle_), purpose, device());
}

void CudaStream::fetch(std::byte* to, Device& peer, const std::byte* from, std::uint64_t bytes) {
    const Context::Scope scope(context_);
    const ProfilerRange range("copy", static_cast<std::int64_t>(bytes));
    const int own = device().facts().index;
    static_cast<CudaEngine&>(peer.engine()).pool_.open_to(own);
    trace(device().facts().id, ": copying ", bytes_text(bytes), " from ", peer.facts().id);
    // Where the two cannot reach each other, the driver goes through the host.
    check(cudaMemcpyPeerAsync(to, own, from, peer.facts().index, bytes, handle_),
          {"copying from another GPU", GPUVEC_LAUNCH_FAILED}, device());
}

std::unique_ptr<Event> CudaStream::record(bool is_timed) {
    const Context::Scope scope(context_);
    auto event = std::make_unique<CudaEvent>(context_, is_timed);
    check(cudaEventRecord(event->handle(), handle_), waiting, device());
    return event;
}

void CudaStream::follow(const Event& event) {
    const Context::Scope scope(context_);
    check(cudaStreamWaitEvent(handle_, static_cast<const CudaEvent&>(event).handle(), 0), waiting,
          device());
}

void CudaStream::follow_everything() {
    const Context::Scope scope(context_);
    const CudaEvent end(context_, false);
    context_.record_everything(end.handle());
    follow(end);
}

bool CudaStream::is_idle() const {
    const Context::Scope scope(context_);
    return is_ready(cudaStreamQuery(handle_), device());
}

void CudaStream::wait() {
    if (is_exiting()) return; // so that a global's destructor may call gpu::shutdown()
    const Context::Scope scope(context_);
    const ProfilerRange range("wait", 0);
    wait_for(handle_, waiting, device());
    engine_.specialiser_.load_if_idle();
}

} // namespace gpuvec::cuda
