#include "fuzz/call.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace fuzz {
namespace {

/// Work past these is legal, but would look like a hang. It is recorded in a graph, and discarded.
constexpr std::uint64_t most_elements = 1 << 13;
constexpr double most_rounds = 64;

/// Among the bits that count a place's uses, and higher than any run gets.
constexpr std::uintptr_t never_made = std::uintptr_t{1} << 55;

bool is_tracing() {
    static const bool is_set = std::getenv("FUZZ_TRACE"); // NOLINT(concurrency-mt-unsafe)
    return is_set;
}

/// The later ones are likelier, so that calls build on each other.
void* pick(Input& input, const std::vector<void*>& handles) {
    if (handles.empty()) return nullptr;
    const std::size_t choice = input.byte();
    return handles.rbegin()[static_cast<std::ptrdiff_t>((choice < 96 ? choice / 48 : choice) %
                                                        handles.size())];
}

gpuvec_layout layout_of(Kind kind, const void* handle) {
    const gpuvec_operand operand = operand_of(kind, handle);
    gpuvec_layout layout{};
    layout.struct_size = sizeof layout;
    std::array<std::uint64_t, GPUVEC_MAX_AXES> extents{};
    expect(gpuvec_describe_axes(&operand, &layout, extents.data(), nullptr) == GPUVEC_OK,
           "a live handle can be described");
    // It stops just past the limit, so it cannot wrap round.
    constexpr std::uint64_t limit = std::uint64_t{1} << 56;
    std::uint64_t product = 1;
    for (const std::uint64_t extent : std::span(extents).first(layout.rank))
        product = extent > 0 && product > limit / extent ? limit + 1 : product * extent;
    expect(std::max(std::ranges::max(extents), layout.size) <= limit &&
               layout.size <= layout.capacity && product == layout.size,
           "a size is within the limit, and the product of the shape");
    return layout;
}

std::vector<void*> suiting(Need need, Kind kind, std::vector<void*> handles) {
    std::erase_if(handles, [need, kind](const void* handle) {
        const gpuvec_layout layout = layout_of(kind, handle);
        return layout.rank != (need == Need::matrix ? 2 : 1) ||
               (need == Need::indices && layout.type > GPUVEC_U64);
    });
    return handles;
}

} // namespace

void* Call::take(std::size_t bytes) {
    constexpr std::size_t padding = 8; // an empty vector has no address
    return storage_.emplace_back(padding + bytes).data() + padding;
}

void* Call::handle(Kind kind) {
    const std::vector<void*>& live = session.live(kind);
    void* chosen = pick(input, need == Need::nothing ? live : suiting(need, kind, live));
    switch (input.byte()) {
    case 255:
    case 254: return nullptr;
    case 253:
    case 252: chosen = pick(input, session.stale); break;
    case 251:
    case 250: chosen = pick(input, session.live(static_cast<Kind>(input.below(kinds)))); break;
    case 249:
        chosen = std::bit_cast<void*>(std::bit_cast<std::uintptr_t>(chosen) | never_made);
        break;
    case 248: chosen = std::bit_cast<void*>(input.number(8) | never_made); break;
    default: break;
    }
    if (std::ranges::count(live, chosen) > 0) look_at(kind, chosen);
    else if (chosen) has_bad_handle = true;
    return chosen;
}

void Call::look_at(Kind kind, const void* handle) {
    if (kind != Kind::array && kind != Kind::expr) return;
    subject = layout_of(kind, handle);
    type = subject.type;
    if (kind == Kind::array) arrays_.emplace_back(handle, subject);
    is_huge_ |= subject.size > most_elements;
    uses_gpu_ |= subject.device && subject.device != session.cpu();
    if (is_tracing())
        std::fprintf(stderr, "    %p: type %d, rank %d, %lu x %lu\n", handle, type, subject.rank,
                     subject.shape[0], subject.shape[1]);
}

void** Call::outputs(Kind kind, std::size_t count) {
    void** places = room_or_null<void*>(count);
    if (places) outputs_.emplace_back(kind, std::span(places, count));
    return places;
}

bool Call::begin() {
    gpuvec_device* device = nullptr;
    gpuvec_default_device(&device);
    // NVIDIA's libraries cannot run on the simulated GPU.
    if (calls_library && (uses_gpu_ || device != session.cpu())) return false;
    if (computes_while_recording && session.rounds > most_rounds) return false;

    is_only_recorded_ = (is_huge_ && !reads_only_a_part) || session.rounds > most_rounds;
    if (is_only_recorded_) {
        if (gpuvec_recording()) {
            gpuvec_graph_end(nullptr);
            return false; // that has restored arrays, so the arguments may no longer suit them
        }
        expect(gpuvec_graph_begin() == GPUVEC_OK, "a recording can begin", gpuvec_last_error());
    }
    if (is_tracing()) std::fprintf(stderr, "%s%s\n", name_, is_only_recorded_ ? ", recorded" : "");
    // So that the text of an earlier failure cannot pass for this call's.
    *const_cast<char*>(gpuvec_last_error()) = '\0';
    return true;
}

void Call::check_outputs(gpuvec_status status) {
    for (const auto& [kind, places] : outputs_) {
        for (void* made : places) {
            expect((made != nullptr) == (status == GPUVEC_OK),
                   "a success makes each handle, and a failure none", name_);
            if (!made) continue;
            session.live(kind).push_back(made);
            look_at(kind, made);
        }
    }
}

void Call::check_arrays_are_whole() const {
    for (const auto& [handle, before] : arrays_) {
        const gpuvec_layout after = layout_of(Kind::array, handle);
        expect(after.data == before.data && std::ranges::equal(after.shape, before.shape),
               "a failure leaves each array where it was, and with its shape", name_);
    }
}

void Call::end(gpuvec_status status) {
    const char* message = gpuvec_last_error();
    if (is_tracing()) std::fprintf(stderr, "  -> %s %s\n", gpuvec_status_name(status), message);
    expect(std::strcmp(gpuvec_status_name(status), "unknown") != 0, "a status has a name", name_);
    expect(status != GPUVEC_INTERNAL, "no argument causes an internal error", message);
    // The simulated driver refuses only what the library should never have asked.
    expect(status < GPUVEC_DEVICE_FAILURE, "no argument is left to the driver to refuse", message);
    expect(status == GPUVEC_OK || *message, "a failure has a message", name_);
    expect(status != GPUVEC_OK || !has_bad_handle, "a bad handle is refused", name_);
    if (status != GPUVEC_OK) check_arrays_are_whole();
    check_outputs(status);
    if (status == GPUVEC_OK && on_success) on_success();
    if (is_only_recorded_ && gpuvec_recording()) gpuvec_graph_end(nullptr);
}

} // namespace fuzz
