// Loading shared libraries, from where the system looks for them.
#pragma once

#include <string>

namespace gpuvec::platform {

/// Null if it cannot be had; `load_error` then says why.
void* load_library(const char* file);
std::string load_error(const char* file);

void* find_function(void* library, const char* name);

} // namespace gpuvec::platform
