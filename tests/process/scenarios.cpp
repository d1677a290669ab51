// What can only be tested with a process of its own. Usage: scenarios NAME
#include <gpu/fft.hpp>
#include <gpu/interop/dlpack.hpp>
#include <gpu/linalg.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <fstream>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <thread>

namespace {

constexpr int size = 1 << 20; // enough for the CPU backend to use its threads

gpu::vector<int> global;
gpu::expr<int> global_expression;

bool computes() { return gpu::vector<int>(gpu::iota<int>(size) * 2)[size - 1] == 2 * size - 2; }

/// For the log, which must say why.
bool copies() {
    gpu::vector<int> x{1, 2, 3};
    const auto part = x.slice(0, 1);
    const auto twice = 2 * x;
    x += 1;
    return twice[2] == 6 && part[0] == 2;
}

bool exit_order() {
    static gpu::vector<int> made_static(size, 1);
    thread_local gpu::vector<int> per_thread(size, 2);
    std::jthread([] { thread_local const gpu::vector<int> other(size, 3); }).join();
    global = made_static + per_thread;
    global_expression = global * 2;
    for (int round = 0; round < 200; ++round) made_static += global; // still queued at exit
    return true;
}

/// Everything here ends after CUDA has, with work and callbacks still waiting.
bool streams_at_exit() {
    struct Held {
        std::optional<gpu::stream> stream;
        gpu::pinned_buffer<int> host;
        gpu::vector<int> adopted;
        gpu::event end;
        bool is_deleted = false;

        ~Held() {
            end.wait();
            adopted = gpu::vector<int>();
            if (!is_deleted) std::cout << "the deleter did not run\n";
        }
    };
    static Held held;
    const gpu::stream_scope scope(held.stream.emplace());
    global.resize(size);
    held.host = gpu::pinned_buffer<int>(size);
    held.adopted = gpu::adopt(global.data(), size, [](int* /*data*/) { held.is_deleted = true; });
    global_expression = gpu::from_dlpack<int>(gpu::to_dlpack(gpu::iota<int>(size))) + 1;
    for (int round = 0; round < 100; ++round) {
        held.adopted += global_expression;
        held.end = gpu::download_async(held.host, held.adopted);
        held.end.then([] {});
    }
    return true;
}

/// The stream is older than the libraries whose handles it holds, so it ends after them.
bool libraries_at_exit() {
    static const gpu::stream early;
    const gpu::stream_scope scope(early);
    const gpu::matrix<float> m{{2, 0}, {0, 4}};
    const auto spectrum = gpu::rfft(gpu::flatten(gpu::matmul(m, gpu::inverse(m))));
    return gpu::real(spectrum).to_host() == std::vector<float>{2, 1, 0};
}

bool memory_limit() {
    const gpu::memory_info memory = gpu::default_device().memory();
    std::cout << "limit: " << memory.limit << " bytes, "
              << (memory.limit * 100 + memory.total / 2) / memory.total << "%\n";
    return computes();
}

bool shutdown_at_exit() {
    // Registered before CUDA starts, so it runs after CUDA's own clean-up.
    return std::atexit(gpu::shutdown) == 0 && computes();
}

bool in_child(bool (*work)()) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);                 // a hang is a failure
        std::exit(work() ? 0 : 1); // NOLINT(concurrency-mt-unsafe)
    }
    int status = 1;
    waitpid(child, &status, 0);
    return status == 0;
}

bool fork_first() { return in_child(computes) && computes(); }

bool fork_after_use() {
    global = std::vector<int>(size, 1); // large enough to start the threads that stage copies
    const auto works_or_says_why = [] {
        try {
            return computes();
        } catch (const gpu::error& error) {
            const bool is_clear = gpu::default_device().is_gpu() &&
                                  std::string(error.what()).find("forked") != std::string::npos;
            const gpu::device_scope scope(gpu::device::cpu());
            return is_clear && computes();
        }
    };
    return in_child(works_or_says_why) && computes();
}

/// Prints each library's result or error, and then uses the rest.
bool libraries() {
    const gpu::matrix<float> m{{2, 0}, {0, 4}};
    const auto attempt = [](const char* name, const auto& algorithm) {
        try {
            const auto result = algorithm();
            std::cout << name << ": " << result << '\n';
        } catch (const gpu::error& error) {
            std::cout << name << ": " << gpu::error_name(error.code()) << ": " << error.what()
                      << '\n';
        }
    };
    attempt("fft", [&] { return gpu::fft(m.row(0)); });
    attempt("matmul", [&] { return gpu::matmul(m, m); });
    attempt("inverse", [&] { return gpu::inverse(m); });
    return computes();
}

bool loads_no_library() {
    const bool works = computes() && gpu::sum(gpu::matrix<float>(2, 2, 1), gpu::per_row)[0] == 2;
    std::ostringstream maps;
    maps << std::ifstream("/proc/self/maps").rdbuf();
    return works && std::ranges::none_of(std::array{"fft", "blas", "lapack", "cusolver"},
                                         [text = maps.str()](const char* name) {
                                             return text.find(name) != std::string::npos;
                                         });
}

/// In the environment's locale, whose numbers may have commas. Prints how the kernel ran.
bool specialised() {
    std::setlocale(LC_ALL, ""); // NOLINT(concurrency-mt-unsafe): there is one thread
    gpu::set_jit(gpu::jit_mode::sync);
    const gpu::vector<float> y = gpu::iota<float>(size) * 0.5F + 1.25F;
    const bool has_kernel = gpu::default_device().usage().specialised_launches > 0;
    std::cout << (has_kernel ? "ran specialised\n" : "ran interpreted\n");
    std::vector<float> expected(size);
    for (int i = 0; i < size; ++i) expected[i] = static_cast<float>(2 * i + 5) / 4;
    return y.to_host() == expected;
}

bool report() {
    gpu::set_log_handler([](gpu::log_level, std::string_view message) {
        std::cout << "handled: " << message << '\n';
    });
    std::cout << gpu::info();
    return computes() && computes();
}

} // namespace

int main(int count, char** arguments) try {
    const std::map<std::string, bool (*)()> scenarios{{"copies", copies},
                                                      {"exit_order", exit_order},
                                                      {"shutdown_at_exit", shutdown_at_exit},
                                                      {"fork_first", fork_first},
                                                      {"fork_after_use", fork_after_use},
                                                      {"libraries", libraries},
                                                      {"loads_no_library", loads_no_library},
                                                      {"streams_at_exit", streams_at_exit},
                                                      {"libraries_at_exit", libraries_at_exit},
                                                      {"memory_limit", memory_limit},
                                                      {"specialised", specialised},
                                                      {"report", report}};
    return count == 2 && scenarios.at(arguments[1])() ? 0 : 1;
} catch (const gpu::error& error) {
    std::cout << (error.code() == gpu::errc::no_device ? "no_device: " : "error: ") << error.what()
              << '\n';
    return 2;
}
