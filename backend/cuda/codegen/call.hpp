// One launch of a specialised kernel: its blocks and its arguments. Needs no GPU.
#pragma once

#include "cuda/codegen/arguments.hpp"
#include "cuda/codegen/signature.hpp"

#include <cstring>

namespace gpuvec::cuda {

class KernelCall {
public:
    /// `skeleton` is that of the plan's signature.
    KernelCall(const Signed& program, const Skeleton& skeleton, bool goes_backwards,
               const Limits& limits);

    std::int64_t blocks() const { return blocks_; }
    /// For a reader, which shares out the elements in its own way.
    void set_blocks(std::int64_t blocks) { blocks_ = blocks; }
    unsigned threads() const { return threads_; }
    const Tiling2D& tiling() const { return tiling_; }
    const void* arguments() const { return bytes_.data(); }

    /// The next member of the kernel's one argument. An epilogue is the last.
    template <class Member> void add(const Member& member) {
        const std::size_t index = (size_ + alignof(Member) - 1) / alignof(Member) * alignof(Member);
        size_ = index + sizeof member;
        // The driver reads the whole struct, with the padding at its end.
        if (bytes_.size() < size_ + alignof(Tiling2D)) bytes_.resize(2 * size_ + 256);
        std::memcpy(bytes_.data() + index, &member, sizeof member);
    }

private:
    void add_extent(const Plan& plan, const Skeleton& skeleton);
    void add_argument(const Signed& program, const Step& step, std::size_t index, Argument argument,
                      Fault* fault);

    std::vector<std::byte> bytes_;
    std::size_t size_ = 0;
    Tiling2D tiling_{};
    std::int64_t blocks_ = 0;
    unsigned threads_;
};

} // namespace gpuvec::cuda
