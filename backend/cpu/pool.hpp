// Host memory for vectors.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace gpuvec::cpu {

/// Keeps the latest few large blocks. The C library hands those back to the system at once, and
/// touching new pages costs more than most algorithms do.
class Pool {
public:
    Pool() = default;
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool() { trim(); }

    /// Null if there is no room.
    std::byte* allocate(std::uint64_t bytes);
    void free(std::byte* data, std::uint64_t bytes) noexcept;

private:
    void keep(std::byte* block) noexcept;
    void trim() noexcept;

    /// Each block holds its own size. There is no lock, which a fork could leave held.
    std::array<std::atomic<std::byte*>, 2> idle_{};
};

} // namespace gpuvec::cpu
