// Stands in for the driver's PTX compiler with the toolkit's, ptxas. With SIMULATED_KEEP=FOLDER,
// the PTX and the cubins stay there.
#include "simulated/state.hpp"

#include <atomic>
#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTBEGIN(readability-named-parameter, readability-non-const-parameter)
struct CUlinkState_st {
    char* log;
    std::size_t log_room;
    std::string cubin;
};

namespace {

std::string contents_of(const std::string& file) {
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    return text.str();
}

/// Makes `stem`.cubin of `stem`.ptx, and writes what is wrong with that to `stem`.log.
void run_ptxas(const std::string& stem, const std::string& architecture) {
    std::vector<std::string> words{PTXAS,         "-c", "-Werror",      "-arch=" + architecture,
                                   stem + ".ptx", "-o", stem + ".cubin"};
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (stem + ".log").c_str(),
                                     O_WRONLY | O_CREAT, 0600);
    if (pid_t child = 0;
        posix_spawn(&child, PTXAS, &actions, nullptr, arguments.data(), environ) == 0)
        waitpid(child, nullptr, 0);
    posix_spawn_file_actions_destroy(&actions);
}

} // namespace

simulated::Assembled simulated::assemble(const std::string& ptx) {
    static std::atomic<int> count{0};
    const char* kept = std::getenv("SIMULATED_KEEP"); // NOLINT(concurrency-mt-unsafe)
    const std::string stem = (kept ? kept : std::filesystem::temp_directory_path()) /
                             ("gpuvec-" + std::to_string(getpid()) + "-" + std::to_string(count++));
    std::ofstream(stem + ".ptx") << ptx;
    const std::size_t target = ptx.find("sm_");
    run_ptxas(stem, ptx.substr(target, ptx.find('\n', target) - target));
    Assembled result{contents_of(stem + ".cubin"), contents_of(stem + ".log")};
    for (const char* suffix : {".ptx", ".cubin", ".log"})
        if (!kept) std::filesystem::remove(stem + suffix);
    return result;
}

CUresult simulated::create_link(unsigned, CUjit_option*, void** values, CUlinkState* link) {
    return static_cast<CUresult>(call_in_context("cuLinkCreate", [&] {
        *link = new CUlinkState_st{
            static_cast<char*>(values[0]), reinterpret_cast<std::size_t>(values[1]), {}};
    }));
}

CUresult simulated::add_to_link(CUlinkState link, CUjitInputType, void* ptx, std::size_t,
                                const char*, unsigned, CUjit_option*, void**) {
    if (const cudaError_t error = call("cuLinkAddData", [] {})) return static_cast<CUresult>(error);
    const Assembled result = assemble(static_cast<const char*>(ptx));
    link->cubin = result.cubin;
    result.log.copy(link->log, link->log_room);
    return result.cubin.empty() ? CUDA_ERROR_INVALID_PTX : CUDA_SUCCESS;
}

CUresult simulated::complete_link(CUlinkState link, void** cubin, std::size_t* bytes) {
    *cubin = link->cubin.data();
    *bytes = link->cubin.size();
    return CUDA_SUCCESS;
}

CUresult simulated::destroy_link(CUlinkState link) {
    delete link;
    return CUDA_SUCCESS;
}
// NOLINTEND(readability-named-parameter, readability-non-const-parameter)
