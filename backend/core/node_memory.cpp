#include "core/node_memory.hpp"

#include <new>

namespace gpuvec {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr int most_kept = 0; // reuse would hide a use after free
#else
constexpr int most_kept = 256;
#endif

struct Spare {
    Spare* next;
};

/// No destructor, since nodes are still freed after a thread's destructors have run.
struct Spares {
    Spare* first = nullptr;
    int room = 0;
    bool has_opened = false;
};

thread_local constinit Spares thread_spares;

struct Opening {
    Opening() noexcept { thread_spares = {nullptr, most_kept, true}; }
    Opening(const Opening&) = delete;
    Opening& operator=(const Opening&) = delete;
    ~Opening() {
        while (thread_spares.first) ::operator delete(allocate_node());
        thread_spares.room = 0;
    }
};

} // namespace

void* allocate_node() {
    Spares& spares = thread_spares;
    Spare* node = spares.first;
    if (node) {
        spares.first = node->next;
        ++spares.room;
        return node;
    }
    if (!spares.has_opened) thread_local const Opening until_the_thread_ends;
    return ::operator new(node_bytes);
}

void free_node(void* node) noexcept {
    Spares& spares = thread_spares;
    if (spares.room == 0) return ::operator delete(node);
    spares.first = new (node) Spare{spares.first};
    --spares.room;
}

} // namespace gpuvec
