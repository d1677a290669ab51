#include "cuda/codegen/compiler.hpp"

#include "cuda/ptx/builder.hpp"
#include "cuda/runtime/status.hpp"
#include "platform/exit.hpp"
#include "platform/quiet_thread.hpp"

#include <future>

namespace gpuvec::cuda {
namespace {

std::atomic<bool> is_warm{false}, is_past_exit{false};
std::atomic<int> compiles_under_way{0};

/// An exit destroys the compiler's variables, and a compile cannot be cancelled.
void wait_for_compiles() {
    is_past_exit = true;
    while (compiles_under_way > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

[[maybe_unused]] const bool child_has_no_compiles =
    (platform::after_fork_in_child([] { compiles_under_way = 0; }), true);

struct UnderWay {
    UnderWay() { ++compiles_under_way; }
    UnderWay(const UnderWay&) = delete;
    UnderWay& operator=(const UnderWay&) = delete;
    ~UnderWay() {
        // Handlers run in reverse, so ours must follow any that the compiler has just added.
        if (!is_past_exit) platform::early_in_exit(wait_for_compiles);
        --compiles_under_way;
    }
};

/// The newest that the driver is sure to read. CUDA 12.0 has PTX 8.0, but 12.6 brought no new one.
int ptx_version_of_driver() {
    int version = 0;
    cudaDriverGetVersion(&version);
    const int release = version / 1000 * 10 + std::min(version % 1000 / 10, 9);
    return release - 40 - (release >= 126 && release < 130 ? 1 : 0);
}

} // namespace

Compiler::Compiler(const Context& context) : context_(context) {
    context.find(create_, "cuLinkCreate");
    context.find(add_, "cuLinkAddData");
    context.find(complete_, "cuLinkComplete");
    context.find(destroy_, "cuLinkDestroy");
    for (const ptx::PartSet& parts : ptx::part_sets())
        if (parts.architecture == context.code_architecture()) parts_ = parts;
    // A toolkit marks its PTX with its own version, but the parts use nothing recent.
    if (parts_) parts_->version = std::min(parts_->version, ptx_version_of_driver());
}

std::string Compiler::link(const std::string& ptx) const {
    const UnderWay under_way;
    if (is_past_exit) return {};
    const Context::Scope scope(context_);
    std::array<char, 1000> log{};
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes numbers so
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    const auto check_step = [&log](CUresult result) {
        if (result == CUDA_SUCCESS) return;
        const bool is_general = result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND ||
                                result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
                                result == CUDA_ERROR_JIT_COMPILATION_DISABLED;
        fail(is_general ? GPUVEC_LIBRARY_MISSING : GPUVEC_INTERNAL,
             take_error(static_cast<cudaError_t>(result)), log[0] != 0 ? ": " : "", log.data());
    };
    CUlinkState made = nullptr;
    check_step(create_(options.size(), options.data(), values.data(), &made));
    const std::unique_ptr<CUlinkState_st, decltype(destroy_)> state(made, destroy_);
    check_step(add_(made, CU_JIT_INPUT_PTX, const_cast<char*>(ptx.c_str()), ptx.size() + 1,
                    specialised_name, 0, nullptr, nullptr));
    void* cubin = nullptr;
    std::size_t bytes = 0;
    check_step(complete_(made, &cubin, &bytes));
    return {static_cast<const char*>(cubin), bytes};
}

// On a thread of its own, which has a whole stack, and where no signal's handler can call exit.
std::string Compiler::link_aside(const std::string& ptx) const {
    std::packaged_task<std::string()> task([&] { return link(ptx); });
    platform::quiet_thread(std::ref(task)).join();
    return task.get_future().get();
}

// The driver would find a kernel that compiles in its cache, and never start the compiler. This one
// has too much shared memory, which shows only at the end.
void Compiler::warm_up() const {
    if (is_warm) return;
    quietly([this] {
        ptx::Kernel kernel(*parts_);
        kernel.reserve_shared(1 << 20);
        const ptx::Value shared = ptx::variable(Type::u32, {Type::u32, "staged"});
        ptx::store({shared + ptx::thread_index(), 0, "shared"}, Type::u8, {&shared, 1});
        link_aside(kernel.module({specialised_name, 8, 1, 0}));
    });
    is_warm = true;
}

} // namespace gpuvec::cuda
