#include "fuzz/memory.hpp"

#include "fuzz/arguments.hpp"

#include <algorithm>
#include <cmath>

namespace fuzz {
namespace {

// Counts of bytes are doubles here, which cannot wrap.
constexpr double most_bytes = 1 << 16;

double bytes_of_elements(Call& call) {
    return static_cast<double>(length(call)) * static_cast<double>(width_of(call.type));
}

/// Small integers, or a few bytes over and over.
void fill_with_elements(Call& call, Block block) {
    const std::size_t width = width_of(call.type);
    const std::string pattern = call.input.one_in(2) ? call.input.text(call.input.below(17)) : "";
    for (std::size_t at = 0; at < block.size(); ++at)
        block[at] = static_cast<std::byte>(!pattern.empty()  ? pattern[at % pattern.size()]
                                           : at % width == 0 ? at / width % 3
                                                             : 0);
}

/// Null unless the block that the input picks is long enough.
std::byte* inside(Call& call, const std::vector<Block>& blocks, std::size_t bytes) {
    if (blocks.empty()) return nullptr;
    const Block block = blocks[call.input.below(blocks.size())];
    if (block.size() < bytes) return nullptr;
    return block.data() +
           std::min(call.input.among<std::size_t>({0, 1, 4, 8, 16}), block.size() - bytes);
}

std::byte* host_bytes(Call& call, double wanted) {
    if (wanted > most_bytes || call.input.one_in(32)) return nullptr;
    const auto bytes = static_cast<std::size_t>(wanted);
    if (std::byte* old =
            call.input.one_in(3) ? inside(call, call.session.host_blocks, bytes) : nullptr)
        return old;
    const std::size_t skipped = call.input.one_in(16) ? call.input.below(9) : 0;
    const Block block = call.session.host_block(skipped + bytes).subspan(skipped);
    fill_with_elements(call, block);
    return block.data();
}

} // namespace

std::uint64_t length(Call& call) {
    if (!call.host_length)
        call.host_length =
            call.subject.rank > 0 && !call.input.one_in(3) ? call.subject.size : size(call);
    return *call.host_length;
}

void* host(Call& call) { return host_bytes(call, bytes_of_elements(call)); }

std::uint64_t record_bytes(Call& call) {
    const std::uint64_t bytes =
        call.input.one_in(16) ? size(call) : 17 * entries(call) + call.input.below(4);
    call.pitch = static_cast<std::int64_t>(bytes);
    return bytes;
}

void* records(Call& call) {
    return host_bytes(call, static_cast<double>(length(call)) *
                                static_cast<double>(static_cast<std::uint64_t>(call.pitch)));
}

gpuvec_host_input host_input(Call& call) { return {expr(call), host(call)}; }

void* host_rows(Call& call) {
    const std::uint64_t row_bytes = call.subject.shape[1] * width_of(call.type);
    const std::uint64_t step = call.input.one_in(4) ? size(call) : row_bytes + place(call);
    call.pitch = static_cast<std::int64_t>(call.input.one_in(3) ? 0 - step : step);
    const double before_last = std::max(static_cast<double>(call.subject.shape[0]) - 1, 0.0) *
                               std::abs(static_cast<double>(call.pitch));
    std::byte* lowest = host_bytes(call, before_last + static_cast<double>(row_bytes));
    return lowest && call.pitch < 0 ? lowest + static_cast<std::size_t>(before_last) : lowest;
}

void* pinned(Call& call) {
    const double wanted = bytes_of_elements(call);
    if (wanted > most_bytes || call.input.one_in(8)) return host_bytes(call, wanted);
    const auto bytes = static_cast<std::size_t>(wanted);
    std::vector<Block>& blocks = call.session.pinned_blocks;
    if (std::byte* old = inside(call, blocks, bytes)) return old;
    void* data = nullptr;
    if (gpuvec_pinned_allocate(nullptr, bytes, &data) == GPUVEC_OK && data)
        fill_with_elements(call, blocks.emplace_back(static_cast<std::byte*>(data), bytes));
    return data;
}

std::uint64_t pinned_bytes(Call& call) {
    // The limit on memory does not count these, so they are few or more than any host has.
    const std::uint64_t bytes = size(call);
    return *(call.host_length = bytes < std::uint64_t{1} << 48 ? bytes % 65536 : bytes);
}

void** new_pinned(Call& call) {
    void** data = out<void*>(call);
    call.on_success = [&call, data] {
        if (*data)
            call.session.pinned_blocks.emplace_back(static_cast<std::byte*>(*data), length(call));
    };
    return data;
}

void* freed_pinned(Call& call) {
    Session& session = call.session;
    std::byte* data =
        inside(call, call.input.one_in(8) ? session.host_blocks : session.pinned_blocks, 0);
    call.on_success = [&session, data] {
        const auto freed = std::erase_if(session.pinned_blocks,
                                         [data](Block block) { return block.data() == data; });
        expect(freed == 1 || !data, "only pinned memory can be freed");
    };
    return data;
}

std::byte* foreign_bytes(Call& call, double bytes) {
    if (bytes > most_bytes || call.input.one_in(3)) return host_bytes(call, bytes);
    const auto whole = static_cast<std::size_t>(bytes);
    if (std::byte* old = inside(call, call.session.device_blocks, whole)) return old;
    return call.session.device_block(whole + call.input.among({0, 16})).data();
}

void* foreign(Call& call) { return foreign_bytes(call, bytes_of_elements(call)); }

} // namespace fuzz
