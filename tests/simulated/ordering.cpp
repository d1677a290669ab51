// What only a GPU that puts its work off can show: which waits there are, and which there are not.
#include "simulated/state.hpp"
#include "support/check.hpp"
#include "support/tensor.hpp"

#include <gpu/interop/dlpack.hpp>

#include <future>

using namespace test;
using simulated::calls_of;

namespace {

/// A stream of the application's.
class OwnStream {
public:
    OwnStream() {
        cudaSetDevice(0);
        cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking);
    }
    OwnStream(const OwnStream&) = delete;
    OwnStream& operator=(const OwnStream&) = delete;
    ~OwnStream() { cudaStreamDestroy(handle_); }

    cudaStream_t get() const { return handle_; }

private:
    cudaStream_t handle_ = nullptr;
};

void launch_own(cudaStream_t stream, std::function<void()> kernel) {
    REQUIRE(simulated::call("kernel", [&] { return simulated::add(stream, std::move(kernel)); }) ==
            cudaSuccess);
}

/// Says whether a stream has come as far as it was when this was made.
class Probe {
public:
    explicit Probe(const gpu::stream& stream) {
        launch_own(stream.native(), [has_run = has_run_] { *has_run = true; });
    }
    bool has_run() const { return *has_run_; }

private:
    std::shared_ptr<bool> has_run_ = std::make_shared<bool>(false);
};

} // namespace

// These have a process of their own, since the first three are about one that has made no stream.
TEST_SUITE_BEGIN("ordering gpu");

TEST_CASE(
    "memory that is borrowed with no stream follows all work, and is done with when it is let go") {
    gpu::vector<int> own(4, 0);
    int* const data = own.data();
    gpu::synchronize();
    const OwnStream theirs;
    launch_own(theirs.get(), [data] { data[3] = 5; });
    gpu::borrow(data, 4) *= 2;
    CHECK(data[3] == 10);
}

TEST_CASE("an export is ready for anyone, and its memory outlasts the consumer's kernels") {
    int seen = 0;
    DLManagedTensorVersioned* managed = gpu::to_dlpack(gpu::vector<int>(4, 7));
    const int* const data = static_cast<int*>(managed->tensor.data);
    CHECK(data[3] == 7);
    const OwnStream theirs;
    launch_own(theirs.get(), [&] { seen = data[3]; });
    managed->deleter(managed);
    CHECK(gpu::vector<int>(4, 1)[3] == 1);
    cudaStreamSynchronize(theirs.get());
    CHECK(seen == 7);
}

TEST_CASE("what was queued or lent before there was a second stream is ordered with it") {
    gpu::vector<int> x(4, 1), other(4, 1);
    // The search for bad indices leaves an event in the busy stream, ahead of the work below.
    const std::size_t events = calls_of("cudaEventRecord");
    for (int round = 0; round < 300; ++round) other = gpu::gather(x, x);
    REQUIRE(calls_of("cudaEventRecord") > events);
    other += 2;
    const gpu::stream usual = gpu::stream::current();
    int* const out = x.data(usual);
    const gpu::stream_scope scope{gpu::stream()};
    other *= 2;
    CHECK(other[0] == 6);
    launch_own(usual.native(), [=] { out[0] = 8; });
    CHECK(x[0] == 8);
}

TEST_CASE("one stream costs no events") {
    gpu::synchronize();
    const std::size_t before = calls_of("cudaEventRecord");
    gpu::vector<int> x(300'000, 1);
    x = gpu::inclusive_scan<int>(x + 1);
    CHECK(x.data() != nullptr);
    CHECK(x[4] == 10);
    CHECK(calls_of("cudaEventRecord") == before);
}

TEST_CASE(
    "streams that only share what they read, or write other slices, do not wait for each other") {
    const gpu::vector<int> table(10, 3);
    gpu::vector<int> x(20);
    const gpu::stream a, b;
    const gpu::stream_scope first(a);
    const Probe probe(a);
    x.slice(0, 10) = table + 1;
    const gpu::stream_scope second(b);
    x.slice(10, 10) = table + 2;
    const std::size_t waits = calls_of("cudaStreamWaitEvent");
    x.slice(10, 10) += table;
    CHECK(calls_of("cudaStreamWaitEvent") == waits);
    CHECK(x[19] == 8);
    CHECK(!probe.has_run());
    CHECK(x[0] == 4);
}

TEST_CASE("a stream waits for the work that it needs, and not for long work behind that") {
    const gpu::stream a, b;
    const gpu::stream_scope first(a);
    const gpu::vector<int> skeleton(10, 1);
    const gpu::vector<int> next(1 << 18, 2);
    const Probe probe(a);
    const gpu::stream_scope second(b);
    CHECK(skeleton[0] == 1);
    CHECK(!probe.has_run());
}

TEST_CASE("a transfer, a poll and a lent pointer never wait") {
    const gpu::stream_scope scope{gpu::stream()};
    gpu::pinned_buffer<int> host{1, 2};
    gpu::vector<int> x;
    const Probe probe(gpu::stream::current());
    gpu::upload_async(x, host);
    const gpu::event end = gpu::download_async(host, x * 2);
    const gpu::stream other;
    const int* const data = x.data(other);
    static_cast<void>(gpu::vector<int>(gpu::borrow(data, 2, other)));
    DLManagedTensorVersioned* managed = gpu::to_dlpack(x, other);
    managed->deleter(managed);
    CHECK((!end.done() && !probe.has_run() && host[1] == 2));
    end.wait();
    CHECK(host[1] == 4);
}

TEST_CASE("the application's kernels take their place between statements") {
    const OwnStream theirs;
    gpu::vector<int> x(4, 1), y(4, 10);
    {
        const gpu::stream adopted(theirs.get());
        CHECK(adopted.native() == theirs.get());
        x += 1;
        int* const out = x.data(adopted);
        const int* const in = std::as_const(y).data(adopted);
        const gpu::stream_scope other{gpu::stream()};
        launch_own(theirs.get(), [=] { out[0] *= in[0]; });
        y = 0;
        CHECK(y[0] == 0);
    }
    CHECK(x[0] == 20);
}

TEST_CASE("a pointer is lent for kernels that are queued after later calls on other data") {
    const gpu::stream stream;
    gpu::vector<int> x(4, 1);
    int* const out = x.data(stream);
    {
        const gpu::stream_scope scope(stream);
        const gpu::vector<int> long_work(1 << 18, 2);
    }
    launch_own(stream.native(), [=] { out[0] = 8; });
    CHECK(x[0] == 8);
}

TEST_CASE("memory that is borrowed with a stream is handed back to it") {
    gpu::vector<int> own(4, 0);
    int* const data = own.data();
    gpu::synchronize();
    int seen = 0;
    const OwnStream theirs;
    const gpu::stream adopted(theirs.get());
    launch_own(theirs.get(), [data] { data[0] = 5; });
    gpu::borrow(data, 4, adopted) *= 2;
    launch_own(theirs.get(), [&] { seen = data[0]; });
    adopted.synchronize();
    CHECK(seen == 10);
}

TEST_CASE("a callback comes even if the device is lost") {
    const gpu::vector<int> x(4, 1);
    std::promise<void> called;
    simulated::fail_call("cudaEventQuery", cudaErrorIllegalAddress);
    gpu::stream::current().record().then([&] { called.set_value(); });
    CHECK(called.get_future().wait_for(std::chrono::seconds(60)) == std::future_status::ready);
}

TEST_CASE("a wait between streams that fails leaves the order whole, and nothing leaks") {
    for (const char* name :
         {"cudaEventCreateWithFlags", "cudaEventRecord", "cudaStreamWaitEvent"}) {
        CAPTURE(std::string(name));
        {
            gpu::vector<int> x(4, 1);
            const gpu::stream_scope scope{gpu::stream()};
            simulated::fail_call(name, cudaErrorInvalidValue);
            CHECK(
                std::string(error_of([&] { x += 1; }).what()).ends_with("(cudaErrorInvalidValue)"));
            CHECK((x + 5)[0] == 6);
        }
        gpu::shutdown();
        CHECK(simulated::live_objects() == 0);
    }
}

TEST_SUITE_END();

TEST_CASE("two GPUs copy directly, in order, and keep their pointers and streams apart" *
          doctest::skip()) {
    const gpu::device second = gpu::device::cuda(1);
    gpu::vector<int> x(40'000, 3);
    const std::size_t downloads = calls_of("download");
    const gpu::vector<int> copy = x.to(second);
    CHECK((calls_of("download") == downloads && calls_of("cudaMemPoolSetAccess") > 0));
    x = 0;
    CHECK(x[0] == 0);
    CHECK(gpu::sum(copy).get() == 120'000);
    CHECK_ERROR(gpu::borrow(copy.data(), 4), invalid_argument, "it is on cuda:1");
    CHECK_ERROR(gpu::stream(gpu::stream(second).native(), x.device()), invalid_argument,
                "not of the primary context of cuda:0");
    CHECK(gpu::from_dlpack<const int>(gpu::to_dlpack(copy)).device() == second);
}
