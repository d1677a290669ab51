// Messages for the user that are not errors.
#pragma once

#include <gpu/c/gpuvec.h>

#include <string>

namespace gpuvec {

void set_log_handler(gpuvec_log_handler handler, void* user, void (*release)(void*));

/// Call with no lock held: the handler may use the library.
void warn(const std::string& message);

} // namespace gpuvec
