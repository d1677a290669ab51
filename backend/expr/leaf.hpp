// The nodes through which an expression reads memory.
//
// An expression is a value, so one thread may evaluate it while another writes the vector that it
// came from. That writer first redirects the leaf to a copy, and waits for those who still use the
// original. Readers never wait, and no thread waits for work on other data.
#pragma once

#include "expr/node.hpp"

namespace gpuvec {

/// Counts the uses of a leaf that are under way.
using LeafUsers = std::atomic<std::uint32_t>;

/// A node of Kind::input. It is among its buffer's readers, in place of a counted reference.
class Leaf : public Node {
public:
    explicit Leaf(const View& view);
    Leaf(const Leaf&) = delete;
    Leaf& operator=(const Leaf&) = delete;
    [[gnu::noinline]] ~Leaf();

    static void* operator new(std::size_t /*size*/) { return ThreadCache<HeapOf<Leaf>>::take(); }
    static void operator delete(void* leaf) noexcept { ThreadCache<HeapOf<Leaf>>::give(leaf); }

    /// Where its elements are now. They stay until the caller takes 1 from `users`, and it must not
    /// write any array before that.
    [[gnu::always_inline]] const View& acquire(LeafUsers*& users) const noexcept {
        for (const Leaf* leaf = this;; users->fetch_sub(1, std::memory_order_release)) {
            users = &leaf->users_[fork_parity_];
            users->fetch_add(1);
            const Leaf* const successor = leaf->successor_.load();
            if (!successor) return leaf->view_;
            leaf = successor;
        }
    }

    // For a writer. It holds one of the two locks of the buffer's readers.

    const View& view() const { return view_; }
    const Leaf* next_reader() const { return next_; }
    /// Returns once no thread reads the original through this leaf.
    void redirect(const View& copy) const;

private:
    void detach() noexcept;

    /// A forked child counts afresh, since the threads that it has lost never finish.
    static inline int fork_parity_ = 0;
    static const bool counts_after_fork_;

    View view_;
    mutable std::array<LeafUsers, 2> users_{};
    std::atomic<const Leaf*> successor_{nullptr};
    Leaf* previous_ = nullptr;
    Leaf* next_ = nullptr;
};

inline const Leaf& as_leaf(const Node& node) { return static_cast<const Leaf&>(node); }

Expr make_leaf(const View& view);

/// While it lives, the elements of a leaf stay where they are.
class HeldView {
public:
    explicit HeldView(const Node& leaf) : view_(as_leaf(leaf).acquire(users_)) {}
    HeldView(const HeldView&) = delete;
    HeldView& operator=(const HeldView&) = delete;
    ~HeldView() { users_->fetch_sub(1, std::memory_order_release); }

    const View& operator*() const { return view_; }
    const View* operator->() const { return &view_; }

private:
    LeafUsers* users_ = nullptr;
    const View& view_;
};

} // namespace gpuvec
