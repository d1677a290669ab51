// C entry points: events, and the transfers that give one in place of waiting.
#include "api/shared_handles.hpp"
#include "command/deferred.hpp"
#include "command/graph.hpp"
#include "exec/transfer.hpp"
#include "runtime/notifier.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

struct OpenEvent {
    OpenEvent(Stream& on, bool timed)
        : claim(on.device()), stream(on.timeline()->id()), is_timed(timed), errors(on),
          event(on.record(timed)) {}

    Device::Claim claim;
    std::uint64_t stream;
    bool is_timed;
    ErrorsSoFar errors;
    std::unique_ptr<Event> event;
};

using Events = SharedHandles<OpenEvent, gpuvec_event, HandleKind::event>;

void wait_and_report(const OpenEvent& open) {
    open.event->wait();
    open.errors.raise();
}

/// Calls `start`, which queues a transfer on `device`.
template <class Start> void transfer_into(gpuvec_event** done, Device& device, const Start& start) {
    require_not_recording("moving host data");
    const Device::Claim claim(device);
    Stream& stream = device.stream();
    if (stream.queues()) begin_ordering(); // pinned memory is freed only after its uses
    const CallSequences sequences;
    start();
    // Taking the time after each copy slows a pipeline of 1 MiB chunks by a fifth.
    if (done) *done = Events::open(std::make_shared<OpenEvent>(stream, false));
}

} // namespace

gpuvec_status gpuvec_event_record(gpuvec_stream* stream, gpuvec_event** event) {
    return guarded([&] {
        require_not_recording("recording an event");
        gpuvec_event*& out = required(event, "event");
        Deferred::finish_own();
        out = Events::open(std::make_shared<OpenEvent>(stream_of(stream), true));
    });
}

gpuvec_status gpuvec_event_retain(gpuvec_event* event) { return Events::retain(event, "event"); }
gpuvec_status gpuvec_event_release(gpuvec_event* event) { return Events::release(event, "event"); }

gpuvec_status gpuvec_event_query(const gpuvec_event* event, int32_t* done) {
    return guarded_into(done, "done", [&] {
        const OpenEvent& open = *Events::find(event, "event");
        const bool is_reached = open.event->is_reached();
        if (is_reached) open.errors.raise();
        return is_reached ? 1 : 0;
    });
}

gpuvec_status gpuvec_event_wait(const gpuvec_event* event) {
    return guarded([&] { wait_and_report(*Events::find(event, "event")); });
}

gpuvec_status gpuvec_event_elapsed(const gpuvec_event* start, const gpuvec_event* stop,
                                   double* milliseconds) {
    return guarded_into(milliseconds, "milliseconds", [&] {
        const OpenEvent& first = *Events::find(start, "start");
        const OpenEvent& last = *Events::find(stop, "stop");
        if (&first.claim.device() != &last.claim.device())
            fail(GPUVEC_INVALID_ARGUMENT, "gpu::elapsed_ms: the events are on different devices, ",
                 first.claim.device().label(), " and ", last.claim.device().label());
        if (!first.is_timed || !last.is_timed)
            fail(GPUVEC_INVALID_ARGUMENT,
                 "gpu::elapsed_ms: the event of a transfer has no time; use stream::record");
        first.event->wait();
        wait_and_report(last);
        return last.event->milliseconds_since(*first.event);
    });
}

gpuvec_status gpuvec_event_then(const gpuvec_event* event, void (*callback)(void*), void* user) {
    return guarded([&] {
        if (!callback) refuse_null("callback");
        const auto call = [callback, user] { callback(user); };
        if (!event) return when_reached(nullptr, 0, call);
        const Events::Shared& open = Events::find(event, "event");
        when_reached({open, open->event.get()}, open->stream, call);
    });
}

gpuvec_status gpuvec_stream_wait(gpuvec_stream* stream, const gpuvec_event* event) {
    return guarded([&] {
        require_not_recording("waiting for an event");
        Stream& follower = stream_of(stream);
        Deferred::finish_own();
        const OpenEvent& open = *Events::find(event, "event");
        if (follower.device().facts().kind == open.claim.device().facts().kind)
            follower.follow(*open.event);
        else wait_and_report(open);
    });
}

gpuvec_status gpuvec_write_async(gpuvec_array* array, const void* host, uint64_t count,
                                 uint32_t flags, gpuvec_event** done) {
    return guarded([&] {
        write_from_host(array_of(array), host, count, flags, [&](const View& out) {
            transfer_into(done, out.device(),
                          [&] { start_upload(out, static_cast<const std::byte*>(host)); });
        });
    });
}

gpuvec_status gpuvec_read_async(const gpuvec_operand* operand, uint64_t count, void* host,
                                gpuvec_event** done) {
    return guarded([&] {
        const Expr value = to_expr(operand);
        if (count != static_cast<uint64_t>(value->shape.size))
            fail(GPUVEC_SIZE_MISMATCH, "gpu::download_async: sizes differ: the destination has ",
                 count_text(count), " elements and the value ", value->shape.size);
        require_host_array(host, value->type, value->shape.size, "host");
        Device& device = device_for(*value);
        transfer_into(done, device,
                      [&] { start_download(static_cast<std::byte*>(host), *value, device); });
    });
}
