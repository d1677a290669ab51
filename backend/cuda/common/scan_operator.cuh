// The operator of a scan as data, so that one kernel serves all on words of a size.
#pragma once

#include "cuda/common/intrinsics.hpp"
#include "ir/jobs.hpp"

namespace gpuvec::cuda {

template <class Word> struct Keyed {
    Word value;
    bool is_head;
};

template <class Word> struct ScanOperator {
    using Float = std::conditional_t<sizeof(Word) == 4, ops::f32, ops::f64>;

    Op op;
    bool is_floating;
    Word flip; ///< makes a minimum or maximum into a signed minimum

    static ScanOperator of(const ScanJob& job) {
        return {job.op, gpuvec::is_floating(job.compute_type),
                static_cast<Word>(flip_to_min(job.compute_type, job.op == Op::maximum))};
    }

    __device__ Word identity() const {
        if (op == Op::add) return is_floating ? to_word(Float{-0.0}) : 0;
        if (op == Op::multiply) return is_floating ? to_word(Float{1}) : 1;
        return flip ^ (is_floating ? to_word(reductions::highest<Float>) : ~Word{0} >> 1);
    }

    __device__ Word operator()(Word a, Word b) const {
        if (op == Op::add)
            return is_floating ? to_word(from_word<Float>(a) + from_word<Float>(b)) : a + b;
        if (op == Op::multiply)
            return is_floating ? to_word(from_word<Float>(a) * from_word<Float>(b)) : a * b;
        return flip ^ (is_floating ? min<Float>(a, b) : min<std::make_signed_t<Word>>(a, b));
    }

    __device__ Keyed<Word> operator()(Keyed<Word> a, Keyed<Word> b) const {
        return {b.is_head ? b.value : (*this)(a.value, b.value), a.is_head || b.is_head};
    }

    template <class T> __device__ Word min(Word a, Word b) const {
        return to_word(ops::minimum(from_word<T>(a ^ flip), from_word<T>(b ^ flip)));
    }
};

} // namespace gpuvec::cuda
