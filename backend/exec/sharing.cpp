#include "exec/sharing.hpp"

#include "base/error.hpp"
#include "command/deferred.hpp"
#include "command/graph.hpp"
#include "exec/copy_on_write.hpp"
#include "memory/aliases.hpp"
#include "platform/host.hpp"

#include <bit>

namespace gpuvec {
namespace {

void require_stream_on(std::string_view caller, const Device& device, const Stream& stream) {
    if (&stream.device() != &device)
        fail(GPUVEC_INVALID_ARGUMENT, caller,
             ": the memory and the stream are on different devices, ", device.label(), " and ",
             stream.device().label());
}

void require_memory_of(std::string_view caller, Device& device, std::uintptr_t address,
                       std::string_view which) {
    const auto refuse = [&](const auto&... reason) {
        fail(GPUVEC_INVALID_ARGUMENT, caller, ": the ", which, " element is not in the memory of ",
             device.label(), ": ", reason...);
    };
    if (device.facts().kind == GPUVEC_DEVICE_CPU) {
        if (!platform::is_readable(address))
            refuse("the host cannot read it; check the size, and for a GPU's pointer choose that "
                   "device");
        return;
    }
    const auto [memory, index] = device.engine().locate(std::bit_cast<const void*>(address));
    if (memory == PointerAttributes::Memory::device && index != device.facts().index)
        refuse("it is on cuda:", index, "; choose that device with a gpu::device_scope");
    if (memory < PointerAttributes::Memory::device)
        refuse("it is a host pointer, or outside any allocation; a gpu::vector can copy host data");
}

/// Refuses a step that would take `extent` elements past any memory. One never taken becomes
/// `unused`.
std::int64_t checked_step(std::string_view caller, std::int64_t step, std::int64_t extent,
                          std::int64_t unused) {
    if (extent <= 1) return unused;
    if (step > max_elements / extent || step < -max_elements / extent)
        fail(GPUVEC_LIMIT_EXCEEDED, caller, ": ", extent, " elements with a stride of ", step,
             " are past the limit of 2^56");
    return step;
}

} // namespace

View borrow(std::string_view caller, const Foreign& elements, Import&& imported, Stream* stream) {
    require_not_recording(caller);
    Device& device = elements.device;
    const Shape& shape = elements.shape;
    if (stream) require_stream_on(caller, device, *stream);
    View view{Layout::dense(shape), {}, elements.type};
    if (shape.size == 0) {
        view.buffer = Buffer::borrow(device, nullptr, 0, std::move(imported));
        return view;
    }

    const int bytes = size_of(elements.type);
    if (!elements.first) fail(GPUVEC_INVALID_ARGUMENT, caller, ": the pointer is null");
    if (reinterpret_cast<std::uintptr_t>(elements.first) % bytes != 0)
        fail(GPUVEC_INVALID_ARGUMENT, caller, ": the pointer is not aligned to the ", bytes,
             " bytes of ", name_of(elements.type));
    for (int axis = -1; axis >= -shape.rank; --axis)
        view.strides.set(axis,
                         checked_step(caller, elements.strides[axis], shape[axis],
                                      axis == -1 ? 1 : shape[axis + 1] * view.strides[axis + 1]));
    if (imported.access == Access::write && !view.is_injective())
        fail(GPUVEC_INVALID_ARGUMENT, caller,
             ": its strides repeat elements, so it cannot be written; take it as const");
    view.offset = -view.lowest();
    // A number until it has been checked, since wrong strides may take it round the address space.
    const auto start = reinterpret_cast<std::uintptr_t>(elements.first) - view.offset * bytes;
    const auto length = static_cast<std::uint64_t>((view.highest() + 1) * bytes);

    const Device::Claim claim(device);
    require_memory_of(caller, device, start, "first");
    require_memory_of(caller, device, start + length - 1, "last");
    view.buffer =
        Buffer::borrow(device, std::bit_cast<std::byte*>(start), length, std::move(imported));
    Stream& after = stream ? *stream : device.stream();
    if (!stream) after.follow_everything();
    if (is_ordering() && after.queues()) view.buffer->order(after, {view.range(), Access::write});
    return view;
}

std::byte* export_pointer(const View& view, Access access, Stream* named) {
    Deferred::finish_own();
    Deferred::finish_for(*view.buffer);
    view.buffer->note_address_seen(); // an empty vector may have reserved its room
    if (access == Access::write) copy_on_write(view);
    if (view.shape.size == 0) return view.address();
    Stream& stream = named ? *named : view.device().stream();
    require_stream_on("lending an array", view.device(), stream);
    Aliases::expose(*view.buffer);
    if (access == Access::write) view.buffer->memos().forget(view.range());
    if (is_ordering() && stream.queues()) {
        mark_before_long_work(stream);
        view.buffer->order(stream, {view.range(), access, true});
    }
    return view.address();
}

void hand_errors_to_host(const View& view) {
    if (view.shape.size == 0) return;
    const Region region = view.region();
    CommandErrors errors;
    errors.is_for_host = true;
    if (const Accesses accesses{{&region, 1}, {}}; errors.concern(accesses))
        const ErrorTracking tracking(errors, view.device().stream(), accesses);
}

void take_back(const View& view, Access access) {
    if (view.shape.size == 0) return;
    Stream& main = view.device().engine().main();
    main.follow_everything();
    if (is_ordering() && main.queues()) view.buffer->order(main, {view.range(), access});
}

} // namespace gpuvec
