// Processes that end at random moments while kernels are compiled. Usage: exits COUNT [SEED]
// NOLINTBEGIN(concurrency-mt-unsafe): exiting at awkward moments is the purpose
#include <gpu/gpu.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <iostream>
#include <map>
#include <random>
#include <thread>

namespace {

using namespace std::chrono_literals;
using Delay = std::chrono::microseconds;
using std::this_thread::sleep_for;

/// Different programs, which take a second or more to compile.
void statements(gpu::vector<double>& x) {
    gpu::expr<double> value;
    for (int count = 0; count < 12; ++count) {
        value = x;
        for (int step = 0; step <= count; ++step)
            value = step % 3 == 0   ? gpu::sin(value)
                    : step % 3 == 1 ? value / (x + 2)
                                    : gpu::erf(value);
        x = value + gpu::sum(value * x) * 0;
    }
}

/// A graph's second replay queues all its programs.
void start_compiling() {
    static auto* const x = new gpu::vector<double>(100, 0.5);
    static auto* const step = new gpu::graph([] { statements(*x); });
    step->replay();
    step->replay();
}

/// From a thread that has never called gpuvec.
void exit_later(Delay delay) {
    std::thread([delay] {
        sleep_for(delay);
        std::exit(0);
    }).detach();
}

void returns(Delay delay) {
    start_compiling();
    sleep_for(delay);
}

void exits(Delay delay) {
    returns(delay);
    std::exit(0);
}

void used_by_a_worker(Delay delay) {
    std::thread(start_compiling).join();
    sleep_for(delay);
}

void stranger_exits(Delay delay) {
    start_compiling();
    exit_later(delay);
    pause();
}

void stranger_exits_beside_a_call(Delay delay) {
    gpu::vector<double> x(100, 0.5);
    gpu::graph step([&] { statements(x); });
    exit_later(delay);
    try {
        step.precompile();
    } catch (const gpu::error& error) {
        if (error.code() != gpu::errc::device_lost) throw;
    }
    pause();
}

void forks(Delay delay) {
    returns(delay);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        std::exit(0);
    }
    if (int status = 1; waitpid(child, &status, 0) != child || status != 0) std::abort();
}

void shuts_down(Delay delay) {
    {
        gpu::vector<double> x(100, 0.5);
        gpu::graph step([&] { statements(x); });
        step.replay();
        step.replay();
    }
    sleep_for(delay);
    std::thread(gpu::shutdown).join();
}

constexpr std::array ways{
    returns, exits,     used_by_a_worker, stranger_exits, stranger_exits_beside_a_call,
    forks,   shuts_down};

} // namespace

int main(int count, char** arguments) {
    constexpr std::size_t at_once = 12;
    const std::size_t total = count > 1 ? std::stoul(arguments[1]) : 0;
    std::mt19937 random(count > 2 ? std::stoi(arguments[2]) : 1);
    const auto caches =
        std::filesystem::temp_directory_path() / ("gpuvec-exits-" + std::to_string(getpid()));
    std::map<pid_t, std::size_t> running;
    std::size_t clean = 0;
    for (std::size_t next = 0; next < total || !running.empty();) {
        if (next < total && running.size() < at_once) {
            // Every other one ends during its first compile.
            const Delay delay(random() % (next % 2 == 0 ? 30'000 : 300'000));
            const pid_t child = fork();
            if (child == 0) {
                alarm(120);
                setenv("CUDA_CACHE_PATH", (caches / std::to_string(next)).c_str(), 1);
                std::atexit(
                    [] { sleep_for(5ms); }); // so that a compile could go on beside the exit
                ways.at(next % ways.size())(delay);
                return 0;
            }
            running[child] = next++;
            continue;
        }
        int status = 1;
        const std::size_t number = running.extract(wait(&status)).mapped();
        if (status == 0) ++clean;
        else
            std::cerr << "exit " << number << ", way " << number % ways.size() << ": status "
                      << status << '\n';
    }
    std::filesystem::remove_all(caches);
    std::cout << clean << " of " << total << " exits were clean\n";
    return total > 0 && clean == total ? 0 : 1;
}
// NOLINTEND(concurrency-mt-unsafe)
