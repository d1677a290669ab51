// Compiled once for each SIMD level, which GPUVEC_SIMD names. Only the table may have external
// linkage: the linker could hand any other function to a processor that cannot run it.
#include "cpu/kernels.hpp"
#include "cpu/reduce_block.hpp"

#include <utility>

namespace gpuvec::cpu {
namespace {

/// The iterations are independent, because an output is apart from the operands or matches one
/// exactly.
template <class Visit> void for_each(std::int64_t count, Visit visit) {
#ifdef _MSC_VER
#pragma loop(ivdep)
#else
#pragma omp simd
#endif
    for (std::int64_t i = 0; i < count; ++i) visit(i);
}

/// Tests all of them, since a loop that may stop early is not vectorised.
template <class Test> bool any_of(std::int64_t first, std::int64_t end, Test test) {
    int found = 0;
    for (std::int64_t i = first; i < end; ++i) found |= test(i) ? 1 : 0;
    return found != 0;
}

template <Op op, Type compute_type>
void operate(void* out, const void* a, const void* b, const void* c, std::int64_t count,
             std::int64_t /*extra*/) {
    auto* result = static_cast<Computed<op, compute_type>*>(out);
    const auto* first = static_cast<const FirstOperand<op, compute_type>*>(a);
    const auto* second = static_cast<const Stored<compute_type>*>(b);
    const auto* third = static_cast<const Stored<compute_type>*>(c);
    if constexpr (has_shortcut(op)) {
        const auto is_rare = [=](auto i) {
            return !allows_shortcut<op>(first[i], second[i], third[i]);
        };
        if (!any_of(0, count, is_rare))
            return for_each(
                count, [=](auto i) { result[i] = shortcut<op>(first[i], second[i], third[i]); });
    }
    for_each(count, [=](std::int64_t i) {
        result[i] = compute<op, compute_type>(first[i], arity<op> > 1 ? second[i] : 0,
                                              arity<op> > 2 ? third[i] : 0);
    });
}

template <Op op, Type compute_type>
void make_exact(void* out, const void* a, const void* b, const void* /*c*/, std::int64_t count,
                std::int64_t /*extra*/) {
    auto* result = static_cast<Stored<compute_type>*>(out);
    const auto* x = static_cast<const Stored<compute_type>*>(a);
    if constexpr (op == Op::pow) {
        const auto* y = static_cast<const Stored<compute_type>*>(b);
        // The test can be vectorised, and the rest cannot.
        for (std::int64_t first = 0, end = 0; first < count; first = end) {
            end = ops::minimum(first + 64, count);
            if (!any_of(first, end, [=](auto i) { return ops::may_be_exact_pow(x[i], y[i]); }))
                continue;
            for (std::int64_t i = first; i < end; ++i)
                result[i] = ops::exact_pow(result[i], x[i], y[i]);
        }
    } else {
        for_each(count, [=](std::int64_t i) {
            result[i] = op == Op::exp2 ? ops::exact_exp2(result[i], x[i])
                                       : ops::exact_log2(result[i], x[i]);
        });
    }
}

template <class T>
void fill(void* out, const void* /*a*/, const void* /*b*/, const void* /*c*/, std::int64_t count,
          std::int64_t bits) {
    for (std::int64_t i = 0; i < count; ++i) static_cast<T*>(out)[i] = static_cast<T>(bits);
}

template <class T>
void position(void* out, const void* /*a*/, const void* /*b*/, const void* /*c*/,
              std::int64_t count, std::int64_t first) {
    for (std::int64_t i = 0; i < count; ++i, ++first)
        static_cast<T*>(out)[i] = static_cast<T>(first);
}

template <class To, class From>
void move(To* __restrict to, std::int64_t to_stride, const From* __restrict from,
          std::int64_t from_stride, std::int64_t count) {
    if (to_stride == 1 && from_stride == 1)
        for (std::int64_t i = 0; i < count; ++i)
            to[i] = static_cast<To>(from[i]); // NOLINT(*-signed-char-misuse)
    else if (to_stride == 1 && from_stride == 0)
        for (std::int64_t i = 0; i < count; ++i)
            to[i] = static_cast<To>(*from); // NOLINT(*-signed-char-misuse)
    else
        for (std::int64_t i = 0; i < count; ++i)
            to[i * to_stride] =
                static_cast<To>(from[i * from_stride]); // NOLINT(*-signed-char-misuse)
}

template <Type type>
void load(void* out, const void* a, const void* /*b*/, const void* /*c*/, std::int64_t count,
          std::int64_t stride) {
    move(static_cast<Stored<compute_type_of(type)>*>(out), 1, static_cast<const Stored<type>*>(a),
         stride, count);
}

template <Type type>
void store(void* out, const void* a, const void* /*b*/, const void* /*c*/, std::int64_t count,
           std::int64_t stride) {
    move(static_cast<Stored<type>*>(out), stride,
         static_cast<const Stored<compute_type_of(type)>*>(a), 1, count);
}

/// Calls `visit(done, offset, count)` for each piece of a row.
template <class Visit>
void for_each_piece(const Pitched& rows, std::int64_t first, std::int64_t count,
                    const Visit& visit) {
    std::int64_t col = first % rows.width;
    std::int64_t row = first / rows.width;
    std::int64_t start = row * rows.pitch + row / rows.height * rows.jump;
    row %= rows.height;
    for (std::int64_t done = 0; done < count; start += rows.pitch, col = 0) {
        const std::int64_t piece = ops::minimum(rows.width - col, count - done);
        visit(done, start + col * rows.stride, piece);
        done += piece;
        if (++row < rows.height) continue;
        row = 0;
        start += rows.jump;
    }
}

template <class T>
void position_rows(void* out, const void* a, const void* /*b*/, const void* c, std::int64_t count,
                   std::int64_t first) {
    const Pitched rows = *static_cast<const Pitched*>(c);
    for_each_piece(rows, first, count,
                   [&](std::int64_t done, std::int64_t offset, std::int64_t piece) {
                       offset += reinterpret_cast<std::intptr_t>(a);
                       for (std::int64_t i = 0; i < piece; ++i, offset += rows.stride)
                           static_cast<T*>(out)[done + i] = static_cast<T>(offset);
                   });
}

template <Type type>
void load_rows(void* out, const void* a, const void* /*b*/, const void* c, std::int64_t count,
               std::int64_t first) {
    const Pitched rows = *static_cast<const Pitched*>(c);
    for_each_piece(rows, first, count,
                   [&](std::int64_t done, std::int64_t offset, std::int64_t piece) {
                       move(static_cast<Stored<compute_type_of(type)>*>(out) + done, 1,
                            static_cast<const Stored<type>*>(a) + offset, rows.stride, piece);
                   });
}

template <Type type>
void store_rows(void* out, const void* a, const void* /*b*/, const void* c, std::int64_t count,
                std::int64_t first) {
    const Pitched rows = *static_cast<const Pitched*>(c);
    for_each_piece(rows, first, count,
                   [&](std::int64_t done, std::int64_t offset, std::int64_t piece) {
                       move(static_cast<Stored<type>*>(out) + offset, rows.stride,
                            static_cast<const Stored<compute_type_of(type)>*>(a) + done, 1, piece);
                   });
}

template <class T>
void random(void* out, const void* /*a*/, const void* /*b*/, const void* seed, std::int64_t count,
            std::int64_t first) {
    constexpr std::int64_t per_block = ops::draws_per_block<T>;
    const auto key = *static_cast<const ops::u64*>(seed);
    const auto start = static_cast<ops::u64>(first);
    const auto early = static_cast<std::int64_t>(start % per_block);
    T draws[block_size + per_block]; // NOLINT(*-avoid-c-arrays): std::array has linkage
    for (std::int64_t i = 0; i < early + count; i += per_block) {
        const ops::RandomBlock block = ops::random_block<T>(key, start + i);
        for (int index = 0; index < per_block; index += 2) {
            const auto [even, odd] = ops::pair_from<T>(block, index);
            draws[i + index] = even;
            draws[i + index + 1] = odd;
        }
    }
    move(static_cast<T*>(out), 1, draws + early, 1, count);
}

template <Type type, class Index>
void gather(void* out, const void* a, const void* /*b*/, const void* c, std::int64_t count,
            std::int64_t /*extra*/) {
    const Table table = *static_cast<const Table*>(c);
    const auto* elements = static_cast<const Stored<type>*>(table.data);
    const auto* indices = static_cast<const Index*>(a);
    auto* result = static_cast<Stored<compute_type_of(type)>*>(out);
    using Unsigned = std::make_unsigned_t<Index>;
    const auto end = static_cast<Unsigned>(
        ops::minimum(table.size, std::uint64_t{1} << (8 * sizeof(Index) - 1)));
    if (table.stride == 1 &&
        !any_of(0, count, [=](auto i) { return static_cast<Unsigned>(indices[i]) >= end; }))
        // NOLINTNEXTLINE(*-signed-char-misuse)
        return for_each(count, [=](auto i) { result[i] = elements[indices[i]]; });
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t index = indices[i];
        const bool is_inside = static_cast<std::uint64_t>(index) < table.size;
        if (!is_inside) report(table.fault, FaultSource::gather, index, table.size);
        // NOLINTNEXTLINE(*-signed-char-misuse)
        result[i] = is_inside ? elements[index * table.stride] : 0;
    }
}

template <Reduction how, Type type> consteval Kernel reduce_kernel() {
    if constexpr (reduces(how, type)) return reduction<how, type>;
    else return nullptr;
}

template <Type type, std::size_t... hows>
consteval void add_reductions(Kernels& kernels, std::index_sequence<hows...> /*all*/) {
    ((kernels.reduction[hows][number(type)] = reduce_kernel<static_cast<Reduction>(hows), type>()),
     ...);
}

template <Op op, Type type> consteval Kernel operation_kernel() {
    if constexpr (has_kernel(op, type)) return operate<op, type>;
    else return nullptr;
}

template <Op... op> consteval void add_exact(Kernels& kernels) {
    ((kernels.make_exact[number(op)] = {make_exact<op, Type::f32>, make_exact<op, Type::f64>}),
     ...);
}

template <Type... types> consteval Kernels make_kernels(const char* simd) {
    Kernels kernels{};
    kernels.simd = simd;
    ((kernels.fill[number(types)] = fill<Stored<bits_of(compute_type_of(types))>>), ...);
    ((kernels.position[number(types)] = position<Stored<compute_type_of(types)>>), ...);
    ((kernels.load[number(types)] = load<loaded_as(types)>), ...);
    ((kernels.store[number(types)] = store<bits_of(types)>), ...);
    ((kernels.position_rows[number(types)] =
          position_rows<Stored<bits_of(compute_type_of(types))>>),
     ...);
    ((kernels.load_rows[number(types)] = load_rows<loaded_as(types)>), ...);
    ((kernels.store_rows[number(types)] = store_rows<bits_of(types)>), ...);
    ((kernels.random[number(types)] =
          random<Stored<is_floating(types) ? types : bits_of(compute_type_of(types))>>),
     ...);
    ((kernels.gather[0][number(types)] = gather<loaded_as(types), ops::i32>), ...);
    ((kernels.gather[1][number(types)] = gather<loaded_as(types), ops::i64>), ...);
    (add_reductions<types>(kernels, std::make_index_sequence<reduction_limit>{}), ...);
#define GPUVEC_ROW(NAME, name, ...)                                                              \
    ((kernels.operation[number(Op::name)][number(types)] = operation_kernel<Op::name, types>()), \
     ...);
    GPUVEC_KERNEL_OPS(GPUVEC_ROW)
#undef GPUVEC_ROW
    add_exact<Op::exp2, Op::log2, Op::pow>(kernels);
    return kernels;
}

} // namespace

#define GPUVEC_DEFINE_KERNELS(simd)                                                             \
    constinit const Kernels simd##_kernels =                                                    \
        make_kernels<Type::i8, Type::u8, Type::i16, Type::u16, Type::i32, Type::u32, Type::i64, \
                     Type::u64, Type::f32, Type::f64>(#simd);
#define GPUVEC_EXPAND(simd) GPUVEC_DEFINE_KERNELS(simd)
GPUVEC_EXPAND(GPUVEC_SIMD)

} // namespace gpuvec::cpu
