#include "memory/buffer.hpp"

#include "base/error.hpp"
#include "memory/aliases.hpp"
#include "memory/graph_memory.hpp"

namespace gpuvec {
namespace {

[[noreturn]] void refuse_past_limit(Device& device, std::uint64_t bytes) {
    fail(GPUVEC_OUT_OF_MEMORY, "allocating ", bytes_text(bytes), " on ", device.label(),
         ": out of memory, ", bytes_text(device.usage().bytes_in_use), " in use of a limit of ",
         bytes_text(device.memory_limit()),
         "; destroy other vectors, or see set_memory_limit and GPUVEC_MEMORY_LIMIT");
}

void count_allocation(Usage& usage, std::uint64_t in_use) {
    usage.allocations.fetch_add(1, std::memory_order_relaxed);
    std::uint64_t peak = usage.peak_bytes.load(std::memory_order_relaxed);
    while (peak < in_use && !usage.peak_bytes.compare_exchange_weak(peak, in_use)) {
    }
}

} // namespace

Ref<Buffer> Buffer::allocate(Device& device, std::uint64_t bytes) {
    GraphMemory* graph = Current<GraphMemory>::get();
    if (Ref<Buffer> idle = graph ? graph->reuse(device, bytes) : Ref<Buffer>{}) return idle;
    Ref<Buffer> buffer = Ref<Buffer>::adopt(new Buffer(device, bytes));
    try {
        if (bytes > 0) buffer->take_memory();
    } catch (const Error& error) {
        if (error.status() != GPUVEC_OUT_OF_MEMORY || !make_room.load()()) throw;
        buffer->take_memory();
    }
    if (graph) graph->add_new(*buffer);
    return buffer;
}

Ref<Buffer> Buffer::borrow(Device& device, std::byte* data, std::uint64_t bytes,
                           Import&& imported) {
    Ref<Buffer> buffer = Ref<Buffer>::adopt(new Buffer(device, bytes));
    buffer->import_ = std::make_unique<Import>(std::move(imported));
    if (bytes == 0) return buffer;
    buffer->claim_.emplace(device);
    if (Stream& main = device.engine().main(); main.queues() && !is_ordering())
        buffer->uses_.start_on(main);
    buffer->data_ = data;
    Aliases::expose(*buffer);
    return buffer;
}

void Buffer::take_memory() {
    claim_.emplace(device_);
    const bool is_ordered = is_ordering();
    Stream& stream = device_.stream();
    const DeviceFacts& facts = device_.facts();
    std::atomic<std::uint64_t>& in_use = device_.usage().bytes_in_use;
    const std::uint64_t limit = device_.memory_limit();
    if (in_use.load(std::memory_order_relaxed) + bytes_ > limit) refuse_past_limit(device_, bytes_);
    if (bytes_ <= facts.total_bytes) data_ = stream.allocate(bytes_);
    if (!data_)
        fail(GPUVEC_OUT_OF_MEMORY, "allocating ", bytes_text(bytes_), " on ", device_.label(), ": ",
             facts.memory_error, ", ", bytes_text(device_.free_bytes()), " free of ",
             bytes_text(facts.total_bytes), "; destroy other vectors or work in pieces");
    const std::uint64_t total = in_use.fetch_add(bytes_, std::memory_order_relaxed) + bytes_;
    if (total > limit) { // another thread has taken the room
        in_use -= bytes_;
        stream.free(std::exchange(data_, nullptr), bytes_);
        refuse_past_limit(device_, bytes_);
    }
    count_allocation(device_.usage(), total);

    if (!stream.queues()) return;
    if (!is_ordered) return uses_.start_on(stream);
    if (&stream != &device_.engine().main()) home_ = stream.timeline();
    uses_.add(stream, {range(), Access::write});
}

void Buffer::order(Stream& stream, const Use& use) {
    uses_.add(stream, use);
    if (is_aliased()) Aliases::add_use(*this, stream, use);
}

void Accesses::order_on(Stream& stream) const {
    if (!stream.queues()) return;
    for (const Region& region : writes) region.buffer->order(stream, {region.range, Access::write});
    for (const Region& region : reads)
        if (region.buffer->device().facts().kind == stream.device().facts().kind)
            region.buffer->order(stream, {region.range, Access::read});
}

/// To the stream that allocated it, which can then use it again at once.
void Buffer::give_memory_back() {
    const auto free_on = [this](Stream& stream) {
        uses_.lead(stream);
        stream.free(data_, bytes_);
    };
    if (!home_ || !home_->with_stream(free_on)) free_on(device_.engine().main());
}

void Buffer::end_import() {
    const auto return_to = [this](Stream& stream) { uses_.lead(stream); };
    if (!import_->owner_stream || !import_->owner_stream->with_stream(return_to)) uses_.wait();
}

Buffer::~Buffer() {
    if (is_expression_only()) --live_expression_only_;
    if (!data_) return;
    if (is_exposed_.load(std::memory_order_relaxed)) Aliases::withdraw(*this);
    if (import_) {
        quietly([this] { end_import(); });
    } else {
        quietly([this] { give_memory_back(); });
        device_.usage().bytes_in_use.fetch_sub(bytes_, std::memory_order_relaxed);
    }
}

void release(Buffer* buffer) noexcept {
    std::unique_lock lock(buffer->readers_.mutex);
    if (!buffer->drop()) return;
    if (buffer->readers_.first) {
        if (buffer->is_expression_only_.exchange(true)) return;
        ++Buffer::live_expression_only_;
        ++Buffer::expression_only_so_far_;
        return;
    }
    lock.unlock();
    delete buffer;
}

} // namespace gpuvec
