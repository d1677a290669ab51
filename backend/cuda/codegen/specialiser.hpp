// Which programs of one GPU are hot, and their compiled kernels.
#pragma once

#include "cuda/codegen/call.hpp"
#include "cuda/codegen/compiler.hpp"
#include "cuda/runtime/owned.hpp"

#include <deque>
#include <list>
#include <unordered_map>

namespace gpuvec::cuda {

class Specialiser;

/// A program that has been seen. Whoever launches its kernel, or has it in a graph, holds it.
class Specialisation {
public:
    Specialisation(Specialiser& owner, Signature signature, bool fits);
    Specialisation(const Specialisation&) = delete;
    Specialisation& operator=(const Specialisation&) = delete;
    ~Specialisation();

    const Skeleton& skeleton() const { return skeleton_; }
    /// Null until it is loaded.
    CUfunction kernel() const { return state_ == State::loaded ? kernel_ : nullptr; }
    bool is_pending() const { return state_ == State::queued || state_ == State::compiled; }

private:
    friend Specialiser;

    enum class State : std::uint8_t { cold, queued, compiled, loaded, refused };

    Specialiser& owner_;
    Signature signature_;
    Skeleton skeleton_;
    std::atomic<State> state_;
    std::atomic<std::size_t> ptx_bytes_{0}; ///< once they have been asked for
    // These three are under the owner's lock.
    double lost_microseconds_ = 0;
    bool is_hot_ = false;
    std::list<std::shared_ptr<Specialisation>>::iterator place_;

    std::mutex changing_; ///< held while it is compiled or loaded
    std::string cubin_;
    std::exception_ptr failure_; ///< kept for a thread of the application's to report
    std::int64_t compile_milliseconds_ = 0;
    CUmodule module_ = nullptr;
    CUfunction kernel_ = nullptr;
};

/// The driver loads and unloads a kernel only when all queued work is done, and blocks every launch
/// until then. So kernels are compiled in the background, but loaded by a call that finds the GPU
/// idle. The context must be current for every member.
class Specialiser {
public:
    static constexpr std::size_t max_programs = 4096;
    static constexpr std::size_t max_kernels = 256;

    using Handle = std::shared_ptr<Specialisation>;

    Specialiser(const Context& context, Engine& engine, const Limits& limits);
    Specialiser(const Specialiser&) = delete;
    Specialiser& operator=(const Specialiser&) = delete;
    ~Specialiser();

    bool is_on() const;
    /// Whether a plan that is too long for the interpreter could be one kernel.
    bool can_join(const Plan& plan) const;
    /// Whether the plan is worth giving to `prepare`. Needs no context.
    bool considers(const Plan& plan) const;

    /// Whether the job has its kernel, for which this may wait. If so `prepare` always gives one.
    bool admits(const TracedJob& job, bool is_for_keeps);

    struct Launch {
        Handle program;
        KernelCall call;
    };

    /// None if the plan is to be interpreted this time. Its loops may be tried on `stream`.
    std::optional<Launch> prepare(const Plan& plan, const Epilogue& epilogue,
                                  Stream* stream = nullptr);
    void launch(const Launch& launch, cudaStream_t stream) const;

    void compile_in_background(const Handle& program);
    /// Waits for that, and for the GPU.
    void compile_and_load(const Handle& program);
    /// Loads what has been compiled, if that keeps no one waiting.
    void load_if_idle() {
        if (has_chores_.load(std::memory_order_relaxed)) do_chores();
    }

private:
    friend Specialisation;
    using State = Specialisation::State;

    struct BySignature {
        std::size_t operator()(const Signature* signature) const { return signature->hash(); }
        bool operator()(const Signature* a, const Signature* b) const { return *a == *b; }
    };

    Handle find(const Signed& program);
    /// Past `lost`, it is only known to be more.
    double microseconds_to_compile(Specialisation& program, double lost) const;
    bool outlasts_compiling(const Handle& program, const Plan& plan, Stream* stream);
    bool grows_hot(Specialisation& program, double lost);
    void make_hot(const Handle& program);
    void keep_bounds();

    void compile(const Handle& program) noexcept;
    void load(Specialisation& program);
    bool falls_idle();
    void do_chores();
    bool do_one_chore();

    const Context& context_;
    Engine& engine_;
    const Limits& limits_;
    Compiler compiler_;
    std::atomic<bool> can_compile_;
    std::atomic<bool> went_forwards_{true}; ///< the last launch; only speed depends on it

    std::mutex chores_mutex_;
    std::deque<std::weak_ptr<Specialisation>> to_load_;
    std::vector<CUmodule> to_unload_;
    std::atomic<bool> has_chores_{false};
    std::atomic<int> busy_calls_{0}; ///< since there has been a chore

    /// Two lists, the latest first, so that programs which run once push out no kernel.
    std::mutex table_mutex_;
    std::list<Handle> cold_, hot_;
    std::unordered_map<const Signature*, Specialisation*, BySignature, BySignature> table_;
};

/// While it is Current, the thread's launches go into a CUDA graph, and no program grows hot.
struct Capture {
    cudaStream_t stream;
    // NOLINTNEXTLINE(*-redundant-member-init): lets initialisers omit it
    std::vector<Specialiser::Handle> programs{}; ///< one for each launch, specialised or not
    std::uint64_t specialised_launches = 0;
};

} // namespace gpuvec::cuda
