#include "cuda/replay.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "cuda/runtime/range.hpp"
#include "runtime/jit_mode.hpp"

#include <unordered_set>

namespace gpuvec::cuda {
namespace {

constexpr Purpose capturing{"making a graph", GPUVEC_LAUNCH_FAILED};

std::size_t count_loaded(std::span<const Specialiser::Handle> programs) {
    return static_cast<std::size_t>(std::ranges::count_if(programs, &Specialisation::kernel));
}

} // namespace

GraphReplay::GraphReplay(const Context& context, Specialiser& specialiser,
                         std::vector<const RecordedCommand*> commands)
    : context_(context), specialiser_(specialiser), commands_(std::move(commands)) {
    const Context::Scope scope(context_);
    capture();
    if (jit_mode() == JitMode::sync) precompile();
}

GraphReplay::~GraphReplay() try {
    if (!is_available()) return;
    const Context::Scope scope(context_);
    captured_.reset();
} catch (const std::exception&) {
    return; // a destructor has no one to tell
}

GraphReplay::Executable GraphReplay::capture(std::span<const RecordedCommand* const> commands,
                                             cudaStream_t stream, std::size_t& count) const {
    Device& device = context_.device();
    const std::lock_guard lock(context_.capturing());
    // Relaxed, so that scratch can come from the pool meanwhile, and other threads are left alone.
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), capturing, device);
    std::exception_ptr failure;
    try {
        for (bool ran_whole = false; const RecordedCommand* command : commands) {
            if (ran_whole && command->is_stand_in()) continue;
            const bool has_run = command->run(device.stream());
            ran_whole = has_run && !command->is_stand_in();
            count += has_run ? 1 : 0;
        }
    } catch (...) {
        failure = std::current_exception();
    }
    cudaGraph_t made = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream, &made);
    const Owned<cudaGraph_t, cudaGraphDestroy> graph(made);
    ignore(status);
    if (failure) std::rethrow_exception(failure);
    check(status, capturing, device);
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph.get(), 0), capturing, device);
    return Executable(executable);
}

void GraphReplay::capture() {
    // A stream of its own, because other threads may be queueing real work.
    const OwnedStream stream = create_stream(context_.device());
    auto captured = std::make_unique<Captured>();
    Capture notes{stream.get()};
    for (auto next = commands_.begin(); next != commands_.end();) {
        const auto end =
            std::ranges::find_if(next, commands_.end(), &RecordedCommand::calls_library);
        if (end == next) {
            captured->parts.push_back({{}, *next++});
            ++captured->commands;
            continue;
        }
        const Current<Capture> noting(&notes);
        const Current<GraphMemory> keeping(&captured->scratch);
        captured->parts.push_back(
            {capture({std::exchange(next, end), end}, stream.get(), captured->commands), nullptr});
    }
    std::unordered_set<const Specialisation*> seen;
    for (const Specialiser::Handle& program : notes.programs)
        if (seen.insert(program.get()).second) captured->programs.push_back(program);
    captured->scratch_regions = captured->scratch.regions();
    captured->loaded = count_loaded(captured->programs);
    captured->specialised_launches = notes.specialised_launches;
    captured_ = std::move(captured);
}

/// No more than leave room for other programs' kernels.
std::span<const Specialiser::Handle> GraphReplay::programs_to_compile() const {
    const std::span all(captured_->programs);
    return all.first(std::min(all.size(), Specialiser::max_kernels / 2));
}

bool GraphReplay::has_more_kernels() const {
    const std::span programs(captured_->programs);
    return captured_->loaded < programs.size() && !captured_->lacked_memory &&
           specialiser_.is_on() && std::ranges::none_of(programs, &Specialisation::is_pending) &&
           count_loaded(programs) > captured_->loaded;
}

/// Specialised kernels need scratch of other sizes. Without it, the graph in hand still serves.
void GraphReplay::try_capturing_again() {
    try {
        capture();
    } catch (const Error& error) {
        if (error.status() != GPUVEC_OUT_OF_MEMORY) throw;
        captured_->lacked_memory = true;
        trace(context_.device().facts().id, ": not specialising a graph: ", error.what());
    }
}

std::size_t GraphReplay::run(Stream& stream) {
    const Context::Scope scope(context_);
    const ProfilerRange range("graph", std::ssize(commands_));
    // In a graph, the interpreter's latency is most of a small kernel's time.
    if (++runs_ == 2 && specialiser_.is_on())
        for (const Specialiser::Handle& program : programs_to_compile())
            specialiser_.compile_in_background(program);
    specialiser_.load_if_idle();
    if (has_more_kernels()) try_capturing_again();
    if (is_ordering()) captured_->scratch_regions.accesses().order_on(stream);
    for (const Part& part : captured_->parts) {
        if (part.command) part.command->run(stream);
        else
            check(cudaGraphLaunch(part.graph.get(), static_cast<cudaStream_t>(stream.native())),
                  launching, context_.device());
    }
    context_.device().usage().specialised_launches += captured_->specialised_launches;
    return captured_->commands;
}

bool GraphReplay::precompile() {
    const Context::Scope scope(context_);
    if (!specialiser_.is_on()) return false;
    if (captured_->programs.empty()) capture(); // it may have been recorded with the mode off
    for (const Specialiser::Handle& program : programs_to_compile())
        specialiser_.compile_and_load(program);
    if (count_loaded(captured_->programs) > captured_->loaded) capture();
    return specialiser_.is_on() && captured_->loaded == captured_->programs.size();
}

} // namespace gpuvec::cuda
