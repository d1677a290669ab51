#include "fuzz/session.hpp"

#include "api/entry/dlpack_types.hpp"
#include "exec/chunks.hpp"

#include <algorithm>
#include <thread>

namespace fuzz {
namespace {

void expect_ok(gpuvec_status status, const char* promise) {
    expect(status == GPUVEC_OK, promise, gpuvec_last_error());
}

std::vector<gpuvec_device*> all_devices() {
    std::int32_t count = 0;
    expect_ok(gpuvec_device_count(&count), "devices can be counted");
    std::vector<gpuvec_device*> devices(count);
    for (std::int32_t place = 0; place < count; ++place)
        expect_ok(gpuvec_device_at(place, &devices[place]), "each device can be had");
    return devices;
}

gpuvec_status release(Kind kind, void* handle) {
    switch (kind) {
    case Kind::array: return gpuvec_array_destroy(static_cast<gpuvec_array*>(handle));
    case Kind::expr: return gpuvec_expr_release(static_cast<gpuvec_expr*>(handle));
    case Kind::graph: return gpuvec_graph_destroy(static_cast<gpuvec_graph*>(handle));
    case Kind::stream: return gpuvec_stream_release(static_cast<gpuvec_stream*>(handle));
    default: return gpuvec_event_release(static_cast<gpuvec_event*>(handle));
    }
}

/// Each device may still have a bad index to report.
void finish_work() {
    for (gpuvec_device* device : all_devices())
        if (gpuvec_synchronize(device) != GPUVEC_OK)
            expect_ok(gpuvec_synchronize(device), "a bad index is reported once");
}

} // namespace

std::size_t width_of(std::int32_t type) {
    constexpr std::array<std::size_t, 16> widths{1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16, 2, 2};
    return static_cast<std::size_t>(type) < widths.size() ? widths[type] : 1;
}

gpuvec_operand operand_of(Kind kind, const void* handle) {
    gpuvec_operand operand{kind == Kind::array ? GPUVEC_OPERAND_ARRAY : GPUVEC_OPERAND_EXPR, 0, {}};
    if (kind == Kind::array) operand.as.array = static_cast<const gpuvec_array*>(handle);
    else operand.as.expr = static_cast<const gpuvec_expr*>(handle);
    return operand;
}

Session::Session(Input& bytes)
    : input(bytes), rows(input.one_in(3) ? input.edge() : input.among({3, 3, 1, 2, 4, 0, 17, 70})),
      cols(input.among<std::uint64_t>({rows, rows, 5, 2, 1, 0})) {
    if (input.one_in(2)) std::swap(rows, cols);
    gpuvec::chunk_sizes =
        input.one_in(2) ? gpuvec::ChunkSizes{}
                        : gpuvec::ChunkSizes{.min_deferred_lines = 1, .min_deferred_whole = 1};
    const std::vector<gpuvec_device*> devices = all_devices();
    cpu_ = devices.back();
    const std::size_t choice = input.below(6);
    gpuvec_device* chosen = choice % 3 == 2 ? devices.front() : cpu_;
    live(Kind::device).assign(devices.begin(), devices.end());
    limit_memory();
    if (choice >= 4) {
        gpuvec_set_thread_device(chosen == cpu_ ? devices.front() : cpu_, nullptr);
        add_array(GPUVEC_I32, 1, &rows);
    }
    expect_ok(gpuvec_set_thread_device(chosen, nullptr), "a device can be chosen");

    const std::array shape{rows, cols};
    add_array(GPUVEC_F64, 2, shape.data());
    add_array(GPUVEC_F32, 1, &cols);
    add_array(GPUVEC_I32, 1, &rows);
}

void Session::limit_memory() {
    for (void* device : live(Kind::device))
        expect_ok(gpuvec_device_set_memory_limit(static_cast<gpuvec_device*>(device), memory_limit),
                  "a limit can be set");
}

void Session::add_array(std::int32_t type, std::int32_t rank, const std::uint64_t* shape) {
    gpuvec_rng rng{1, 0};
    const gpuvec_operand low{GPUVEC_OPERAND_VALUE, GPUVEC_I32, {.i = 0}};
    const gpuvec_operand high{GPUVEC_OPERAND_VALUE, GPUVEC_I32, {.i = 3}};
    gpuvec_expr* values = nullptr;
    if (type == GPUVEC_I32) gpuvec_random_integers(&rng, type, rank, shape, &low, &high, &values);
    else gpuvec_random_normal(&rng, type, rank, shape, &values);
    if (!values) return; // past a limit
    live(Kind::expr).push_back(values);
    const gpuvec_operand operand = operand_of(Kind::expr, values);
    gpuvec_array* array = nullptr;
    if (gpuvec_array_from(nullptr, type, &operand, &array) == GPUVEC_OK)
        live(Kind::array).push_back(array);
}

void Session::forget(Kind kind, void* handle) {
    std::vector<void*>& handles = live(kind);
    const auto found = std::ranges::find(handles, handle);
    expect(found != handles.end(), "only a live handle can be released");
    handles.erase(found);
    if (std::ranges::count(handles, handle) == 0) stale.push_back(handle);
}

Block Session::host_block(std::size_t bytes) {
    return host_blocks.emplace_back(storage_.emplace_back(bytes));
}

Block Session::device_block(std::size_t bytes) {
    const std::uint64_t size = bytes;
    gpuvec_array* array = nullptr;
    if (gpuvec_recording() ||
        gpuvec_array_create(nullptr, GPUVEC_U8, 1, &size, &array) != GPUVEC_OK)
        return {};
    lenders_.push_back(array);
    void* data = nullptr;
    expect_ok(gpuvec_array_data(array, &data), "a new array can be lent");
    return device_blocks.emplace_back(static_cast<std::byte*>(data), bytes);
}

void Session::release_handles() {
    for (DLManagedTensorVersioned* given : exported) {
        auto* tensor = reinterpret_cast<gpuvec::dlpack::Tensor*>(given);
        tensor->deleter(tensor);
    }
    for (const Kind kind : {Kind::stream, Kind::array, Kind::graph, Kind::expr, Kind::event})
        for (void* handle : live(kind))
            expect_ok(release(kind, handle), "a handle can be released");
    for (const Block block : pinned_blocks)
        expect_ok(gpuvec_pinned_free(block.data()), "pinned memory can be freed");
}

Session::~Session() {
    if (gpuvec_recording()) expect_ok(gpuvec_graph_end(nullptr), "a recording can be discarded");
    expect_ok(gpuvec_set_thread_stream(nullptr, nullptr), "the stream can be unset");
    expect_ok(gpuvec_set_log_handler(nullptr, nullptr, nullptr), "the log can be restored");
    release_handles();
    finish_work(); // before the memory that it borrowed goes
    for (gpuvec_array* array : lenders_) gpuvec_array_destroy(array);
    while (owed_callbacks > 0) std::this_thread::yield();
    expect(owed_deletions == 0 && owed_callbacks == 0, "each deleter and callback is called once");

    for (gpuvec_device* device : all_devices()) {
        gpuvec_device_info info{};
        info.struct_size = sizeof info;
        expect_ok(gpuvec_device_describe(device, &info), "a device can be described");
        expect(info.bytes_in_use == 0, "no memory is in use once all is released", info.id);
    }
    expect_ok(gpuvec_shutdown(), "nothing is left that prevents a shutdown");
}

} // namespace fuzz
