#include "base/library.hpp"

#include "base/log.hpp"
#include "platform/loader.hpp"

namespace gpuvec {

Library::Library(const char* name, std::initializer_list<const char*> files, std::string remedy)
    : name_(name), remedy_(std::move(remedy)) {
    std::vector<std::string> folders = platform::other_library_folders();
    folders.insert(folders.begin(), "");
    std::string reasons;
    for (const std::string& folder : folders) {
        for (const char* file : files) {
            const std::string path = folder + file;
            handle_ = platform::load_library(path.c_str());
            if (handle_) {
                trace("loaded ", name, " from ", path);
                return;
            }
            // That a file is not there is said once.
            const std::string reason = platform::load_error(path.c_str());
            if (folder.empty() || reason.find(text(file, ": cannot open")) == std::string::npos)
                reasons += text(reasons.empty() ? "" : "; ", reason);
        }
    }
    fail(GPUVEC_LIBRARY_MISSING, "loading ", name, ": it is missing (", reasons, "); ", remedy_);
}

void Library::make_private() {
    if (void* copy = platform::load_private_copy(handle_)) handle_ = copy;
    else trace("sharing ", name_, " with the application: a second copy cannot be loaded");
}

void* Library::try_find(const std::string& function) const {
    return platform::find_function(handle_, function.c_str());
}

void* Library::find(const std::string& function) const {
    void* address = try_find(function);
    if (!address)
        fail(GPUVEC_LIBRARY_MISSING, "loading ", name_, ": this release has no ", function,
             ", so a later one is needed; ", remedy_);
    return address;
}

} // namespace gpuvec
