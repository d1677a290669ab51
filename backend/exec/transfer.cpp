#include "exec/transfer.hpp"

#include "command/command.hpp"
#include "command/graph.hpp"
#include "exec/copy.hpp"
#include "exec/copy_on_write.hpp"
#include "exec/evaluate.hpp"
#include "runtime/pinned.hpp"

#include <algorithm>
#include <bit>

namespace gpuvec {
namespace {

void download_contiguous(const HostRows& host, const View& view) {
    Command command(view.device());
    const std::byte* from = command.read(view);
    command.reads_for_host();
    wait_and_raise(view.device().stream(), [&] {
        command.queue([&](Stream& stream) { stream.download(host, from, view.bytes()); });
    });
}

/// Calls `use` with each piece of `value` in contiguous memory, and the index where it begins.
template <class Use> void in_stored_chunks(const Node& value, Device& device, Use use) {
    if (value.kind == Kind::input)
        if (const HeldView whole(value); whole->is_contiguous()) return use(*whole, 0);
    in_chunks(value.shape.size, value.type, [&](std::int64_t done, std::int64_t count) {
        use(evaluate_part(value, done, count, device), done);
    });
}

/// Has `send` write the elements of `out` to contiguous memory, given a stream and an address.
/// Staging is not in pieces here, or a failure between two would leave `out` part written.
template <class Send> void fill_whole(const View& out, Send send) {
    const auto fill = [&send](const View& view) {
        Command command(view.device());
        std::byte* to = command.write(view);
        command.queue([&](Stream& stream) { send(stream, to); });
    };
    require_not_recording("uploading host data");
    copy_on_write(out);
    if (out.is_contiguous() && out.type != Type::boolean) return fill(out);
    const View staging = View::allocate(out.device(), out.type, Shape::vector(out.shape.size));
    fill(staging);
    if (out.type != Type::boolean) return copy(staging, out);
    // From C they may be any bytes, and kernels count on 0 and 1.
    assign(out, *make_leaf(staging.as_bytes().reshaped(out.shape)), true);
}

} // namespace

void upload(const View& out, const HostRows& host) {
    if (out.shape.size == 0) return;
    fill_whole(out, [&](Stream& stream, std::byte* to) { stream.upload(to, host, out.bytes()); });
}

void start_upload(const View& out, const std::byte* pinned) {
    if (out.shape.size == 0) return;
    Stream& stream = out.device().stream();
    order_pinned(pinned, out.bytes(), Access::read, stream);
    mark_before_long_work(stream);
    fill_whole(out,
               [&](Stream& queue, std::byte* to) { queue.start_upload(to, pinned, out.bytes()); });
}

void start_download(std::byte* pinned, const Node& value, Device& device) {
    if (value.shape.size == 0) return;
    Stream& stream = device.stream();
    const int bytes = size_of(value.type);
    order_pinned(pinned, static_cast<std::uint64_t>(value.shape.size * bytes), Access::write,
                 stream);
    mark_before_long_work(stream);
    in_stored_chunks(value, device, [&](const View& chunk, std::int64_t done) {
        Command command(device);
        const std::byte* from = command.read(chunk);
        command.reads_for_host();
        command.queue([&](Stream& queue) {
            queue.start_download(pinned + done * bytes, from, chunk.bytes());
        });
    });
}

void download(const HostRows& host, const Node& value, std::int64_t first, std::int64_t count,
              Device& device) {
    if (count == 0) return;
    require_not_recording("reading a value on the host, as v[i], a(i, j) and algorithms whose "
                          "results size themselves do");
    if (value.kind == Kind::constant) {
        static_assert(std::endian::native == std::endian::little);
        host.write(&value.bits, size_of(value.type));
        return;
    }
    if (value.kind == Kind::input) {
        const HeldView whole(value);
        if (whole->is_contiguous() || (whole->is_even() && count == 1))
            return download_contiguous(host, whole->part(first, count));
    }
    in_chunks(count, value.type, [&](std::int64_t done, std::int64_t chunk) {
        download_contiguous(host.after(done * size_of(value.type)),
                            evaluate_part(value, first + done, chunk, device));
    });
}

View transfer(const Node& value, Device& device) {
    if (value.device->facts().kind == device.facts().kind) begin_ordering();
    const CallSequences sequences; // the call may have begun before ordering did
    View out = View::allocate(device, value.type, value.shape);
    if (out.shape.size == 0) return out;
    Device& source = *value.device;
    if (device.facts().kind == GPUVEC_DEVICE_CPU) {
        download(out.address(), value, 0, out.shape.size, source);
        return out;
    }
    require_not_recording("copying between devices");
    in_stored_chunks(value, source, [&](const View& chunk, std::int64_t done) {
        Command command(device);
        const std::byte* from = command.read(chunk);
        std::byte* to = command.write(out.part(done, chunk.shape.size));
        command.queue([&](Stream& stream) {
            if (source.facts().kind == GPUVEC_DEVICE_CPU) stream.upload(to, from, chunk.bytes());
            else stream.fetch(to, source, from, chunk.bytes());
        });
    });
    if (source.facts().kind == GPUVEC_DEVICE_CPU) raise_late_errors();
    return out;
}

} // namespace gpuvec
