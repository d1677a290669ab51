// Loading shared libraries.
#pragma once

#include <string>
#include <vector>

namespace gpuvec::platform {

/// Where else to look for a library than where the system does. Each ends in a separator.
std::vector<std::string> other_library_folders();

/// Null if it cannot be had; `load_error` then says why.
void* load_library(const char* file);
std::string load_error(const char* file);

bool is_library_loaded(const char* file);

/// A second copy of a loaded library, with variables of its own. Null if the system forbids it.
void* load_private_copy(void* library);

void* find_function(void* library, const char* name);

} // namespace gpuvec::platform
