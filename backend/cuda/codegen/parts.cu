// The parts that generated kernels are made of. Each is written as a kernel, whose parameters are
// arguments of the generated one, and whose other inputs and outputs are registers. nvcc turns this
// file into PTX, and ptx/pack_parts.py cuts that up.
#include "cuda/codegen/arguments.hpp"
#include "cuda/codegen/part_keys.hpp"
#include "cuda/common/floats.hpp"
#include "cuda/common/lines.cuh"
#include "cuda/common/nth.cuh"
#include "cuda/common/scan_lines.cuh"
#include "cuda/common/segments.hpp"
#include "cuda/common/select.cuh"
#include "cuda/common/sort_tiles.cuh"
#include "cuda/common/top_k.cuh"
#include "types/reduction.hpp"

extern __shared__ __align__(16) std::byte staged[];

namespace gpuvec::cuda::ptx {

using ops::i32, ops::i64, ops::u32, ops::u64;

// ---- Registers. nvcc checks its PTX, so these lines stay comments until the parts are packed

template <std::uint32_t key> GPUVEC_INLINE void name_part() {
    asm volatile("//! #key %0;" ::"n"(key));
}
template <PartName name, auto which = 0, Type type = Type{}>
constexpr std::uint32_t key = key_of(name, which, type);

template <class T, int index> GPUVEC_INLINE T input() {
    Bits<T> word;
    if constexpr (sizeof(T) == 4) asm("//! mov.b32 %0, #i%1;" : "=r"(word) : "n"(index));
    else asm("//! mov.b64 %0, #i%1;" : "=l"(word) : "n"(index));
    return from_word<T>(word);
}

template <int index, class T> GPUVEC_INLINE void output(T value) {
    if constexpr (sizeof(T) == 4)
        asm volatile("//! mov.b32 #o%1, %0;" ::"r"(to_word(value)), "n"(index));
    else asm volatile("//! mov.b64 #o%1, %0;" ::"l"(to_word(value)), "n"(index));
}

template <class T, int count, int first = 0> GPUVEC_INLINE Items<T, count> inputs() {
    return []<int... i>(std::integer_sequence<int, i...>) {
        return Items<T, count>{{input<T, first + i>()...}};
    }(std::make_integer_sequence<int, count>{});
}

template <class T, int count> GPUVEC_INLINE void outputs(const Items<T, count>& items) {
    [&]<int... i>(std::integer_sequence<int, i...>) {
        (output<i>(items.at[i]), ...);
    }(std::make_integer_sequence<int, count>{});
}

// ---- Operations: the operands, and the result

template <Op op, Type type> __global__ void operation() {
    using T = Stored<type>;
    name_part<key<PartName::operation, op, type>>();
    output<0>(compute<op, type>(input<FirstOperand<op, type>, 0>(), input<T, 1>(), input<T, 2>()));
}

/// Of a position.
template <Op op> __global__ void draw(const GPUVEC_GRID_CONSTANT RoundKeys keys) {
    name_part<key<PartName::by_constant, op, Type::u64>>();
    output<0>(call(Named<op>{}, input<u64, 0>(), keys));
}

template <Op op, Type type> __global__ void divide(const GPUVEC_GRID_CONSTANT Denominator by) {
    using T = Stored<type>;
    name_part<key<PartName::by_constant, op, type>>();
    const T x = input<T, 0>();
    const T quotient =
        ops::multiply(quotient_by(x, T(by.multiplier), by.shift, by.first_shift), T(by.sign));
    const T rest = by.value == 0 ? 0 : ops::subtract(x, ops::multiply(quotient, T(by.value)));
    output<0>(op == Op::divide ? quotient : rest);
}

/// Division or square roots of floats: all the first operands, then all the second.
template <Op op, int count> __global__ void at_once() {
    name_part<key<count == 2 ? PartName::two_at_once : PartName::four_at_once, op, Type::f32>>();
    auto x = inputs<u32, count>();
    const auto y = inputs<u32, count, count>();
    if (!(op == Op::sqrt ? try_sqrt(x) : try_divide(x, y))) {
        GPUVEC_UNROLL
        for (int i = 0; i < count; ++i) {
            const auto a = from_word<float>(x.at[i]), b = from_word<float>(y.at[i]);
            // Zeros are common, and dividing one takes the slowest path.
            const bool is_zero = op == Op::divide && a == 0 && ops::abs(b) >= 0x1p-126F;
            const float result = compute<op, Type::f32>(is_zero ? 1 : a, b, 0);
            x.at[i] = to_word(is_zero ? a * result : result);
        }
    }
    outputs(x);
}

/// All the draws of the block of that number.
template <Type type> __global__ void draw_block(const GPUVEC_GRID_CONSTANT RoundKeys keys) {
    using T = Stored<type>;
    name_part<key<PartName::draw_block, 0, type>>();
    const ops::RandomBlock block = ops::numbered_block<T>(keys, input<u64, 0>());
    Items<T, ops::draws_per_block<T>> draws;
    GPUVEC_UNROLL
    for (u32 i = 0; i < ops::draws_per_block<T>; i += 2) {
        const auto [even, odd] = ops::pair_from<T>(block, i);
        draws.at[i] = even;
        draws.at[i + 1] = odd;
    }
    outputs(draws);
}

// ---- Reductions. An accumulator goes in and out as 32-bit words

template <Reduction reduction, Type type> struct Reducing : ReductionTypes<reduction, type> {
    using Accumulator = typename ReductionTypes<reduction, type>::Accumulator;
    static constexpr int words = sizeof(Accumulator) / 4;

    template <int which> GPUVEC_METHOD static Accumulator take() {
        return same_bits<Accumulator>(inputs<u32, words, which * words>());
    }
    GPUVEC_METHOD static void give(Accumulator accumulator) {
        outputs(same_bits<Items<u32, words>>(accumulator));
    }
};

template <Reduction reduction, Type type> __global__ void identity() {
    using F = Reducing<reduction, type>;
    name_part<key<PartName::identity, reduction, type>>();
    F::give(reductions::identity<typename F::Accumulator>());
}

template <Reduction reduction, Type type> __global__ void combine() {
    using F = Reducing<reduction, type>;
    name_part<key<PartName::combine, reduction, type>>();
    F::give(reductions::combine(F::template take<0>(), F::template take<1>()));
}

/// Takes the index of the first value, how many are left, any earlier value, and the group.
template <Reduction reduction, Type type> __global__ void group() {
    using F = Reducing<reduction, type>;
    using In = typename F::In;
    name_part<key<PartName::group, reduction, type>>();
    const int left = input<i32, 1>();
    auto values = inputs<In, reductions::group_size, 3>();
    GPUVEC_UNROLL
    for (int i = 0; i < reductions::group_size; ++i)
        if (i >= left) values.at[i] = reductions::padding<typename F::Accumulator>(input<In, 2>());
    F::give(reductions::of_group<typename F::Accumulator>(values.at, left, input<i64, 0>()));
}

// ---- Epilogues. Those that stage take a thread's items. The others take the tile's number first

template <Type word, int items>
__global__ void stage_lines(const GPUVEC_GRID_CONSTANT Tiling2D tiling) {
    name_part<key<PartName::stage_lines, items, word>>();
    cuda::stage_lines(inputs<Stored<word>, items>(), tiling, threadIdx.x, staged);
}

/// Then the number of items.
template <Reduction reduction, Type type>
__global__ void reduce_lines(const GPUVEC_GRID_CONSTANT Tiling2D tiling,
                             const GPUVEC_GRID_CONSTANT LineEpilogue epilogue) {
    name_part<key<PartName::reduce_lines, reduction, type>>();
    const auto reduce = [&]<int leaves>() {
        cuda::reduce_lines<ReductionTypes<reduction, type>, Bits<Stored<type>>, leaves>(
            epilogue, tiling, staged, input<u32, 1>(), input<u32, 0>(), threadIdx.x);
    };
    // Lines of two elements would spend most of their time on a group's padding.
    if constexpr (reduction < Reduction::long_sum)
        if (tiling.share <= 1) return reduce.template operator()<2>();
    reduce.template operator()<reductions::group_size>();
}

/// Segments whose length is a power of two would otherwise all begin in one bank.
template <class Word> GPUVEC_INLINE Word& segment_word(u32 index) {
    constexpr u32 row = cache_line / sizeof(Word);
    return reinterpret_cast<Word*>(staged)[index ^ (index / row % row)];
}

template <Type word, int items> __global__ void stage_segments() {
    name_part<key<PartName::stage_segments, items, word>>();
    const auto words = inputs<Stored<word>, items>();
    GPUVEC_UNROLL
    for (int item = 0; item < items; ++item)
        segment_word<Stored<word>>(threadIdx.x * items + item) = words.at[item];
}

/// Then the tile's size, and its OwnedOffsets.
template <Reduction reduction, Type type>
__global__ void reduce_segments(const GPUVEC_GRID_CONSTANT Order order,
                                const GPUVEC_GRID_CONSTANT SegmentEpilogue epilogue) {
    using In = Stored<type>;
    name_part<key<PartName::reduce_segments, reduction, type>>();
    const OwnedOffsets owned{input<i64, 2>(), input<i64, 3>()};
    // Guesses that the tiles up to the one ahead have about as many offsets as this one.
    const Segments& segments = epilogue.segments;
    const i64 count = owned.end - owned.first;
    const i64 ahead = owned.first + count * order.ahead + threadIdx.x;
    if (threadIdx.x % 16 == 0 && threadIdx.x < count + 16 && 0 <= ahead && ahead < segments.count)
        prefetch_line(reinterpret_cast<u64>(segments.offsets.data) +
                      ahead * (segments.offsets.is_wide ? 8 : 4));
    __syncthreads();
    reduce_pieces<ReductionTypes<reduction, type>, span_threads>(
        epilogue, owned, [](u32 i) { return from_word<In>(segment_word<Bits<In>>(i)); },
        input<i32, 1>(), input<u32, 0>(), threadIdx.x);
}

/// After the items, the number of their value.
template <Type word> __global__ void stage_selection() {
    using Values = Staged<Stored<word>>;
    name_part<key<PartName::stage_selection, Values::items, word>>();
    Values(staged)
        .after(input<u32, Values::items>())
        .set_neighbours(inputs<Stored<word>, Values::items>(), threadIdx.x);
}

template <Type word>
__global__ void select(const GPUVEC_GRID_CONSTANT Extent extent,
                       const GPUVEC_GRID_CONSTANT SelectEpilogue epilogue) {
    using Values = Staged<Stored<word>>;
    name_part<key<PartName::select, Values::items, word>>();
    run_epilogue(epilogue, Values(staged), {input<u32, 0>(), threadIdx.x, extent.size});
}

// ---- Readers, whose source is a gap

template <class Word> struct Gap {
    template <int items>
    GPUVEC_METHOD Items<Word, items> read(i64 first, i64 step, unsigned wanted) const {
        output<0>(first);
        output<1>(step);
        output<2>(wanted);
        asm volatile("//! #gap %0" ::"n"(items));
        return []<int... i>(std::integer_sequence<int, i...>) {
            return Items<Word, items>{{filled<i>()...}};
        }(std::make_integer_sequence<int, items>{});
    }

    /// Unlike an `input`, it is another value after each gap.
    template <int index> GPUVEC_METHOD static Word filled() {
        Word word;
        if constexpr (sizeof(Word) == 4)
            asm volatile("//! mov.b32 %0, #i%1;" : "=r"(word) : "n"(index));
        else asm volatile("//! mov.b64 %0, #i%1;" : "=l"(word) : "n"(index));
        return word;
    }
};

/// For floats it only adds.
template <Type type> __global__ void scan_tiles(const LineScan<Bits<Stored<type>>> work) {
    name_part<key<PartName::scan_tiles, 0, type>>();
    cuda::scan_tiles<type == Type::f32 ? Known::float_sum : Known::nothing>(
        work, Gap<Bits<Stored<type>>>{});
}

template <Type word> __global__ void scan_each(const LineScan<Stored<word>> work) {
    name_part<key<PartName::scan_each, 0, word>>();
    cuda::scan_each(work, Gap<Stored<word>>{});
}

template <Type word> __global__ void top(const TopSearch<Stored<word>> work) {
    name_part<key<PartName::top, 0, word>>();
    find_top(work, Gap<Stored<word>>{});
}

template <Type word> __global__ void sort_tiles(const TileSort<Stored<word>> work) {
    name_part<key<PartName::sort_tiles, 0, word>>();
    cuda::sort_tiles(work, Gap<Stored<word>>{});
}

template <Type type> using OrderOf = KeyOrder<Bits<Stored<type>>, is_floating(type)>;
template <Type type> __global__ void nth(const GPUVEC_GRID_CONSTANT NthSearch<OrderOf<type>> work) {
    name_part<key<PartName::nth, 0, type>>();
    find_nth(work, Gap<Bits<Stored<type>>>{});
}

// ---- The rest

__global__ void wait() {
    name_part<key<PartName::wait>>();
    wait_for_dependencies();
}

/// An address, and a number of bytes. A whole warp runs it.
__global__ void prefetch() {
    name_part<key<PartName::prefetch>>();
    cuda::prefetch(input<u64, 0>(), input<u32, 1>(), threadIdx.x, warp_threads);
}

/// From the tile's number, the number of items and whether there are planes, a Position2D.
__global__ void corner(const GPUVEC_GRID_CONSTANT Tiling2D tiling) {
    name_part<key<PartName::corner>>();
    outputs(same_bits<Items<u64, 4>>(
        position_of(tiling, input<u32, 1>(), input<u32, 0>(), threadIdx.x, input<u32, 2>() != 0)));
}

/// Of a position.
__global__ void row_and_column(const GPUVEC_GRID_CONSTANT Pitched array) {
    name_part<key<PartName::row_and_column>>();
    const auto [row, col] = divide_by(input<u64, 0>(), array.width);
    outputs(Items<u64, 2>{{row, col}});
}

/// A bad index.
__global__ void report(const GPUVEC_GRID_CONSTANT Table table) {
    name_part<key<PartName::report>>(); // NOLINTNEXTLINE(performance-no-int-to-ptr)
    gpuvec::report(reinterpret_cast<Fault*>(table.fault), FaultSource::gather, input<i64, 0>(),
                   table.size);
}

/// An address and a word, which goes there beside a 1 for other blocks to find.
__global__ void post() {
    name_part<key<PartName::post>>();
    cuda::post(*global_pointer<Progress>(input<u64, 0>()), u64{1} << 32 | input<u32, 1>());
}

/// From that address, the word and the 1, or else zeros.
__global__ void peek() {
    name_part<key<PartName::peek>>();
    outputs(same_bits<Items<u32, 2>>(cuda::peek(*global_pointer<Progress>(input<u64, 0>()))));
}

/// For so many nanoseconds.
__global__ void back_off() {
    name_part<key<PartName::back_off>>();
    cuda::back_off(input<u32, 0>());
}

// ---- Naming a kernel is what has nvcc compile it

void keep(auto*... /*kernels*/) {}

template <Op op, Type type> void keep_operation() {
    if constexpr (has_kernel(op, type)) {
        if constexpr (is_draw(op)) keep(draw<op>);
        keep(operation<op, type>);
        if constexpr (is_one_of(op, Op::divide, Op::modulo) && is_integer(type) &&
                      size_of(type) == 4)
            keep(divide<op, type>);
        if constexpr (is_one_of(op, Op::divide, Op::sqrt) && type == Type::f32)
            keep(at_once<op, 2>, at_once<op, 4>);
    }
}

template <Reduction reduction, Type type> void keep_reduction() {
    if constexpr (reduces(reduction, type))
        keep(identity<reduction, type>, combine<reduction, type>, group<reduction, type>,
             reduce_lines<reduction, type>);
    if constexpr (reduces_segments(reduction, type)) keep(reduce_segments<reduction, type>);
}

template <Type type> void keep_all_of() {
    []<std::size_t... op>(std::index_sequence<op...>) {
        (keep_operation<static_cast<Op>(op), type>(), ...);
    }(std::make_index_sequence<op_limit>{});
    []<std::size_t... reduction>(std::index_sequence<reduction...>) {
        (keep_reduction<static_cast<Reduction>(reduction), type>(), ...);
    }(std::make_index_sequence<reduction_limit>{});
}

void keep_all() {
    keep(keep_all_of<Type::i32>, keep_all_of<Type::u32>, keep_all_of<Type::f32>,
         keep_all_of<Type::i64>, keep_all_of<Type::u64>, keep_all_of<Type::f64>);
    keep(draw_block<Type::u32>, draw_block<Type::u64>, draw_block<Type::f32>,
         draw_block<Type::f64>);
    keep(stage_lines<Type::u32, 8>, stage_lines<Type::u32, 16>, stage_lines<Type::u64, 8>);
    keep(stage_segments<Type::u32, 4>, stage_segments<Type::u32, 8>, stage_segments<Type::u64, 4>);
    keep(stage_selection<Type::u32>, stage_selection<Type::u64>, select<Type::u32>,
         select<Type::u64>);
    keep(scan_tiles<Type::f32>, scan_tiles<Type::u32>, scan_tiles<Type::u64>, scan_each<Type::u32>,
         scan_each<Type::u64>, top<Type::u32>, top<Type::u64>);
    keep(sort_tiles<Type::u32>, sort_tiles<Type::u64>, nth<Type::u32>, nth<Type::f32>,
         nth<Type::u64>, nth<Type::f64>);
}

} // namespace gpuvec::cuda::ptx
