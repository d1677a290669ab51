#include "cpu/pool.hpp"

#include "cpu/headroom.hpp"
#include "cpu/jobs.hpp"
#include "platform/host.hpp"

#include <array>
#include <atomic>
#include <cstring>
#include <new>

namespace gpuvec::cpu {
namespace {

constexpr std::align_val_t alignment{64};

/// The latest first. Each holds its own size. There is no lock, which a fork could leave held.
constinit std::array<std::atomic<std::byte*>, 2> pooled_blocks{};
constinit std::atomic<std::uint64_t> pooled_bytes{0};

bool is_worth_keeping(std::uint64_t bytes) {
    return bytes >= std::uint64_t{16} << 20 && bytes <= std::uint64_t{256} << 20;
}

void discard_pooled(std::byte* block) noexcept {
    if (!block) return;
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, block, sizeof bytes);
    pooled_bytes -= bytes;
    delete_block(block);
}

} // namespace

std::byte* new_block(std::uint64_t bytes) {
    if (!leaves_headroom(bytes)) return nullptr;
    return static_cast<std::byte*>(::operator new(bytes, alignment, std::nothrow));
}

void delete_block(std::byte* block) noexcept { ::operator delete(block, alignment); }

std::byte* take_from_pool(std::uint64_t bytes) {
    for (std::size_t index = 0; is_worth_keeping(bytes) && index < pooled_blocks.size(); ++index) {
        std::byte* block = pooled_blocks[index].exchange(nullptr);
        if (block && std::memcmp(block, &bytes, sizeof bytes) == 0) {
            pooled_bytes -= bytes;
            return block;
        }
        discard_pooled(pooled_blocks[index].exchange(block));
    }
    if (std::byte* block = new_block(bytes)) return block;
    free_idle_memory();
    return new_block(bytes);
}

void give_to_pool(std::byte* block, std::uint64_t bytes) noexcept {
    if (!is_worth_keeping(bytes)) return delete_block(block);
    std::memcpy(block, &bytes, sizeof bytes);
    pooled_bytes += bytes;
    // In front of the others, of which the oldest goes.
    for (std::atomic<std::byte*>& place : pooled_blocks)
        if (block) block = place.exchange(block);
    discard_pooled(block);
}

std::uint64_t idle_bytes_in_pool() { return pooled_bytes; }

void free_idle_memory() {
    for (std::atomic<std::byte*>& place : pooled_blocks) discard_pooled(place.exchange(nullptr));
    forget_fourier_plans();
    platform::trim_heap();
}

} // namespace gpuvec::cpu
