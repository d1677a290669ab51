// C entry points: streams.
#include "api/arguments.hpp"
#include "api/shared_handles.hpp"
#include "command/graph.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

/// Counts a stream while it lives. A use of a vector looks at each stream that has read it.
class StreamPlace {
public:
    StreamPlace() {
        constexpr int max_streams = 4096;
        if (++live_ <= max_streams) return;
        --live_;
        fail(GPUVEC_LIMIT_EXCEEDED, "gpu::stream: there are ", max_streams,
             " streams, which is the limit; destroy some, or share them");
    }
    StreamPlace(const StreamPlace&) = delete;
    StreamPlace& operator=(const StreamPlace&) = delete;
    ~StreamPlace() { --live_; }

private:
    static inline std::atomic<int> live_{0};
};

/// What a stream's handles share.
class OpenStream {
public:
    /// The main one.
    explicit OpenStream(Device& device) : claim_(device), stream_(device.engine().main()) {}
    OpenStream(Device& device, std::optional<void*> adopted)
        : place_(std::in_place), claim_(device), owned_(device.engine().open_stream(adopted)),
          stream_(*owned_) {}
    OpenStream(const OpenStream&) = delete;
    OpenStream& operator=(const OpenStream&) = delete;
    ~OpenStream() {
        if (owned_) owned_->timeline()->retire();
    }

    Stream& get() const { return stream_; }

private:
    std::optional<StreamPlace> place_;
    Device::Claim claim_;
    std::unique_ptr<Stream> owned_;
    Stream& stream_;
};

using Streams = SharedHandles<OpenStream, gpuvec_stream, HandleKind::stream>;

/// Keeps alive what Current<Stream> points to.
struct ThreadStream {
    Streams::Shared stream;
    gpuvec_stream* handle = nullptr;
};

/// Not an owner, since globals may still call the library after a thread's destructors have run.
thread_local ThreadStream* thread_stream = nullptr;

} // namespace

Stream& gpuvec::api::stream_of(const gpuvec_stream* stream) {
    return Streams::find(stream, "stream")->get();
}

Stream* gpuvec::api::optional_stream(const gpuvec_stream* stream) {
    return stream ? &stream_of(stream) : nullptr;
}

gpuvec_status gpuvec_stream_create(gpuvec_device* device, gpuvec_stream** stream) {
    return guarded_into(stream, "stream", [&] {
        return Streams::open(std::make_shared<OpenStream>(device_or_default(device), std::nullopt));
    });
}

gpuvec_status gpuvec_stream_adopt(gpuvec_device* device, void* cuda_stream,
                                  gpuvec_stream** stream) {
    return guarded_into(stream, "stream", [&] {
        return Streams::open(std::make_shared<OpenStream>(device_or_default(device), cuda_stream));
    });
}

gpuvec_status gpuvec_stream_current(gpuvec_device* device, gpuvec_stream** stream) {
    return guarded_into(stream, "stream", [&] {
        Device& asked = device_or_default(device);
        const bool is_chosen = thread_stream && &thread_stream->stream->get().device() == &asked;
        return Streams::open(is_chosen ? thread_stream->stream
                                       : std::make_shared<OpenStream>(asked));
    });
}

gpuvec_status gpuvec_stream_retain(gpuvec_stream* stream) {
    return Streams::retain(stream, "stream");
}
gpuvec_status gpuvec_stream_release(gpuvec_stream* stream) {
    return Streams::release(stream, "stream");
}

gpuvec_status gpuvec_stream_describe(const gpuvec_stream* stream, gpuvec_stream_info* info) {
    return guarded([&] {
        const Stream& described = stream_of(stream);
        gpuvec_stream_info& out = required_struct(info, "info");
        out = {out.struct_size, to_handle(&described.device()), described.native(),
               described.timeline()->id()};
    });
}

gpuvec_status gpuvec_set_thread_stream(gpuvec_stream* stream, gpuvec_stream** previous) {
    return guarded([&] {
        quietly(Deferred::finish_own); // on the stream that it was meant for
        auto* chosen = stream ? new ThreadStream{Streams::find(stream, "stream"), stream} : nullptr;
        const std::unique_ptr<ThreadStream> earlier(std::exchange(thread_stream, chosen));
        Current<Stream>::exchange(chosen ? &chosen->stream->get() : nullptr);
        if (previous) *previous = earlier ? earlier->handle : nullptr;
    });
}

gpuvec_status gpuvec_stream_synchronize(gpuvec_stream* stream) {
    return guarded([&] {
        require_not_recording("waiting for a stream");
        Stream& waited = stream_of(stream);
        Deferred::finish_own();
        wait_and_raise(waited, [&waited] { waited.wait(); });
    });
}
