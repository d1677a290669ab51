#include "memory/memos.hpp"

#include "memory/buffer.hpp"

#include <mutex>

namespace gpuvec {

Ref<Buffer> Memos::find(AddressRange range, int question) {
    const std::lock_guard lock(mutex_);
    for (const Entry& entry : entries_)
        if (entry.question == question && entry.range.holds(range) && range.holds(entry.range))
            return entry.answer;
    return {};
}

void Memos::add(AddressRange range, int question, Ref<Buffer> answer) {
    constexpr std::size_t max_entries = 64;
    const std::lock_guard lock(mutex_);
    if (entries_.size() == max_entries) entries_.erase(entries_.begin());
    entries_.push_back({range, question, std::move(answer)});
    any_ = true;
}

void Memos::forget_some(AddressRange written) noexcept {
    const std::lock_guard lock(mutex_);
    std::erase_if(entries_, [written](const Entry& entry) { return entry.range.meets(written); });
    any_ = !entries_.empty();
}

} // namespace gpuvec
