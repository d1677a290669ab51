// Working memory for one statement. A usual one never leaves the stack.
#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>

namespace gpuvec {

class Arena : public std::pmr::monotonic_buffer_resource {
public:
    // The upstream is named because the default one is the application's to replace.
    Arena() : monotonic_buffer_resource(&bytes_, sizeof bytes_, std::pmr::new_delete_resource()) {}

private:
    alignas(std::max_align_t) std::array<std::byte, 8192> bytes_;
};

} // namespace gpuvec
