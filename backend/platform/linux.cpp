#include "platform/exit.hpp"
#include "platform/host.hpp"
#include "platform/loader.hpp"
#include "platform/quiet_thread.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace gpuvec::platform {
namespace {

constinit std::atomic<void (*)()> late_hook{nullptr};

[[gnu::destructor]] void run_late_hook() {
    if (late_hook) late_hook.load()();
}

std::uint64_t limit_on(int resource) {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

/// Those of the main thread. With OMP_PROC_BIND that is bound to one place, so all places count.
cpu_set_t cores_of_process() {
    cpu_set_t cores{};
    sched_getaffinity(getpid(), sizeof cores, &cores);
#ifdef _OPENMP
    for (int place = 0; place < omp_get_num_places(); ++place) {
        std::vector<int> numbers(omp_get_place_num_procs(place));
        omp_get_place_proc_ids(place, numbers.data());
        for (const int core : numbers) CPU_SET(core, &cores);
    }
#endif
    return cores;
}

} // namespace

void early_in_exit(void (*hook)()) { std::atexit(hook); }
void late_in_exit(void (*hook)()) { late_hook = hook; }

HostMemory host_memory() {
    struct sysinfo status{};
    sysinfo(&status);
    return {(status.totalram + status.totalswap) * status.mem_unit,
            (status.freeram + status.freeswap) * status.mem_unit};
}

bool is_memory_limited() {
    return std::min(limit_on(RLIMIT_AS), limit_on(RLIMIT_DATA)) != RLIM_INFINITY;
}

std::uint64_t memory_within_limit() {
    std::uint64_t mapped = 0, data = 0, other = 0;
    std::ifstream pages("/proc/self/statm");
    pages >> mapped >> other >> other >> other >> other >> data;
    const auto left = [](int resource, std::uint64_t used) {
        const std::uint64_t limit = limit_on(resource);
        return limit - std::min(limit, used * getpagesize());
    };
    return std::min(left(RLIMIT_AS, mapped), left(RLIMIT_DATA, data));
}

void trim_heap() { malloc_trim(0); }

void prefer_huge_pages(void* memory, std::uint64_t bytes) {
    constexpr std::size_t huge_page = 2 << 20;
    std::size_t room = bytes;
    if (std::align(huge_page, huge_page, memory, room))
        madvise(memory, room / huge_page * huge_page, MADV_HUGEPAGE);
}

int usable_cores() {
    cpu_set_t cores{};
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : get_nprocs();
}

std::uint64_t stack_bytes() {
    pthread_attr_t attributes{};
    std::size_t bytes = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}

// Not with std::thread, which frees memory in the thread, and so has malloc map an arena for it.
bool can_start_threads(int count) {
    const auto wait = [](void* start) -> void* {
        const std::lock_guard lock(*static_cast<std::mutex*>(start));
        return nullptr;
    };
    std::vector<pthread_t> threads(count);
    std::mutex start;
    int started = 0;
    start.lock();
    while (started < count && pthread_create(&threads[started], nullptr, wait, &start) == 0)
        ++started;
    start.unlock();
    for (int thread = 0; thread < started; ++thread) pthread_join(threads[thread], nullptr);
    return started == count;
}

std::string processor_name() {
    std::ifstream facts("/proc/cpuinfo");
    for (std::string line; std::getline(facts, line);)
        if (const auto colon = line.find(": ");
            line.starts_with("model name") && colon != std::string::npos)
            return line.substr(colon + 2);
    return "CPU";
}

bool is_readable(std::uintptr_t address) {
    // The kernel reads the signal set before it refuses the action, so nothing changes.
    constexpr int no_action = -1;
    constexpr std::size_t set_bytes = 8;
    return address >= set_bytes &&
           (syscall(SYS_rt_sigprocmask, no_action, address - address % set_bytes, nullptr,
                    set_bytes) == 0 ||
            errno != EFAULT);
}

std::error_code flush_to_disk(const std::filesystem::path& path) {
    const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    const int error = file >= 0 && fsync(file) == 0 ? 0 : errno;
    if (file >= 0) close(file);
    return {error, std::generic_category()};
}

std::vector<std::string> other_library_folders() {
    std::vector<std::string> folders{"$ORIGIN/"}; // to dlopen, the folder of the calling module
    if (const char* conda = secure_getenv("CONDA_PREFIX"); conda && conda[0] == '/')
        folders.push_back(conda + std::string("/lib/"));
    return folders;
}

void* load_library(const char* file) { return dlopen(file, RTLD_LAZY | RTLD_LOCAL); }
// NOLINTNEXTLINE(concurrency-mt-unsafe): it is per thread
std::string load_error(const char* /*file*/) { return dlerror(); }
void* find_function(void* library, const char* name) { return dlsym(library, name); }

bool is_library_loaded(const char* file) { return dlopen(file, RTLD_LAZY | RTLD_NOLOAD); }

// The loader takes each file once, so this is another. In a namespace of its own it would get a
// second C library, whose heap keeps something of every thread that ends.
void* load_private_copy(void* library) try {
    link_map* module = nullptr;
    if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&module)) != 0) return nullptr;
    std::string image(std::filesystem::file_size(module->l_name), '\0');
    if (image.size() > limit_on(RLIMIT_FSIZE) || // or writing would raise a signal
        !std::ifstream(module->l_name, std::ios::binary).read(image.data(), std::ssize(image)))
        return nullptr;
    constexpr unsigned executable = 0x10; // MFD_EXEC, which Linux refuses before 6.3
    int file = memfd_create("gpuvec-library", MFD_CLOEXEC | executable);
    if (file < 0) file = memfd_create("gpuvec-library", MFD_CLOEXEC);
    // Debuggers read it by this name, and the loader knows it by it. So the file stays open, and
    // the spelling is new even if the application has closed that of an earlier copy.
    static std::atomic<std::size_t> copies{0};
    const std::string name = std::filesystem::canonical("/proc/self/fd").string() +
                             std::string(++copies, '/') + std::to_string(file);
    // Its calls of its own functions must not reach the original. Sanitizers refuse that of dlopen.
    void* const copy =
        ::write(file, image.data(), image.size()) == std::ssize(image)
            ? dlmopen(LM_ID_BASE, name.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND)
            : nullptr;
    if (!copy) close(file);
    return copy;
} catch (const std::system_error&) {
    return nullptr;
}

std::thread quiet_thread(std::function<void()> work) {
    // A thread inherits its mask. If it set its own, a signal could come first.
    struct Blocked {
        sigset_t all{}, previous{};
        Blocked() {
            sigfillset(&all);
            // Blocked, these would end the process without its handlers.
            for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, fault);
            pthread_sigmask(SIG_SETMASK, &all, &previous);
        }
        ~Blocked() { pthread_sigmask(SIG_SETMASK, &previous, nullptr); }
    } const blocked;
    return std::thread(std::move(work));
}

std::thread worker_thread(std::function<void()> work) {
    const cpu_set_t cores = cores_of_process();
    std::thread thread = quiet_thread(std::move(work));
    pthread_setaffinity_np(thread.native_handle(), sizeof cores, &cores);
    return thread;
}

} // namespace gpuvec::platform
