#include "expr/leaf.hpp"

#include "memory/graph_memory.hpp"
#include "platform/fork.hpp"

#include <chrono>
#include <thread>

namespace gpuvec {

const bool Leaf::counts_after_fork_ =
    (platform::after_fork_in_child([] { fork_parity_ ^= 1; }), true);

Leaf::Leaf(const View& view)
    : view_{Layout(view), Ref<Buffer>::adopt(view.buffer.get()), view.type} {
    kind = Kind::input;
    type = view.type;
    shape = view.shape;
    device = &view.device();
    if (const GraphMemory* graph = Current<GraphMemory>::get()) recording = graph->number();
    searched = Buffer::expression_only_so_far() << patience_bits;

    Readers& readers = view.buffer->readers();
    const std::lock_guard lock(readers.mutex);
    next_ = std::exchange(readers.first, this);
    if (next_) next_->previous_ = this;
    readers.any.store(true, std::memory_order_release);
}

Leaf::~Leaf() {
    if (const Node* successor = successor_.load(std::memory_order_relaxed)) release(successor);
    else detach();
}

void Leaf::detach() noexcept {
    Readers& readers = view_.buffer->readers();
    std::unique_lock lock(readers.mutex);
    Buffer* buffer = view_.buffer.detach(); // not earlier, while writers can still look at the view
    (previous_ ? previous_->next_ : readers.first) = next_;
    if (next_) next_->previous_ = previous_;
    readers.any.store(readers.first != nullptr, std::memory_order_release);
    const bool was_last = !readers.first && buffer->use_count() == 0;
    lock.unlock();
    if (was_last) delete buffer;
}

void Leaf::redirect(const View& copy) const {
    auto& self = const_cast<Leaf&>(*this);
    auto* const successor = new Leaf(copy);
    successor->recording = recording;
    self.successor_ = successor;
    while (users_[fork_parity_] != 0) std::this_thread::sleep_for(std::chrono::microseconds(20));
    self.detach();
}

[[gnu::flatten]] Expr make_leaf(const View& view) { return Expr::adopt(new Leaf(view)); }

} // namespace gpuvec
