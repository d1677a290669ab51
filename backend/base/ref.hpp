// Counted references whose count is in the object, so that a plain pointer can own one.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace gpuvec {

class Counted {
public:
    void retain() const noexcept { count_.fetch_add(1, std::memory_order_relaxed); }

    /// Fails once destruction has begun.
    bool try_retain() const noexcept {
        std::uint32_t count = count_.load(std::memory_order_relaxed);
        while (count != 0 && !count_.compare_exchange_weak(count, count + 1)) {
        }
        return count != 0;
    }

    /// True if that was the last reference.
    bool drop() const noexcept { return count_.fetch_sub(1, std::memory_order_acq_rel) == 1; }

    // These two are for an object that no other thread can reach.
    void retain_alone() const noexcept { count_.store(use_count() + 1, std::memory_order_relaxed); }
    /// False, having done nothing, if it would be the last reference.
    bool drop_alone() const noexcept {
        const std::uint32_t count = use_count();
        if (count > 1) count_.store(count - 1, std::memory_order_relaxed);
        return count > 1;
    }

    std::uint32_t use_count() const noexcept { return count_.load(std::memory_order_acquire); }

private:
    mutable std::atomic<std::uint32_t> count_{1};
};

/// T derives from Counted, and `release(T*)` drops a reference to it.
template <class T> class Ref {
public:
    Ref() = default;
    Ref(const Ref& other) noexcept : object_(other.object_) {
        if (object_) object_->retain();
    }
    Ref(Ref&& other) noexcept : object_(other.detach()) {}
    Ref& operator=(Ref other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Ref() {
        if (object_) release(object_);
    }

    static Ref adopt(T* object) noexcept {
        Ref ref;
        ref.object_ = object;
        return ref;
    }
    static Ref share(T& object) noexcept {
        object.retain();
        return adopt(&object);
    }

    static Ref share_alone(T& object) noexcept {
        object.retain_alone();
        return adopt(&object);
    }

    T* detach() noexcept { return std::exchange(object_, nullptr); }
    T* get() const noexcept { return object_; }
    T* operator->() const noexcept { return object_; }
    T& operator*() const noexcept { return *object_; }
    explicit operator bool() const noexcept { return object_ != nullptr; }

private:
    T* object_ = nullptr;
};

} // namespace gpuvec
